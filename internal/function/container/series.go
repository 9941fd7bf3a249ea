package container

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// longestSeries bounds the entries that one batch is filled up to.
const longestSeries = 1 << 27

func bindPopulateSeries(b *function.Binding) (*function.Impl, error) {
	terms := b.Terms()
	if b.Type(0).Kind == types.KindArray && len(terms) > 1 {
		filled := b.Apply(b.Name, append([]function.Term{b.Apply("mapFromArrays", terms[:2]...)}, terms[2:]...)...)
		return b.Apply("tuple", b.Apply("mapKeys", filled), b.Apply("mapValues", filled)).Impl(), nil
	}
	t := b.Type(0)
	if t.Kind != types.KindMap || len(terms) > 2 || !t.Elems[0].IsInteger() || !t.Elems[0].IsNative() || !t.Elems[1].IsInteger() {
		return nil, function.ErrTypes
	}
	if len(terms) == 2 && !b.Type(1).Equal(t.Elems[0]) {
		last := b.Apply("accurateCast", terms[1], function.Literal(types.String, vector.OfStrings(t.Elems[0].String())))
		return b.Apply(b.Name, terms[0], last).Impl(), nil
	}
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) { return populateSeries(in, t) }}, nil
}

func populateSeries(in *function.Input, t *types.Type) (vector.Vector, error) {
	a, maps := in.Arena, in.Array(0)
	var sign uint64 // flipping it puts signed keys in the order of unsigned ones
	if t.Elems[0].IsSigned() {
		sign = 1 << 63
	}
	keys, values := numeric.As[int64](a, vector.Field(a, maps.Elems, 0)), a.Clone(t.Elems[1], vector.Field(a, maps.Elems, 1))
	values.AppendZeros(1)
	var lasts, series []int64
	if len(in.Args) == 2 {
		lasts = numeric.As[int64](a, in.Flat(1))
	}
	var sources []uint32
	account := a.Account()
	offsets := vector.Zeros[int](a, in.Rows+1)
	for row := range in.Rows {
		from, to, start := maps.Offsets[row], maps.Offsets[row+1], len(series)
		first, last := uint64(math.MaxUint64), uint64(0)
		for _, key := range keys[from:to] {
			first, last = min(first, uint64(key)^sign), max(last, uint64(key)^sign)
		}
		if lasts != nil {
			last = uint64(lasts[row]) ^ sign
		}
		if from < to && first <= last {
			if last-first >= uint64(longestSeries-start) {
				return nil, errs.Limit("a series has more than %d keys", longestSeries)
			}
			series, sources = memory.Grow(account, series, int(last-first+1)), memory.Grow(account, sources, int(last-first+1))
			for i := range last - first + 1 {
				series, sources = append(series, int64((first+i)^sign)), append(sources, uint32(len(keys)))
			}
			for at := to - 1; at >= from; at-- { // so that the first of equal keys stays
				if key := uint64(keys[at]) ^ sign; key <= last {
					sources[start+int(key-first)] = uint32(at)
				}
			}
		}
		offsets[row+1] = len(series)
	}
	fields := []vector.Vector{numeric.Store(a, t.Elems[0], vector.Of(series...)), values.Take(a, sources)}
	return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: fields, Rows: len(series)}}, nil
}
