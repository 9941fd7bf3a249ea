// Package bitmaps holds the functions of the states that are sets: those of groupBitmap, groupNumericIndexedVector and uniqTheta.
package bitmaps

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitmap"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// Family returns the functions of bitmaps.
func Family() function.Family {
	defs := []function.Def{
		{Names: "bitmapBuild", Doc: "The bitmap of an array's integers.", Arity: function.Arity{1, 1}, Bind: bindBuild},
		define("bitmapToArray", "The values of a bitmap.", 1, 0, toArray, func(r row) answer { return answer{set: r.x} }),
		define("bitmapCardinality", "The number of values.", 1, 0, toCount, func(r row) answer { return count(r.x) }),
		define("bitmapMin", "The least value.", 1, 0, toCount, least),
		define("bitmapMax", "The greatest value.", 1, 0, toCount, func(r row) answer { return answer{number: slices.Max(append(bitmap.Set{0}, r.x...))} }),
		define("bitmapContains", "Whether a bitmap has a value.", 1, 1, toFlag, func(r row) answer { return flag(r.x.Has(r.numbers[0])) }),
		define("bitmapHasAny", "Whether two bitmaps share a value.", 2, 0, toFlag, func(r row) answer { return flag(len(bitmap.And(r.x, r.y)) > 0) }),
		define("bitmapHasAll", "Whether the first bitmap has all values of the second.", 2, 0, toFlag,
			func(r row) answer { return flag(len(bitmap.AndNot(r.y, r.x)) == 0) }),
		define("bitmapSubsetInRange", "The values from a start up to, but without, an end.", 1, 2, toBitmap, func(r row) answer {
			return answer{set: r.x.Where(func(value uint64) bool { return r.numbers[0] <= value && value < r.numbers[1] })}
		}),
	}
	for _, operation := range []struct {
		name, values string
		apply        func(x, y bitmap.Set) bitmap.Set
	}{
		{"bitmapAnd", "values that are in both bitmaps.", bitmap.And},
		{"bitmapOr", "values that are in either bitmap.", bitmap.Or},
		{"bitmapXor", "values that are in just one of two bitmaps.", bitmap.Xor},
		{"bitmapAndnot", "values that are only in the first bitmap.", bitmap.AndNot},
	} {
		defs = append(defs,
			define(operation.name, "The "+operation.values, 2, 0, toBitmap, func(r row) answer { return answer{set: operation.apply(r.x, r.y)} }),
			define(operation.name+"Cardinality", "The number of "+operation.values, 2, 0, toCount,
				func(r row) answer { return count(operation.apply(r.x, r.y)) }))
	}
	return function.Family{Name: "Bitmaps", Defs: slices.Concat(defs, subsetDefs(), indexedDefs(), thetaDefs())}
}

// A row is the arguments of one call: one or two bitmaps, and then up to two numbers.
type row struct {
	value   *types.Type
	x, y    bitmap.Set
	numbers [2]uint64
}

// An answer is a set or a number, as the function's output calls for.
type answer struct {
	set    bitmap.Set
	number uint64
}

func count(set bitmap.Set) answer { return answer{number: uint64(len(set))} }
func flag(ok bool) answer         { return answer{number: uint64(numeric.Flag(ok))} }

func least(r row) answer {
	switch {
	case len(r.x) > 0:
		return answer{number: slices.Min(r.x)}
	case r.value.Width() == 8:
		return answer{number: math.MaxUint64}
	}
	return answer{number: math.MaxUint32}
}

type output uint8

const (
	toBitmap output = iota
	toArray
	toCount
	toFlag
)

func define(name, doc string, sets, numbers int, out output, compute func(row) answer) function.Def {
	bind := func(b *function.Binding) (*function.Impl, error) {
		value := bitmap.ValueOf(b.Type(0))
		if value == nil || !b.Type(sets-1).Equal(b.Type(0)) {
			return nil, function.ErrTypes
		}
		for i := sets; i < len(b.Args); i++ {
			b.Require(bitmap.Holds(b.Type(i)))
			b.Cast(i, types.UInt64)
		}
		call := call{value: value, sets: sets, out: out, compute: compute}
		for i, arg := range b.Args[:sets] {
			if arg.Const != nil {
				set, err := read(arg.Const, 0, value)
				if err != nil {
					return nil, err
				}
				call.constants[i] = &set
			}
		}
		result := [...]*types.Type{toBitmap: b.Type(0), toArray: types.Array(value), toCount: types.UInt64, toFlag: types.UInt8}[out]
		return &function.Impl{Type: result, Kernel: call.run}, nil
	}
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{sets + numbers, sets + numbers}, Bind: bind}
}

func read(states vector.Vector, i int, value *types.Type) (bitmap.Set, error) {
	var r wire.Reader
	r.Reset(vector.StringAt(states, i))
	set := bitmap.Read(&r, value)
	return set, r.Err()
}

// A call is a bound function.
type call struct {
	value     *types.Type
	sets      int
	constants [2]*bitmap.Set // unpacked once
	out       output
	compute   func(row) answer
}

func (c call) row(in *function.Input, at int) (r row, err error) {
	var sets [2]bitmap.Set
	for i, arg := range in.Args {
		switch {
		case i >= c.sets:
			r.numbers[i-c.sets] = vector.At[uint64](arg, at)
		case c.constants[i] != nil:
			sets[i] = *c.constants[i]
		case err == nil:
			sets[i], err = read(arg, at, c.value)
		}
	}
	r.value, r.x, r.y = c.value, sets[0], sets[1]
	return r, err
}

func (c call) run(in *function.Input) (vector.Vector, error) {
	states, offsets := vector.NewStrings(in.Arena, in.Rows, 0), []int{0}
	var numbers []uint64
	for i := range in.Rows {
		r, err := c.row(in, i)
		if err != nil {
			return nil, err
		}
		switch result := c.compute(r); c.out {
		case toBitmap:
			states.Data = result.set.Append(states.Data, c.value)
			states.EndRow()
		case toArray:
			numbers = append(numbers, result.set...)
			offsets = append(offsets, len(numbers))
		default:
			numbers = append(numbers, result.number)
		}
	}
	switch words := vector.Of(numbers...); c.out {
	case toBitmap:
		return states, nil
	case toArray:
		return &vector.Array{Offsets: offsets, Elems: numeric.Store(in.Arena, c.value, words)}, nil
	case toFlag:
		return numeric.Store(in.Arena, types.UInt8, words), nil
	default:
		return words, nil
	}
}

func bindBuild(b *function.Binding) (*function.Impl, error) {
	if t := b.Type(0); t.Kind != types.KindArray || !bitmap.Holds(t.Elem()) {
		return nil, function.ErrTypes
	}
	return b.Apply("arrayReduce", function.Literal(types.String, vector.OfStrings("groupBitmapState")), b.Term(0)).Impl(), nil
}
