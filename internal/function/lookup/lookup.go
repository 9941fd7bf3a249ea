// Package lookup finds the rows of a vector among constant keys, as IN and transform must.
// Values match if they would fall in one group: NULL matches NULL, and floats match by their bits.
package lookup

import (
	"slices"

	"github.com/mergetree/mergetree/internal/simd"
	"github.com/mergetree/mergetree/internal/vector"
)

// A Table holds the keys. It is safe for concurrent use.
type Table struct {
	null  uint32 // the place of NULL
	words *words
	texts map[string]uint32
}

// New returns the table of the given keys.
func New(keys vector.Vector) *Table {
	keys, nulls := vector.SplitNulls(nil, vector.Flatten(nil, keys))
	t := &Table{}
	rows := vector.Sequence(nil, keys.Len())
	if nulls != nil {
		t.null = uint32(slices.Index(nulls, 1) + 1)
		rows = slices.DeleteFunc(rows, func(row uint32) bool { return nulls[row] != 0 })
	}
	if raw, ok := keys.(vector.Raw); ok && raw.Width() <= 8 {
		t.words = newWords(raw, rows)
		return t
	}
	t.texts = make(map[string]uint32, len(rows))
	var buffer []byte
	for _, row := range slices.Backward(rows) {
		t.texts[string(textOf(&buffer, keys, int(row)))] = row + 1
	}
	return t
}

func textOf(buffer *[]byte, v vector.Vector, row int) []byte {
	if texts, ok := v.(*vector.Strings); ok {
		return texts.At(row)
	}
	*buffer = vector.AppendKey((*buffer)[:0], v, row)
	return *buffer
}

// Find returns, for each row of v, the place of the first key that matches it, counted
// from 1, or 0. v has the keys' type, with or without Nullable.
func (t *Table) Find(a *vector.Arena, v vector.Vector) []uint32 {
	if dict, ok := v.(*vector.Dict); ok && dict.Values.Len() <= dict.Len() {
		return vector.Gather(a, t.Find(a, dict.Values), dict.Codes)
	}
	v, nulls := vector.SplitNulls(a, vector.Unwrap(a, v))
	places := vector.Alloc[uint32](a, v.Len())
	if t.words != nil {
		t.words.find(places, wordsOf(a, v.(vector.Raw)))
	} else {
		var buffer []byte
		for row := range places {
			places[row] = t.texts[string(textOf(&buffer, v, row))]
		}
	}
	for row, null := range nulls {
		if null != 0 {
			places[row] = t.null
		}
	}
	return places
}

// Contains returns 1 for each row of v that matches a key, and 0 for the others.
func (t *Table) Contains(a *vector.Arena, v vector.Vector) []uint8 {
	mask := vector.Alloc[uint8](a, v.Len())
	if raw, ok := v.(vector.Raw); ok && t.words != nil && len(t.words.few) > 0 {
		t.words.compare(a, mask, raw)
	} else {
		simd.Compare(mask, t.Find(a, v), simd.NotEqual, 0)
	}
	return mask
}
