package system

import (
	"context"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

type skipIndex struct {
	*catalog.Index
	table *table
}

func (i skipIndex) creation() string {
	if i.Implicit {
		return "Implicit"
	}
	return "Explicit"
}

func (t Tables) skipIndexes() *bind.Generated {
	list := func(t *table) (indexes []skipIndex) {
		for _, index := range own(t.definition()).Indexes {
			indexes = append(indexes, skipIndex{index, t})
		}
		return indexes
	}
	bytes := func(name string, counts func(file string) bool, measure func(part.Size) int64) field[skipIndex] {
		return size(name, func(i skipIndex) int64 {
			isOwn := func(file string) bool {
				return strings.HasPrefix(file, "skp_idx_"+part.Escape(i.Name)+".") && counts(file)
			}
			return i.table.sum(func(ctx context.Context, p *catalog.TablePart) int64 { return measure(filesSize(ctx, p, isOwn)) })
		})
	}
	return generate(across(t, list),
		str("database", func(i skipIndex) string { return i.table.database }),
		str("table", func(i skipIndex) string { return i.table.name }),
		str("name", func(i skipIndex) string { return i.Name }),
		str("type", func(i skipIndex) string { return i.Type.Name }),
		str("type_full", func(i skipIndex) string { return parse.FormatEngines(i.Type) }),
		sql("expr", func(i skipIndex) string { return parse.FormatList(i.Key.Exprs) }),
		enum("creation", []string{"Explicit", "Implicit"}, skipIndex.creation),
		size("granularity", func(i skipIndex) int64 { return int64(i.Granularity) }),
		bytes("data_compressed_bytes", isIndexData, func(s part.Size) int64 { return s.Stored }),
		bytes("data_uncompressed_bytes", isIndexData, func(s part.Size) int64 { return s.Decoded }),
		bytes("marks_bytes", isMarks, func(s part.Size) int64 { return s.Stored }),
	)
}
