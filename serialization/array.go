package serialization

import (
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// array decodes Array(T):
//
//	X.sizeL  a u64 length for each row; L is the number of arrays around this one
//	         the streams of T, with the elements of all rows
//
// The members N.a and N.b of a flattened Nested usually share the stream N.size0.
type array struct {
	sizes *stream
	elems node
}

func (p place) array(t *types.Type, path *subcolumn.Path) node {
	if path != nil && path.Step == subcolumn.Size {
		return newFixed(p.sizes(), types.UInt64)
	}
	return &array{p.sizes(), p.elements().node(t.Elem(), rest(path))}
}

func (p place) elements() place {
	p.level++
	return p.inside()
}

func (p place) sizes() *stream {
	d, name := p.decoder, p.streamName(".size"+strconv.Itoa(p.level))
	if nested, _, dotted := strings.Cut(d.Name, "."); dotted && p.level == 0 && d.source.Lacks(name) {
		if suffix := strings.TrimPrefix(name, p.escape(d.Name)); strings.HasPrefix(suffix, ".") {
			name = p.escape(nested) + suffix
		}
	}
	return d.stream(name)
}

func (n *array) prefix() { n.elems.prefix() }

func (n *array) decode(a *vector.Arena, rows int) vector.Vector {
	offsets := arrayOffsets(a, n.sizes, rows)
	return &vector.Array{Offsets: offsets, Elems: n.elems.decode(a, offsets[rows])}
}

func arrayOffsets(a *vector.Arena, sizes *stream, rows int) []int {
	c := sizes.data()
	if sizes.decoder.cumulative {
		return takeEnds(a, c, rows)
	}
	offsets := takeOffsets(a, c, rows)
	c.upTo(uint64(offsets[rows]), maxRows, "the number of elements")
	return offsets
}
