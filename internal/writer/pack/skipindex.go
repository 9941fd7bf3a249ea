package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/serialization"
)

// An Index is a skip index with the values of its expressions.
type Index struct {
	name, suffix string
	granularity  uint64
	key          []Column
	entry        index.EntryWriter // nil for a kind that parts go without
}

// NewIndex checks a definition against its key.
func NewIndex(definition parse.IndexDef, key []Column) (_ Index, err error) {
	made := Index{name: definition.Name, suffix: ".idx", granularity: definition.Granularity, key: key}
	list := make([]*types.Type, len(key))
	for i, column := range key {
		list[i] = column.Type
	}
	switch kind := strings.ToLower(definition.Type.Name); {
	case made.granularity == 0:
		err = errors.New("its GRANULARITY is 0")
	case kind == "text" || kind == "vector_similarity" || kind == "hypothesis" || kind == "sparse_grams":
	case slices.ContainsFunc(list, IsSemistructured):
		err = errors.New("it cannot be of a Variant, Dynamic or JSON")
	case kind == "minmax":
		made.suffix, made.entry = ".idx2", minmaxWriter(list)
	case kind == "set":
		made.entry, err = setWriter(list, definition.Type.Args)
	default:
		made.entry, err = index.FilterWriter(definition.Type, list)
	}
	if err != nil {
		return made, fmt.Errorf("index %s: %w", definition.Name, err)
	}
	return made, nil
}

// IsSemistructured reports whether values of a type may have several types, which no key allows.
func IsSemistructured(t *types.Type) bool {
	return t.Contains(func(inner *types.Type) bool {
		return inner.Kind == types.KindVariant || inner.Kind == types.KindDynamic || inner.Kind == types.KindJSON
	})
}

// An indexWriter gathers the rows of an entry, which may lie in several blocks.
type indexWriter struct {
	Index
	out      *markedStream
	adaptive bool
	rows     []vector.Builder
	granules uint64 // in rows
}

func newIndexWriter(x Index, layout Layout, compact bool) *indexWriter {
	w := &indexWriter{Index: x, adaptive: layout.adaptive()}
	w.out = newStream(part.StreamFile("skp_idx_"+part.Escape(x.name)), x.suffix, layout.marksSuffix(compact), layout.usualCompressor)
	for _, column := range x.key {
		w.rows = append(w.rows, vector.New(column.Type))
	}
	return w
}

func (w *indexWriter) write(key []Column, bounds []int) {
	for g := range len(bounds) - 1 {
		for i, column := range key {
			w.rows[i].Append(column.Values.Slice(nil, bounds[g], bounds[g+1]))
		}
		if w.granules++; w.granules == w.granularity {
			w.endEntry()
		}
	}
}

func (w *indexWriter) endEntry() {
	if w.granules == 0 {
		return
	}
	if w.out.mark(); w.adaptive {
		w.out.marks.addNumber(1)
	}
	var batch vector.Batch
	for _, column := range w.rows {
		batch.Columns, batch.Rows = append(batch.Columns, column), column.Len()
	}
	w.out.Data, w.granules = w.entry(w.out.Data, batch), 0
	for _, column := range w.rows {
		column.Reset()
	}
}

func minmaxWriter(list []*types.Type) index.EntryWriter {
	return func(dst []byte, rows vector.Batch) []byte {
		for i, t := range list {
			dst = appendExtremes(dst, t, rows.Columns[i])
		}
		return dst
	}
}

func appendExtremes(dst []byte, t *types.Type, v vector.Vector) []byte {
	least, greatest := extremes(t, v)
	return serialization.AppendValue(serialization.AppendValue(dst, t, least, 0), t, greatest, 0)
}

// extremes returns the least and the greatest value. NULL counts as the greatest.
func extremes(t *types.Type, v vector.Vector) (least, greatest vector.Vector) {
	v = vector.Flatten(nil, v)
	least, greatest = extreme(t, v, -1), extreme(t, v, 1)
	if nullable, ok := v.(*vector.Nullable); ok && slices.Contains(nullable.Nulls, 1) {
		greatest = vector.Default(t)
	}
	return least, greatest
}

// extreme returns the least value for -1 and the greatest for 1, of a tuple field by field.
// NULL and NaN count only if there is nothing else.
func extreme(t *types.Type, v vector.Vector, side int) vector.Vector {
	if tuple, ok := v.(*vector.Tuple); ok {
		result := &vector.Tuple{Rows: 1}
		for i, field := range tuple.Fields {
			result.Fields = append(result.Fields, extreme(t.Elems[i], field, side))
		}
		return result
	}
	nulls, best := vector.NullOrder(-side), 0
	if t.Kind == types.KindArray || t.Kind == types.KindMap {
		nulls = vector.NullsHigh
	}
	for row := 1; row < v.Len(); row++ {
		if vector.Compare(v, row, v, best, nulls)*side > 0 {
			best = row
		}
	}
	return v.Slice(nil, best, best+1)
}

func setWriter(list []*types.Type, args []parse.Expr) (index.EntryWriter, error) {
	most, err := strconv.ParseUint(parse.FormatList(args), 10, 64)
	if err != nil {
		return nil, errors.New("set takes one argument, the most rows to keep")
	}
	if most == 0 {
		most = math.MaxUint64
	}
	return func(dst []byte, rows vector.Batch) []byte {
		distinct := GroupRows(rows)
		if uint64(len(distinct)) > most {
			return binary.LittleEndian.AppendUint64(dst, 0)
		}
		firsts := make([]uint32, len(distinct))
		for i, group := range distinct {
			firsts[i] = group[0]
		}
		dst = binary.LittleEndian.AppendUint64(dst, uint64(len(firsts)))
		for i, t := range list {
			dst = encode.AppendBulk(dst, t, rows.Columns[i].Take(nil, firsts))
		}
		return dst
	}, nil
}

// GroupRows returns the rows of each distinct value of a batch, in order of appearance.
func GroupRows(batch vector.Batch) (groups [][]uint32) {
	var key []byte
	known := map[string]int{}
	for row := range batch.Rows {
		key = key[:0]
		for _, column := range batch.Columns {
			key = vector.AppendKey(key, column, row)
		}
		group, ok := known[string(key)]
		if !ok {
			group = len(groups)
			known[string(key)], groups = group, append(groups, nil)
		}
		groups[group] = append(groups[group], uint32(row))
	}
	return groups
}
