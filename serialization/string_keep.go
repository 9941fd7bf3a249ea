package serialization

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// DecodeToKeep is Decode for a caller that keeps the values. It leaves those of a plain String
// column where they were decompressed, in a block of their own. See vector.Strings.Room.
func (d *Decoder) DecodeToKeep(a *vector.Arena, rows int) (vector.Vector, error) {
	if root, ok := d.root.(keeper); ok && d.Layout == Wide {
		return d.decodeAll(root.decodeToKeep, a, rows)
	}
	return d.Decode(a, rows)
}

// A keeper is a node whose vectors can have a Room.
type keeper interface {
	decodeToKeep(a *vector.Arena, rows int) vector.Vector
}

func (n *sizedStrings) decodeToKeep(a *vector.Arena, rows int) vector.Vector {
	offsets := takeOffsets(a, n.sizes.data(), rows)
	c, room := n.data.dataToKeep(rows)
	return &vector.Strings{Offsets: offsets, Data: c.take(offsets[rows], 1), Room: room}
}

// decodeToKeep moves no byte. The lengths stay, as the even entries of a dictionary, which no row uses.
func (n *inlineStrings) decodeToKeep(a *vector.Arena, rows int) vector.Vector {
	c, room := n.data.dataToKeep(rows)
	if room == nil {
		return takeStrings(a, c, rows)
	}
	offsets := newOffsets(a, 2*rows)
	found, size := simd.FindStrings(offsets[1:], c.rest())
	if found < rows {
		c.at += size
		c.corrupt("string %d of %d is cut short", found+1, rows)
	}
	for len(n.odd) < rows {
		n.odd = append(n.odd, uint32(2*len(n.odd)+1))
	}
	return &vector.Dict{Codes: n.odd[:rows], Values: &vector.Strings{Offsets: offsets, Data: c.take(size, 1), Room: room}}
}

// dataToKeep is data for a stream that is not loaded yet. If there is room, its bytes may be kept.
func (s *stream) dataToKeep(rows int) (_ *cursor, room []byte) {
	data, room, err := s.open().(WideStream).RangeToKeep(rows * vector.RoomPerRow)
	check(err)
	s.load(data)
	return &s.cursor, room
}
