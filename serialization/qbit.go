package serialization

import (
	"strconv"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// qbit decodes QBit(T, d), a vector of d numbers stored bit by bit. The streams X%2E1, X%2E2, ...
// each hold one bit of T, the highest first. In each, a row is a big-endian number of d bits,
// rounded up to whole bytes, whose bit i belongs to element i.
type qbit struct {
	noPrefix
	planes []*stream
	typ    *types.Type
}

func (p place) qbit(t *types.Type, path *subcolumn.Path) node {
	plane := func(i int) *stream { return p.stream(escapedDot + strconv.Itoa(i+1)) }
	if path != nil {
		return &fixedStrings{data: plane(path.Index), length: path.Type.Length}
	}
	n := &qbit{planes: make([]*stream, 8*t.Elem().Width()), typ: t}
	for i := range n.planes {
		n.planes[i] = plane(i)
	}
	return n
}

func (n *qbit) decode(a *vector.Arena, rows int) vector.Vector {
	elem, length := n.typ.Elem(), n.typ.Length
	width, size := elem.Width(), (length+7)/8
	planes := make([][]byte, len(n.planes))
	for i, plane := range n.planes {
		planes[i] = plane.data().take(rows, size)
	}
	stored := vector.Zeros[byte](a, rows*length*width)
	for i, plane := range planes {
		bit := len(planes) - 1 - i
		for row := range rows {
			last, elems := (row+1)*size-1, stored[row*length*width+bit/8:]
			for k := range length {
				elems[k*width] |= plane[last-k/8] >> (k % 8) & 1 << (bit % 8)
			}
		}
	}
	elems := vector.New(elem).(vector.Raw).FromData(inMemoryForm(a, elem, stored))
	return &vector.Array{Offsets: evenOffsets(a, rows, length), Elems: elems}
}
