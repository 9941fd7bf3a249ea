package encode

import (
	"strconv"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// bitPlanes writes a QBit: a stream for each bit of its numbers, the highest first.
type bitPlanes struct {
	noPrefix
	planes []*Stream
	typ    *types.Type
	values *vector.Array
}

func (p place) qbit(t *types.Type, v *vector.Array) Encoder {
	e := &bitPlanes{planes: make([]*Stream, 8*t.Elem().Width()), typ: t, values: v}
	for i := range e.planes {
		e.planes[i] = p.stream(part.Escape("." + strconv.Itoa(i+1)))
	}
	return e
}

func (e *bitPlanes) Rows(from, to int) {
	var numbers Stream
	offsets := e.values.Offsets
	(&scalars{out: &numbers, typ: e.typ.Elem(), values: e.values.Elems}).Rows(offsets[from], offsets[to])
	width, size := e.typ.Elem().Width(), (e.typ.Length+7)/8
	for i, out := range e.planes {
		bit, plane := len(e.planes)-1-i, make([]byte, (to-from)*size)
		for row := from; row < to; row++ { // one that stands for a default has no elements, and stays zero
			last, elems := (row-from+1)*size-1, numbers.Data[(offsets[row]-offsets[from])*width:]
			for k := range offsets[row+1] - offsets[row] {
				plane[last-k/8] |= elems[k*width+bit/8] >> (bit % 8) & 1 << (k % 8)
			}
		}
		out.Data = append(out.Data, plane...)
	}
}
