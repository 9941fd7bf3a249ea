package dictionary

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// ranged finds, among the rows of a key, one whose bounds include a point. Of several it takes
// the one with the least bounds or, with TakeLast, the greatest.
type ranged struct {
	*Data
	table  *hashtable.Table
	starts []uint32 // where in rows each key begins
	rows   []uint32 // by key, low bound and high bound
	reach  []uint32 // for each of rows, the row with the highest bound of its key so far
}

// closeBounds replaces NULL with the type's least or greatest value.
func (d *Data) closeBounds(bounds vector.Vector, column int) vector.Builder {
	t := d.Columns[column].Type
	closed, open := vector.New(t), extreme(t, column == d.High)
	if d.ZeroIfNull {
		open = vector.Default(t)
	}
	values, nulls := vector.SplitNulls(nil, bounds)
	for row, null := range nulls {
		if null != 0 {
			closed.Append(open)
		} else {
			closed.AppendRow(values, row)
		}
	}
	return closed
}

func extreme(t *types.Type, greatest bool) vector.Vector {
	fill, sign := byte(0), -1.0
	if greatest {
		fill, sign = 0xff, 1
	}
	storage := t.Storage()
	switch storage.Kind {
	case types.KindFloat32:
		return vector.Of(float32(sign * math.MaxFloat32))
	case types.KindFloat64:
		return vector.Of(sign * math.MaxFloat64)
	}
	value := bytes.Repeat([]byte{fill}, storage.Width())
	if storage.IsSigned() {
		value[len(value)-1] ^= 0x80
	}
	return vector.New(t).(vector.Raw).FromData(value)
}

func (d *Data) indexRanges() {
	table, numbers := d.numberKeys()
	compare := func(x, y uint32) int {
		if numbers[x] != numbers[y] {
			return cmp.Compare(numbers[x], numbers[y])
		}
		return cmp.Or(d.compare(d.Low, x, y), d.compare(d.High, x, y))
	}
	rows := vector.Sequence(nil, len(numbers))
	rows = slices.SortedStableFunc(slices.Values(rows), compare)
	rows = slices.CompactFunc(rows, func(x, y uint32) bool { return compare(x, y) == 0 })
	r := &ranged{Data: d, table: table, rows: rows, reach: slices.Clone(rows)}
	for i, row := range rows {
		if int(numbers[row]) == len(r.starts) {
			r.starts = append(r.starts, uint32(i))
		} else if d.compare(d.High, r.reach[i-1], row) > 0 {
			r.reach[i] = r.reach[i-1]
		}
	}
	r.starts = append(r.starts, uint32(len(rows)))
	d.index, d.listed = r, rows
}

func (r *ranged) bytes() int { return r.table.Bytes() + 4*(len(r.starts)+len(r.reach)) }

func (r *ranged) find(a *vector.Arena, keys []vector.Vector, out []uint32) {
	points := keys[len(keys)-1]
	r.table.Find(a, keys[:len(keys)-1], len(out), out)
	for i, number := range out {
		if number != hashtable.NotFound {
			out[i] = r.around(number, points, i)
		}
	}
}

// around returns the row of a key whose range has point i.
func (r *ranged) around(key uint32, points vector.Vector, i int) uint32 {
	rows, reach := r.rows[r.starts[key]:r.starts[key+1]], r.reach[r.starts[key]:]
	against := func(column int, row uint32) int {
		return vector.Compare(r.columns[column], int(row), points, i, vector.NullsLow)
	}
	// The rows before first end too early, and those from end on begin too late.
	first := sort.Search(len(rows), func(at int) bool { return against(r.High, reach[at]) >= 0 })
	if first == len(rows) || against(r.Low, rows[first]) > 0 {
		return hashtable.NotFound
	}
	if !r.TakeLast {
		return rows[first]
	}
	end := sort.Search(len(rows), func(at int) bool { return against(r.Low, rows[at]) > 0 })
	for against(r.High, rows[end-1]) < 0 {
		end--
	}
	return rows[end-1]
}
