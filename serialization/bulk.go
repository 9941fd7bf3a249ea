package serialization

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// DecodeBulk decodes a column of a set index from the front of data, and returns the number of
// bytes that it took. The result shares memory with data and the arena.
//
// The form is that of a Compact part's granule in the oldest Versions, except that arrays have
// their end offsets in place of their sizes.
func DecodeBulk(a *vector.Arena, t *types.Type, data []byte, rows int) (v vector.Vector, size int, err error) {
	defer catch(&err)
	d := NewDecoder(Column{Type: t, Layout: Joined}, block(data))
	d.cumulative, d.noStatistics = true, true
	c := d.stream("")
	return d.decode(a, rows), c.data().at, nil
}

// Measure returns how many bytes at the front of data hold a column's rows in the Joined layout.
func Measure(column Column, data []byte, rows int) (size int, err error) {
	defer catch(&err)
	column.Layout = Joined
	d := NewDecoder(column, block(data))
	d.decode(nil, rows)
	return d.stream("").data().at, nil
}

// A block is joined streams in memory. It is both their Source and the one Stream.
type block []byte

func (b block) Escape(name string) string           { return name }
func (b block) Lacks(string) bool                   { return false }
func (b block) Open(string) (Stream, error)         { return b, nil }
func (b block) Range(*vector.Arena) ([]byte, error) { return b, nil }
func (b block) Blame(err error) error               { return err }
