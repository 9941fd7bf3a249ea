package expr

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A guard is an earlier argument that decides whether a row needs a later one.
type guard struct {
	slot int
	need need
}

type need uint8

const (
	ifTrue need = iota
	ifNotTrue
	ifNotFalse // true or NULL
)

// guardsOf returns the guards of the argument of a conditional function that comes after
// the ones in the given slots.
func guardsOf(name string, earlier []int) (guards []guard) {
	position := len(earlier)
	for i, slot := range earlier {
		switch {
		case name == "and":
			guards = append(guards, guard{slot, ifNotFalse})
		case name == "or":
			guards = append(guards, guard{slot, ifNotTrue})
		case name != "if" && name != "multiIf" || i%2 == 1:
		case i == position-1:
			guards = append(guards, guard{slot, ifTrue})
		default:
			guards = append(guards, guard{slot, ifNotTrue})
		}
	}
	return guards
}

// argument compiles the argument of call that comes after the ones in the given slots.
// If it can fail, it is evaluated only for the rows that take its branch.
func (c *compiler) argument(call *Call, earlier []int) int {
	arg := call.Args[len(earlier)]
	if _, done := c.slots.Get(arg); done || !CanFail(arg) {
		return c.slot(arg)
	}
	guards := guardsOf(call.Func.Name, earlier)
	if len(guards) == 0 {
		return c.slot(arg)
	}
	branch, unused := c.enclose(nil, arg), vector.Default(arg.Type())
	return c.add(func(a *vector.Arena, rows int, slots []vector.Vector) (vector.Vector, error) {
		needed := vector.Fill[uint8](a, 1, rows)
		for _, guard := range guards {
			guard.narrow(a, needed, slots[guard.slot])
		}
		live := vector.Select(a, needed)
		if len(live) == 0 {
			return vector.Repeat(unused, rows), nil
		}
		values, err := branch.run(a, slots, nil, live)
		if err != nil || len(live) == rows {
			return values, err
		}
		return vector.Scatter(a, values, live, rows), nil
	})
}

func (g guard) narrow(a *vector.Arena, needed []uint8, condition vector.Vector) {
	truth := vector.Mask(a, condition)
	if g.need == ifNotTrue {
		simd.AndNot(needed, needed, truth)
		return
	}
	if _, nulls := vector.SplitNulls(a, condition); nulls != nil && g.need == ifNotFalse {
		notFalse := vector.Alloc[uint8](a, len(truth))
		simd.Or(notFalse, truth, nulls)
		truth = notFalse
	}
	simd.And(needed, needed, truth)
}
