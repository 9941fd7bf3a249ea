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
