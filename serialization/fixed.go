package serialization

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// fixed decodes values of one width, which lie back to back in X. They are little-endian
// numbers, and the vector is a view of them, except that
//
//	BFloat16  is the upper half of a Float32
//	IPv6      is in network order
//	Nothing   is a byte of filler
type fixed struct {
	noPrefix
	data  *stream
	typ   *types.Type
	width int
	empty vector.Raw
}

func newFixed(data *stream, t *types.Type) *fixed {
	return &fixed{data: data, typ: t, width: t.Width(), empty: vector.New(t).(vector.Raw)}
}

func (n *fixed) decode(a *vector.Arena, rows int) vector.Vector {
	return n.empty.FromData(inMemoryForm(a, n.typ, n.data.data().take(rows, n.width)))
}

// inMemoryForm returns the bytes that a vector has for stored values.
func inMemoryForm(a *vector.Arena, t *types.Type, stored []byte) []byte {
	switch t.Kind {
	case types.KindNothing:
		return vector.Zeros[byte](a, len(stored))
	case types.KindBFloat16:
		floats := vector.Alloc[uint32](a, len(stored)/2)
		for i, half := range view.Values[uint16](stored) {
			floats[i] = uint32(half) << 16
		}
		return view.Bytes(floats)
	case types.KindIPv6:
		words := vector.Alloc[uint64](a, len(stored)/8)
		for i := range words {
			words[i^1] = binary.BigEndian.Uint64(stored[8*i:])
		}
		return view.Bytes(words)
	}
	return stored
}
