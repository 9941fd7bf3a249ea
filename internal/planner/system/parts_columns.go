package system

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// A partColumn is a column as one part stores it. A part whose columns cannot be listed has one without a name.
type partColumn struct {
	*part.Column
	part     activePart
	position int
}

func storedColumns(p activePart) (columns []partColumn) {
	if p.isOpen() {
		if schema, err := p.opened.Schema(p.table.ctx); err == nil {
			for i, c := range schema.Columns {
				columns = append(columns, partColumn{c, p, i + 1})
			}
			return columns
		}
	}
	return []partColumn{{Column: &part.Column{}, part: p}}
}

func (c partColumn) usage() (data part.Size, marks int64) {
	if c.Name != "" {
		data, marks, _ = c.Usage(c.part.table.ctx)
	}
	return data, marks
}

func (c partColumn) definition() parse.ColumnDef {
	if column := c.part.table.definition().Column(c.Name); column != nil {
		return column.ColumnDef
	}
	return parse.ColumnDef{}
}

func (c partColumn) ttl() part.TTLRange {
	all := ttls(c.part.table.ctx, c.part.opened).Columns
	if i := slices.IndexFunc(all, func(r part.TTLRange) bool { return r.Name == c.Name }); i >= 0 {
		return all[i]
	}
	return part.TTLRange{}
}

func (c partColumn) serializationKind() string {
	if c.Kind.Sparse {
		return "Sparse"
	}
	return "Default"
}

// sharedWithParts names the columns of system.parts that system.parts_columns begins with.
const sharedWithParts = `partition name uuid part_type active marks rows bytes_on_disk data_compressed_bytes data_uncompressed_bytes
	marks_bytes modification_time remove_time min_date max_date min_time max_time partition_id min_block_number max_block_number
	level data_version database table engine disk_name path`

func (t Tables) partsColumns() *bind.Generated {
	l := t.partList()
	list := func() (columns []partColumn, _ error) {
		for _, p := range l.parts {
			columns = append(columns, storedColumns(p)...)
		}
		return columns, l.err
	}
	shared := slices.DeleteFunc(l.fields(), func(f field[activePart]) bool { return !slices.Contains(strings.Fields(sharedWithParts), f.name) })
	measure := func(name string, value func(data part.Size, marks int64) int64) field[partColumn] {
		f := size(name, func(c partColumn) int64 { return value(c.usage()) })
		if l.allOpen {
			return f
		}
		return f.where(func(c partColumn) bool { return c.part.isOpen() })
	}
	expires := func(c partColumn) bool { return c.ttl().Name != "" }
	return withPartAliases(generate(list, append(ofOwner(func(c partColumn) activePart { return c.part }, shared...),
		str("column", func(c partColumn) string { return c.Name }),
		str("type", func(c partColumn) string { return c.TypeName }),
		size("column_position", func(c partColumn) int64 { return int64(c.position) }),
		str("default_kind", func(c partColumn) string { return string(c.definition().DefaultKind) }),
		sql("default_expression", func(c partColumn) string { return parse.Format(c.definition().Default) }),
		measure("column_bytes_on_disk", func(data part.Size, marks int64) int64 { return data.Stored + marks }),
		measure("column_data_compressed_bytes", func(data part.Size, _ int64) int64 { return data.Stored }),
		measure("column_data_uncompressed_bytes", func(data part.Size, _ int64) int64 { return data.Decoded }),
		measure("column_marks_bytes", func(_ part.Size, marks int64) int64 { return marks }),
		number("column_ttl_min", types.DateTime, func(c partColumn) uint32 { return c.ttl().Min }).where(expires),
		number("column_ttl_max", types.DateTime, func(c partColumn) uint32 { return c.ttl().Max }).where(expires),
		str("serialization_kind", partColumn.serializationKind),
		str("read_error", func(c partColumn) string { return c.part.readError() }),
	)...))
}
