package serialization

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// states decodes AggregateFunction. States lie back to back in X with no lengths, so only their
// function can tell where one ends.
type states struct {
	noPrefix
	data    *stream
	typ     *types.Type
	measure func(data []byte) (int, error)
}

func (n *states) decode(a *vector.Arena, rows int) vector.Vector {
	c := n.data.data()
	if n.measure == nil {
		n.measure = measurer(c, n.data.decoder.StateLength, n.typ)
	}
	start := c.at
	offsets := append(vector.Alloc[int](a, min(rows, c.left())+1)[:0], 0)
	for range rows {
		takeState(c, n.measure)
		offsets = append(offsets, c.at-start)
	}
	return &vector.Strings{Offsets: offsets, Data: c.data[start:c.at]}
}

func measurer(c *cursor, stateLength StateLength, t *types.Type) func(data []byte) (int, error) {
	if stateLength == nil {
		c.unsupported("states of type %s in this place", t)
	}
	measure, err := stateLength(t)
	check(err)
	return measure
}

func takeState(c *cursor, measure func(data []byte) (int, error)) []byte {
	size, err := measure(c.rest())
	if err != nil {
		c.fail(err)
	}
	return c.take(size, 1)
}
