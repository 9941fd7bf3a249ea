package aggregate

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func averageDefs() []Def {
	return []Def{
		{Names: "avg", anyCase: "avg", Doc: "Returns the arithmetic mean.", args: one, bind: bindAverage},
		{Names: "sumCount", Doc: "Returns the sum and the count as a tuple.", args: one, plainTuple: true, bind: bindSumCount},
	}
}

// A pair is two states that see the same rows. It is stored as one and then the other.
type pair struct {
	first, second States
	combine       func(a *vector.Arena, first, second vector.Vector) vector.Vector
}

func (s *pair) Bytes() int { return s.first.Bytes() + s.second.Bytes() }

func (s *pair) Resize(groups int) {
	s.first.Resize(groups)
	s.second.Resize(groups)
}

func (s *pair) Add(in *Input) error { return errors.Join(s.first.Add(in), s.second.Add(in)) }

func (s *pair) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*pair)
	return errors.Join(s.first.Merge(into, o.first, from), s.second.Merge(into, o.second, from))
}

func (s *pair) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	first, err := s.first.Results(a, groups)
	if err != nil {
		return nil, err
	}
	second, err := s.second.Results(a, groups)
	if err != nil {
		return nil, err
	}
	return s.combine(a, first, second), nil
}

func (s *pair) appendState(dst []byte, group uint32) []byte {
	return s.second.(storable).appendState(s.first.(storable).appendState(dst, group), group)
}

func (s *pair) mergeState(r *wire.Reader, group uint32) {
	s.first.(storable).mergeState(r, group)
	s.second.(storable).mergeState(r, group)
}

// withCount returns the function that combines a sum with the number of its rows.
func withCount(sum *Func, t *types.Type, combine func(a *vector.Arena, sums, counts vector.Vector) vector.Vector) *Func {
	return &Func{
		Type: t,
		New: func(account *memory.Account) States {
			return &pair{sum.New(account), &counts{account: account}, combine}
		},
		Cumulative: true,
		skip:       skipBoth(sum.skip, skipCount),
	}
}

// skipBoth is nil if either is.
func skipBoth(first, second func(*wire.Reader)) func(*wire.Reader) {
	if first == nil || second == nil {
		return nil
	}
	return func(r *wire.Reader) {
		first(r)
		second(r)
	}
}

func bindSumCount(b *binding) *Func {
	sum := bindSum(b)
	if sum == nil {
		return nil
	}
	return withCount(sum, types.Tuple(sum.Type, types.UInt64), func(_ *vector.Arena, sums, counts vector.Vector) vector.Vector {
		return &vector.Tuple{Fields: []vector.Vector{sums, counts}, Rows: sums.Len()}
	})
}

func isTemporal(t *types.Type) bool { return t.IsDate() || t.IsDateTime() || t.IsTime() }

func bindAverage(b *binding) *Func {
	t := b.args[0]
	if !b.require(t.IsNumber() || isTemporal(t)) {
		return nil
	}
	sum := sumIn(sumType(t), t)
	if t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64 {
		sum = sumIn(types.Int128, t)
	}
	if isTemporal(t) {
		return withCount(sum, t, func(a *vector.Arena, sums, counts vector.Vector) vector.Vector {
			return fromFloats(a, t, mapFloats(means(a, sums, counts, 0), math.RoundToEven))
		})
	}
	return withCount(sum, types.Float64, func(a *vector.Arena, sums, counts vector.Vector) vector.Vector {
		return vector.Of(means(a, sums, counts, t.Scale)...)
	})
}

func means(a *vector.Arena, sums, counts vector.Vector, scale int) []float64 {
	results, unit := toFloats(a, sums), math.Pow10(scale)
	for i, count := range toFloats(a, counts) {
		results[i] = results[i] / unit / count
	}
	return results
}

// bindWeightedAverage stores the sum of the products and that of the weights. ClickHouse's form has them as
// integers if the weights are, so there alone each value loses its fraction. Unsigned weights are a varint.
func bindWeightedAverage(b *binding) *Func {
	value, weight := b.args[0], b.args[1]
	sum, product := types.Float64, types.Float64
	if b.stored && weight.IsInteger() && weight.IsNative() {
		if sum, product = sumType(weight), types.Int64; value.IsUnsigned() {
			product = sum
		}
	}
	b.require((value.IsInteger() || value.IsFloat()) && (weight.IsInteger() || weight.IsFloat()))
	b.convert(0, product)
	b.convert(1, sum)
	products := sumIn(product, product).preparing(func(in *Input) (*Input, error) {
		return in.with(multiplied(in.Arena, product, in.Args[0], in.Args[1])), nil
	})
	weights := sumIn(sum, sum)
	if sum.IsUnsigned() {
		weights = &Func{New: func(account *memory.Account) States { return &varintSums{wrapper{&counts{account: account}}} }, skip: skipCount}
	}
	weights = weights.preparing(func(in *Input) (*Input, error) { return in.with(in.Args[1]), nil })
	divide := func(a *vector.Arena, products, weights vector.Vector) vector.Vector {
		return vector.Of(means(a, products, weights, 0)...)
	}
	return &Func{Type: types.Float64, skip: skipBoth(products.skip, weights.skip), New: func(account *memory.Account) States {
		return &pair{products.New(account), weights.New(account), divide}
	}}
}

// multiplied returns the products of two vectors of Float64, or of 64-bit integers, as a type.
func multiplied(a *vector.Arena, t *types.Type, x, y vector.Vector) vector.Vector {
	if t.IsFloat() {
		products := toFloats(a, x)
		for i, factor := range vector.Values[float64](a, y) {
			products[i] *= factor
		}
		return vector.Of(products...)
	}
	products, factors := vector.Alloc[uint64](a, x.Len()), bitsOf(a, y)
	for i, word := range bitsOf(a, x) {
		products[i] = word * factors[i]
	}
	return fromBits(a, t, products)
}

// varintSums adds up UInt64 in counts, for the sake of their stored form.
type varintSums struct{ wrapper }

func (s *varintSums) Add(in *Input) error {
	s.States.(*counts).AddRepeated(in.groups(), vector.Values[uint64](in.Arena, in.Args[0]))
	return nil
}
