package dictionary

import (
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// hashed finds rows by equal keys.
type hashed struct {
	table *hashtable.Table
	rows  []uint32 // by the key's number; nil if they are the same
}

// numberKeys returns a table of the distinct keys, and the number of each row's.
func (d *Data) numberKeys() (*hashtable.Table, []uint32) {
	table, numbers := hashtable.New(d.KeyTypes()), make([]uint32, d.Missing)
	keys := make([]vector.Vector, len(d.Key))
	for from := 0; from < len(numbers); from += vector.BatchRows {
		to := min(from+vector.BatchRows, len(numbers))
		for i, position := range d.Key {
			keys[i] = d.columns[position].Slice(nil, from, to)
		}
		table.Insert(nil, keys, to-from, numbers[from:to])
	}
	return table, numbers
}

func (d *Data) indexKeys() {
	table, numbers := d.numberKeys()
	d.listed = make([]uint32, 0, table.Len())
	for row, number := range numbers {
		if int(number) == len(d.listed) {
			d.listed = append(d.listed, uint32(row))
		} else if d.TakeLast {
			d.listed[number] = uint32(row)
		}
	}
	index := &hashed{table: table}
	if d.index = index; len(d.listed) < len(numbers) {
		index.rows = d.listed
	}
}

func (h *hashed) bytes() int { return h.table.Bytes() }

func (h *hashed) find(a *vector.Arena, keys []vector.Vector, out []uint32) {
	if h.table.Find(a, keys, len(out), out); h.rows == nil {
		return
	}
	for i, number := range out {
		if number != hashtable.NotFound {
			out[i] = h.rows[number]
		}
	}
}
