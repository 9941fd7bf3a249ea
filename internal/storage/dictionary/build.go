package dictionary

import (
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const maxRows = 1 << 30

// SourceTypes returns the types of the columns that a Builder takes. They are those of Columns,
// except that bounds may be NULL and that a RegexpTree has its own.
func (d *Definition) SourceTypes() (list []*types.Type) {
	if d.Layout == RegexpTree {
		return []*types.Type{types.UInt64, types.UInt64, types.String, types.Array(types.String), types.Array(types.String)}
	}
	for i, column := range d.Columns {
		if list = append(list, column.Type); d.isBound(i) {
			list[i] = column.Type.OrNull()
		}
	}
	return list
}

func (d *Definition) isBound(column int) bool {
	return d.Layout == Ranged && (column == d.Low || column == d.High)
}

// A Builder collects the rows of a source.
type Builder struct {
	definition *Definition
	budget     *memory.Budget
	columns    []vector.Builder
	reserved   int64
}

// NewBuilder returns a builder that reserves its memory from a budget. In the end that is Data.Bytes.
func NewBuilder(definition *Definition, budget *memory.Budget) *Builder {
	b := &Builder{definition: definition, budget: budget}
	for _, t := range definition.SourceTypes() {
		b.columns = append(b.columns, vector.New(t))
	}
	return b
}

// Add copies rows.
func (b *Builder) Add(a *vector.Arena, batch vector.Batch) error {
	if b.definition.SkipNullKeys {
		kept := vector.Fill[uint8](a, 1, batch.Rows)
		for _, position := range b.definition.Key {
			_, nulls := vector.SplitNulls(a, batch.Columns[position])
			for i, null := range nulls {
				kept[i] &^= null
			}
		}
		batch = batch.Filter(a, kept)
	}
	if b.columns[0].Len()+batch.Rows > maxRows {
		return errs.Limit("it has more than %d rows", maxRows)
	}
	size := 0
	for i, column := range b.columns {
		column.Append(batch.Columns[i])
		size += column.Bytes()
	}
	return b.reserve(int64(size))
}

// reserve makes the reservation a total.
func (b *Builder) reserve(total int64) error {
	if total <= b.reserved {
		b.budget.Release(b.reserved - total)
	} else if err := b.budget.Reserve(total - b.reserved); err != nil {
		return err
	}
	b.reserved = total
	return nil
}

// indexBytesPerRow is set aside while an index is built.
const indexBytesPerRow = 48

// Finish indexes the rows.
func (b *Builder) Finish() (_ *Data, err error) {
	d := &Data{Definition: b.definition, Missing: uint32(b.columns[0].Len())}
	if err := b.reserve(b.reserved + indexBytesPerRow*int64(d.Missing)); err != nil {
		return nil, err
	}
	if d.Layout == RegexpTree {
		d.tree, err = newRegexpTree(d.Definition, b.columns)
		d.bytes = b.reserved
		return d, err
	}
	for i, column := range b.columns {
		if d.isBound(i) {
			column = d.closeBounds(column, i)
		}
		column.Append(d.Columns[i].Default)
		d.columns, d.ids = append(d.columns, column), append(d.ids, vector.NewDictID())
		d.byValue = append(d.byValue, sync.OnceValue(func() []uint32 { return d.sortedBy(i) }))
	}
	switch d.Layout {
	case Ranged:
		d.indexRanges()
	case IPTrie:
		if err := d.indexNetworks(); err != nil {
			return nil, err
		}
	default:
		d.indexKeys()
	}
	d.bytes = int64(vector.Batch{Columns: d.columns}.Bytes() + d.index.bytes() + 8*len(d.listed)) // with one order by value
	return d, b.reserve(d.bytes)
}
