package cast

import (
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A step converts a vector that is not itself a Const or Dict. bad is 1 for each row that it
// could not convert, whose result is arbitrary, and may be nil if there is none.
type step func(a *vector.Arena, v vector.Vector) (result vector.Vector, bad []uint8)

// A conversion is a step and what is known about it.
type conversion struct {
	step    step // nil if the vector stays as it is
	partial bool // some rows may be bad
	order   Order
}

func always(_, _ vector.Vector) bool { return true }

var identity = conversion{order: always}

// total returns the conversion that is one function which cannot fail.
func total(f func(a *vector.Arena, v vector.Vector) vector.Vector, order Order) conversion {
	return conversion{order: order, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		return f(a, v), nil
	}}
}

// apply converts a vector in any encoding, and keeps the encoding where that saves work.
func (c conversion) apply(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
	if c.step == nil {
		return v, nil
	}
	switch v := v.(type) {
	case *vector.Const:
		value, bad := c.step(a, v.Value)
		if bad != nil {
			bad = vector.Fill(a, bad[0], v.Rows)
		}
		return vector.Repeat(value, v.Rows), bad
	case *vector.Dict:
		if v.Values.Len() > len(v.Codes) {
			break
		}
		entries, bad := c.step(a, v.Values)
		if bad != nil {
			bad = vector.Gather(a, bad, v.Codes)
		}
		return v.Over(vector.Unwrap(a, entries)), bad
	}
	return c.step(a, vector.Unwrap(a, v))
}

// then returns the conversion that is c followed by next.
func (c conversion) then(next conversion) conversion {
	return conversion{partial: c.partial || next.partial, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		v, first := c.apply(a, v)
		v, second := next.apply(a, v)
		return v, vector.UnionMask(a, first, second)
	}}
}

// orNull makes NULL of the bad rows of a conversion to Nullable.
func (c conversion) orNull() conversion {
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		result, bad := c.apply(a, v)
		nullable := vector.Unwrap(a, result).(*vector.Nullable)
		return &vector.Nullable{Nulls: vector.UnionMask(a, nullable.Nulls, bad), Values: nullable.Values}
	}, nil)
}

// marks gathers bad rows, and takes memory only once there is one.
type marks struct {
	arena *vector.Arena
	rows  int
	bad   []uint8
}

func (m *marks) mark(row int) {
	if m.bad == nil {
		m.bad = vector.Zeros[uint8](m.arena, m.rows)
	}
	m.bad[row] = 1
}
