package container

import (
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func setFunctions() []function.Def {
	return []function.Def{
		define("arrayDistinct", 1, 1, total, bindDistinct, "The distinct elements that are not NULL."),
		define("arrayUniq", 1, many, 0, ranking(types.UInt32, func(a *vector.Arena, r ranks) vector.Vector {
			return vector.Of(countTrue(a, r.offsets, r.firsts(a))...)
		}), "How many distinct elements, or tuples of elements, there are."),
		define("arrayEnumerateUniq", 1, many, 0, ranking(types.Array(types.UInt32), func(_ *vector.Arena, r ranks) vector.Vector {
			return &vector.Array{Offsets: r.offsets, Elems: vector.Of(r.occurrence...)}
		}), "For each element, how often its value has occurred so far."),
		define("arrayEnumerateDense", 1, many, 0, ranking(types.Array(types.UInt32), func(_ *vector.Arena, r ranks) vector.Vector {
			return &vector.Array{Offsets: r.offsets, Elems: vector.Of(r.dense...)}
		}), "For each element, its value's number in order of appearance."),
		define("arrayIntersect", 1, many, 0, bindIntersect, "The distinct elements that all arrays have."),
		define("arrayUnion", 1, many, total, setOperation(func(holders, _ int) bool { return holders > 0 }), "The distinct elements that any array has."),
		define("arraySymmetricDifference", 1, many, total, setOperation(func(holders, arrays int) bool { return holders < arrays }),
			"The distinct elements that some array lacks."),
	}
}

// identify returns a number for each value, below the count, that is the same for equal values.
func identify(a *vector.Arena, t *types.Type, v vector.Vector) []uint32 {
	numbers := vector.Alloc[uint32](a, v.Len())
	defer a.Rewind(a.Mark())
	hashtable.NewLayout([]*types.Type{t}).NewTableIn(a.Account()).Insert(a, []vector.Vector{v}, len(numbers), numbers)
	return numbers
}

// ranks describes how values repeat within each array.
type ranks struct {
	offsets    []int
	occurrence []uint32 // how often the element's value has occurred, itself included
	dense      []uint32 // the number of its value, in order of appearance
}

func rank(a *vector.Arena, t *types.Type, offsets []int, elems vector.Vector) ranks {
	identities := identify(a, t, elems)
	n := len(identities)
	r, after := ranks{offsets, vector.Alloc[uint32](a, n), vector.Alloc[uint32](a, n)}, vector.Zeros[int](a, n)
	for row, from := range offsets[:len(offsets)-1] {
		distinct := uint32(0)
		for at := from; at < offsets[row+1]; at++ {
			if previous := after[identities[at]] - 1; previous >= from {
				r.occurrence[at], r.dense[at] = r.occurrence[previous]+1, r.dense[previous]
			} else {
				distinct++
				r.occurrence[at], r.dense[at] = 1, distinct
			}
			after[identities[at]] = at + 1
		}
	}
	return r
}

func (r ranks) firsts(a *vector.Arena) []uint8 {
	mask := vector.Alloc[uint8](a, len(r.occurrence))
	simd.Compare(mask, r.occurrence, simd.Equal, 1)
	return mask
}

func ranking(result *types.Type, finish func(*vector.Arena, ranks) vector.Vector) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		entry := types.Tuple(elemsOf(b)...)
		return &function.Impl{Type: result, Total: len(b.Args) == 1, Kernel: func(in *function.Input) (vector.Vector, error) {
			offsets, elems, err := aligned(in.Arena, in.Args)
			if err != nil {
				return nil, err
			}
			if len(elems) == 1 { // which has quicker tables than a tuple
				return finish(in.Arena, rank(in.Arena, entry.Elems[0], offsets, elems[0])), nil
			}
			return finish(in.Arena, rank(in.Arena, entry, offsets, &vector.Tuple{Fields: elems, Rows: offsets[in.Rows]})), nil
		}}, nil
	}
}

// filter returns the arrays of the elements that are true in a mask.
func filter(a *vector.Arena, offsets []int, elems vector.Vector, mask []uint8) *vector.Array {
	kept := vector.Zeros[int](a, len(offsets))
	for row, count := range countTrue(a, offsets, mask) {
		kept[row+1] = kept[row] + int(count)
	}
	return &vector.Array{Offsets: kept, Elems: elems.Take(a, vector.Select(a, mask))}
}

func bindDistinct(b *function.Binding) (*function.Impl, error) {
	elem := elemOf(b, 0)
	return &function.Impl{Type: types.Array(elem.Bare()), Kernel: func(in *function.Input) (vector.Vector, error) {
		arrays := in.Array(0)
		mask := rank(in.Arena, elem, arrays.Offsets, arrays.Elems).firsts(in.Arena)
		values, nulls := vector.SplitNulls(in.Arena, arrays.Elems)
		if nulls != nil {
			simd.AndNot(mask, mask, nulls)
		}
		return filter(in.Arena, arrays.Offsets, values, mask), nil
	}}, nil
}

// setOperation keeps, in order of appearance, the values whose number of holding arrays is wanted.
func setOperation(wanted func(holders, arrays int) bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		elem := unifyArrays(b)
		return &function.Impl{Type: types.Array(elem), Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
			lists := listsOf(in)
			elems := pool(in.Arena, elem, lists)
			identities := identify(in.Arena, elem, elems)
			holders, lastSeen := vector.Zeros[int](in.Arena, elems.Len()), vector.Zeros[int](in.Arena, elems.Len())
			return pick(in.Arena, in.Rows, elems, func(p *picker, row int) {
				for i := range lists {
					stamp := row*len(lists) + i + 1
					for at, to := lists[i].span(row); at < to; at++ {
						if value := identities[at]; lastSeen[value] != stamp {
							lastSeen[value], holders[value] = stamp, holders[value]+1
						}
					}
				}
				for i := range lists {
					for at, to := lists[i].span(row); at < to; at++ {
						if count := holders[identities[at]]; count > 0 && wanted(count, len(lists)) {
							p.add(at)
						}
						holders[identities[at]] = 0
					}
				}
			}), nil
		}}, nil
	}
}

// narrower returns whichever of two types suffices for the values that both hold.
func narrower(x, y *types.Type) *types.Type {
	switch {
	case x.Kind == types.KindNothing || y.Kind == types.KindNothing:
		return types.Nothing
	case x.IsNullable() || y.IsNullable():
		if x.IsNullable() && y.IsNullable() {
			return narrower(x.Bare(), y.Bare()).OrNull()
		}
		return narrower(x.Bare(), y.Bare())
	case x.IsInteger() && y.IsInteger():
		return types.Integer(x.IsSigned() && y.IsSigned(), min(x.Width(), y.Width()))
	case x.Kind == y.Kind && (x.Kind == types.KindArray || x.Kind == types.KindTuple) && len(x.Elems) == len(y.Elems):
		elems := make([]*types.Type, len(x.Elems))
		for i := range elems {
			elems[i] = narrower(x.Elems[i], y.Elems[i])
		}
		return x.WithElems(elems...)
	case x.IsFloat() && y.IsNumber() && (!y.IsFloat() || y.Width() < x.Width()), y.Kind == types.KindFixedString:
		return y
	}
	return x
}

func bindIntersect(b *function.Binding) (*function.Impl, error) {
	result := elemOf(b, 0)
	for i := range b.Args {
		if elem := elemOf(b, i); !elem.Equal(result) {
			result = narrower(result, elem)
		}
	}
	if result.Kind == types.KindNothing {
		return emptyArray(result), nil
	}
	impl, err := setOperation(func(holders, arrays int) bool { return holders == arrays })(b)
	if err != nil {
		return nil, err
	}
	convert, err := cast.New(impl.Type, types.Array(result), cast.Plain, b.Settings.SessionZone)
	return &function.Impl{Type: types.Array(result), Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		shared, err := impl.Kernel(in)
		if err != nil {
			return nil, err
		}
		return convert(in.Arena, shared)
	}}, err
}
