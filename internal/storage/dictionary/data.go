package dictionary

import (
	"sort"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// Data is the rows of a dictionary. It never changes, and is safe for concurrent use.
type Data struct {
	*Definition
	// Missing is the number of the row that holds the defaults. It follows all others.
	Missing uint32

	columns []vector.Vector
	ids     []uint64 // see vector.Dict
	listed  []uint32 // the rows that count
	bytes   int64

	index   index
	tree    *regexpTree
	byValue []func() []uint32 // for each column, listed in the order of its values
}

// An index finds rows. Its keys have the types that LookupTypes gives.
type index interface {
	// find sets each of out to a row's number, or to hashtable.NotFound.
	find(a *vector.Arena, keys []vector.Vector, out []uint32)
	bytes() int
}

// LookupTypes returns the types of the values by which a row is found.
func (d *Definition) LookupTypes() []*types.Type {
	switch d.Layout {
	case Ranged:
		return append(d.KeyTypes(), d.Columns[d.Low].Type)
	case IPTrie:
		return []*types.Type{types.IPv6}
	default:
		return d.KeyTypes()
	}
}

// Bytes returns the memory that the rows and their index hold.
func (d *Data) Bytes() int64 { return d.bytes }

// Find returns the number of each key's row, or Missing.
func (d *Data) Find(a *vector.Arena, keys []vector.Vector, count int) []uint32 {
	rows := vector.Alloc[uint32](a, count)
	d.index.find(a, keys, rows)
	for i, row := range rows {
		rows[i] = min(row, d.Missing)
	}
	return rows
}

// Take returns some rows of a column.
func (d *Data) Take(a *vector.Arena, column int, rows []uint32) vector.Vector {
	values := d.columns[column]
	if _, isText := values.(*vector.Strings); isText && values.Len() <= len(rows) { // spares the copy, and speeds up grouping
		return &vector.Dict{Values: values, Codes: rows, ID: d.ids[column]}
	}
	return values.Take(a, rows)
}

// Read gives emit the rows that look-ups can find, or every row, in some of the columns.
func (d *Data) Read(a *vector.Arena, columns []int, everyRow bool, emit func(vector.Batch) error) error {
	total := len(d.listed)
	if everyRow {
		total = int(d.Missing)
	}
	mark := a.Mark()
	for from := 0; from < total; from += vector.BatchRows {
		to := min(from+vector.BatchRows, total)
		batch := vector.Batch{Rows: to - from}
		for _, column := range columns {
			if values := d.columns[column]; everyRow {
				batch.Columns = append(batch.Columns, values.Slice(a, from, to))
			} else {
				batch.Columns = append(batch.Columns, values.Take(a, d.listed[from:to]))
			}
		}
		if err := emit(batch); err != nil {
			return err
		}
		a.Rewind(mark)
	}
	return nil
}

// RowsWith returns the rows in which a column equals row i of values, in the dictionary's Order.
func (d *Data) RowsWith(column int, values vector.Vector, i int) []uint32 {
	order := d.byValue[column]()
	compare := func(at int) int { return vector.Compare(d.columns[column], int(order[at]), values, i, vector.NullsLow) }
	from := sort.Search(len(order), func(at int) bool { return compare(at) >= 0 })
	return order[from:sort.Search(len(order), func(at int) bool { return compare(at) > 0 })]
}

func (d *Data) compare(column int, x, y uint32) int {
	return vector.Compare(d.columns[column], int(x), d.columns[column], int(y), vector.NullsLow)
}
