package serialization

import (
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// strings returns the decoder of a String, which has one of two forms:
//
//	inline  X       a str for each row
//	sized   X.size  a u64 length for each row
//	        X       the bytes
func (p place) strings(path *subcolumn.Path) node {
	switch {
	case !p.versions.StringSizes:
		return extracting(&inlineStrings{data: p.stream("")}, path)
	case path != nil:
		return newFixed(p.stream(".size"), types.UInt64)
	}
	return &sizedStrings{sizes: p.stream(".size"), data: p.stream("")}
}

type inlineStrings struct {
	noPrefix
	data *stream
	odd  []uint32 // 1, 3, 5 and so on, for decodeToKeep
}

func (n *inlineStrings) decode(a *vector.Arena, rows int) vector.Vector {
	return takeStrings(a, n.data.data(), rows)
}

func takeStrings(a *vector.Arena, c *cursor, rows int) *vector.Strings {
	if rows > c.left() {
		c.corrupt("%d strings do not fit in the %d bytes that are left", rows, c.left())
	}
	offsets := newOffsets(a, rows)
	if rows == 0 {
		return &vector.Strings{Offsets: offsets}
	}
	mark, room := a.Mark(), c.left()+simd.Slack
	data, decoded, size := simd.DecodeStrings(offsets[1:], vector.Alloc[byte](a, room)[:0], c.rest())
	if c.at += size; decoded < rows {
		c.corrupt("string %d of %d is cut short", decoded+1, rows)
	}
	// Other streams may follow in the same bytes. Each must not keep room for all the rest.
	if c.left() > size {
		a.Rewind(mark)
		data = append(vector.Alloc[byte](a, len(data)+simd.Slack)[:0], data...)
	}
	return &vector.Strings{Offsets: offsets, Data: data}
}

type sizedStrings struct {
	noPrefix
	sizes, data *stream
}

func (n *sizedStrings) decode(a *vector.Arena, rows int) vector.Vector {
	offsets := takeOffsets(a, n.sizes.data(), rows)
	return &vector.Strings{Offsets: offsets, Data: n.data.data().take(offsets[rows], 1)}
}

// fixedStrings decodes FixedString(N): N bytes for each row in X.
type fixedStrings struct {
	noPrefix
	data   *stream
	length int
}

func (n *fixedStrings) decode(a *vector.Arena, rows int) vector.Vector {
	return takeFixedStrings(a, n.data.data(), rows, n.length)
}

func takeFixedStrings(a *vector.Arena, c *cursor, rows, length int) *vector.Strings {
	return &vector.Strings{Data: c.take(rows, length), Offsets: evenOffsets(a, rows, length)}
}
