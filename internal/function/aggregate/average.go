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
		{Names: "avg", AnyCaseNames: "avg", Doc: "Returns the arithmetic mean.", Args: One, Bind: bindAverage},
		{Names: "sumCount", Doc: "Returns the sum and the count as a tuple.", Args: One, PlainTuple: true, Bind: bindSumCount},
	}
}

// A Pair is two states that see the same rows. It is stored as one and then the other.
type Pair struct {
	First, Second States
	Combine       func(a *vector.Arena, first, second vector.Vector) vector.Vector
}

func (s *Pair) Bytes() int { return s.First.Bytes() + s.Second.Bytes() }

func (s *Pair) Resize(groups int) {
	s.First.Resize(groups)
	s.Second.Resize(groups)
}

func (s *Pair) Add(in *Input) error { return errors.Join(s.First.Add(in), s.Second.Add(in)) }

func (s *Pair) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*Pair)
	return errors.Join(s.First.Merge(into, o.First, from), s.Second.Merge(into, o.Second, from))
}

func (s *Pair) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	first, err := s.First.Results(a, groups)
	if err != nil {
		return nil, err
	}
	second, err := s.Second.Results(a, groups)
	if err != nil {
		return nil, err
	}
	return s.Combine(a, first, second), nil
}

func (s *Pair) AppendState(dst []byte, group uint32) []byte {
	return s.Second.(Storable).AppendState(s.First.(Storable).AppendState(dst, group), group)
}

func (s *Pair) MergeState(r *wire.Reader, group uint32) {
	s.First.(Storable).MergeState(r, group)
	s.Second.(Storable).MergeState(r, group)
}

// withCount returns the function that combines a sum with the number of its rows.
func withCount(sum *Func, t *types.Type, combine func(a *vector.Arena, sums, counts vector.Vector) vector.Vector) *Func {
	return &Func{
		Type: t,
		New: func(account *memory.Account) States {
			return &Pair{sum.New(account), &Counts{Account: account}, combine}
		},
		Cumulative: true,
		Skip:       SkipBoth(sum.Skip, SkipCount),
	}
}

// SkipBoth is nil if either is.
func SkipBoth(first, second func(*wire.Reader)) func(*wire.Reader) {
	if first == nil || second == nil {
		return nil
	}
	return func(r *wire.Reader) {
		first(r)
		second(r)
	}
}

func bindSumCount(b *Binding) *Func {
	sum := bindSum(b)
	if sum == nil {
		return nil
	}
	return withCount(sum, types.Tuple(sum.Type, types.UInt64), func(_ *vector.Arena, sums, counts vector.Vector) vector.Vector {
		return &vector.Tuple{Fields: []vector.Vector{sums, counts}, Rows: sums.Len()}
	})
}

func isTemporal(t *types.Type) bool { return t.IsDate() || t.IsDateTime() || t.IsTime() }

func bindAverage(b *Binding) *Func {
	t := b.Args[0]
	if !b.Require(t.IsNumber() || isTemporal(t)) {
		return nil
	}
	sum := sumIn(SumType(t), t)
	if t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64 {
		sum = sumIn(types.Int128, t)
	}
	if isTemporal(t) {
		return withCount(sum, t, func(a *vector.Arena, sums, counts vector.Vector) vector.Vector {
			return FromFloats(a, t, MapFloats(means(a, sums, counts, 0), math.RoundToEven))
		})
	}
	return withCount(sum, types.Float64, func(a *vector.Arena, sums, counts vector.Vector) vector.Vector {
		return vector.Of(means(a, sums, counts, t.Scale)...)
	})
}

func means(a *vector.Arena, sums, counts vector.Vector, scale int) []float64 {
	results, unit := ToFloats(a, sums), math.Pow10(scale)
	for i, count := range ToFloats(a, counts) {
		results[i] = results[i] / unit / count
	}
	return results
}

// BindWeightedAverage stores the sum of the products and that of the weights. ClickHouse's form has them as
// integers if the weights are, so there alone each value loses its fraction. Unsigned weights are a varint.
func BindWeightedAverage(b *Binding) *Func {
	value, weight := b.Args[0], b.Args[1]
	sum, product := types.Float64, types.Float64
	if b.Stored && weight.IsInteger() && weight.IsNative() {
		if sum, product = SumType(weight), types.Int64; value.IsUnsigned() {
			product = sum
		}
	}
	b.Require((value.IsInteger() || value.IsFloat()) && (weight.IsInteger() || weight.IsFloat()))
	b.Convert(0, product)
	b.Convert(1, sum)
	products := sumIn(product, product).Preparing(func(in *Input) (*Input, error) {
		return in.With(multiplied(in.Arena, product, in.Args[0], in.Args[1])), nil
	})
	weights := sumIn(sum, sum)
	if sum.IsUnsigned() {
		weights = &Func{New: func(account *memory.Account) States { return &varintSums{Wrapper{&Counts{Account: account}}} }, Skip: SkipCount}
	}
	weights = weights.Preparing(func(in *Input) (*Input, error) { return in.With(in.Args[1]), nil })
	divide := func(a *vector.Arena, products, weights vector.Vector) vector.Vector {
		return vector.Of(means(a, products, weights, 0)...)
	}
	return &Func{Type: types.Float64, Skip: SkipBoth(products.Skip, weights.Skip), New: func(account *memory.Account) States {
		return &Pair{products.New(account), weights.New(account), divide}
	}}
}

// multiplied returns the products of two vectors of Float64, or of 64-bit integers, as a type.
func multiplied(a *vector.Arena, t *types.Type, x, y vector.Vector) vector.Vector {
	if t.IsFloat() {
		products := ToFloats(a, x)
		for i, factor := range vector.Values[float64](a, y) {
			products[i] *= factor
		}
		return vector.Of(products...)
	}
	products, factors := vector.Alloc[uint64](a, x.Len()), BitsOf(a, y)
	for i, word := range BitsOf(a, x) {
		products[i] = word * factors[i]
	}
	return FromBits(a, t, products)
}

// varintSums adds up UInt64 in counts, for the sake of their stored form.
type varintSums struct{ Wrapper }

func (s *varintSums) Add(in *Input) error {
	s.States.(*Counts).AddRepeated(in.EachGroup(), vector.Values[uint64](in.Arena, in.Args[0]))
	return nil
}
