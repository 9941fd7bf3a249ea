package serialization

import (
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// nullable decodes Nullable(T):
//
//	X.null  a u8 for each row, which is not 0 for NULL
//	        the streams of T, with a value also for the rows that are NULL
type nullable struct {
	nulls  *stream
	values node
	path   *subcolumn.Path
}

func (p place) nullable(t *types.Type, path *subcolumn.Path) node {
	if path != nil && path.Step == subcolumn.Null {
		return &nullMap{nulls: p.stream(".null")}
	}
	return &nullable{p.stream(".null"), p.inside().node(t.Elem(), rest(path)), path}
}

// rest returns the steps after the first, for a path that may be nil.
func rest(path *subcolumn.Path) *subcolumn.Path {
	if path == nil {
		return nil
	}
	return path.Rest
}

func (n *nullable) prefix() { n.values.prefix() }

func (n *nullable) decode(a *vector.Arena, rows int) vector.Vector {
	nulls := takeNulls(a, n.nulls.data(), rows)
	values := n.values.decode(a, rows)
	if n.path != nil {
		return n.path.WithNulls(a, values, nulls)
	}
	return &vector.Nullable{Nulls: nulls, Values: values}
}

type nullMap struct {
	noPrefix
	nulls *stream
}

func (n *nullMap) decode(a *vector.Arena, rows int) vector.Vector {
	return vector.Of(takeNulls(a, n.nulls.data(), rows)...)
}

func takeNulls(a *vector.Arena, c *cursor, rows int) []uint8 {
	stored := c.take(rows, 1)
	nulls := vector.Alloc[uint8](a, rows)
	simd.Truth(nulls, stored)
	return nulls
}
