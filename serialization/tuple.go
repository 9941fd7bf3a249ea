package serialization

import (
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// escapedDot joins a Tuple's name to those of its fields.
const escapedDot = "%2E"

// tuple decodes a Tuple: the streams of each field in turn, under X%2Ename or X%2Enumber.
// One without fields has a byte of filler for each row in X.
type tuple struct{ fields []node }

func (p place) tuple(t *types.Type, path *subcolumn.Path) node {
	if path != nil {
		return p.field(t, path.Index).node(t.Elems[path.Index], path.Rest)
	}
	if len(t.Elems) == 0 {
		return &emptyTuple{filler: p.stream("")}
	}
	n := &tuple{make([]node, len(t.Elems))}
	for i, field := range t.Elems {
		n.fields[i] = p.field(t, i).node(field, nil)
	}
	return n
}

func (p place) field(t *types.Type, i int) place {
	kinds := p.kind.Fields
	if p.kind = (Kind{}); i < len(kinds) {
		p.kind = kinds[i]
	}
	return p.under(escapedDot + p.escape(subcolumn.FieldName(t, i)))
}

func (n *tuple) prefix() { prefixAll(n.fields) }

func (n *tuple) decode(a *vector.Arena, rows int) vector.Vector {
	return &vector.Tuple{Fields: decodeAll(a, n.fields, rows), Rows: rows}
}

// prefixAll and decodeAll pass over nil nodes, which stand for what is not needed.
func prefixAll(nodes []node) {
	for _, n := range nodes {
		if n != nil {
			n.prefix()
		}
	}
}

func decodeAll(a *vector.Arena, nodes []node, rows int) []vector.Vector {
	vectors := make([]vector.Vector, len(nodes))
	for i, n := range nodes {
		if n != nil {
			vectors[i] = n.decode(a, rows)
		}
	}
	return vectors
}

type emptyTuple struct {
	noPrefix
	filler *stream
}

func (n *emptyTuple) decode(_ *vector.Arena, rows int) vector.Vector {
	n.filler.data().take(rows, 1)
	return &vector.Tuple{Rows: rows}
}
