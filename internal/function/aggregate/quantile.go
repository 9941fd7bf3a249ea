package aggregate

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func quantileDefs() (defs []Def) {
	for _, method := range []struct {
		name string
		args arity
		bind func(b *binding, levels []float64) *Func
		how  string
	}{
		{"", one, bindSampled, "from a sample of 8,192 values"},
		{"Deterministic", two, bindDeterministic, "from a sample that the second argument chooses"},
		{"TDigest", one, bindTDigest, "from a t-digest"},
		{"TDigestWeighted", two, bindTDigest, "from a t-digest of weighted values"},
		{"Exact", one, exactly(atLevel), "exactly"},
		{"ExactLow", one, exactly(lowMedian), "exactly, taking the lower of two medians"},
		{"ExactHigh", one, exactly(atLevel), "exactly, taking the higher of two medians"},
		{"ExactInclusive", one, bindInclusive, "as a spreadsheet's PERCENTILE.INC does"},
		{"ExactExclusive", one, bindExclusive, "as a spreadsheet's PERCENTILE.EXC does"},
		{"ExactWeighted", two, bindExactWeighted, "exactly, from weighted values"},
		{"BFloat16", one, bindBFloat16, "of values cut to 16-bit floats"},
		{"BFloat16Weighted", two, bindBFloat16, "of weighted values cut to 16-bit floats"},
		{"Timing", one, bindTiming, "of milliseconds up to 30,000"},
		{"TimingWeighted", two, bindTiming, "of weighted milliseconds up to 30,000"},
	} {
		names := "quantile" + method.name
		if !strings.HasSuffix(names, "clusive") {
			names += " median" + method.name
		}
		defs = append(defs, Def{
			Names: names, Doc: "Finds a quantile " + method.how + ".", args: method.args, params: upToOne,
			bind: func(b *binding) *Func { return method.bind(b, b.levels()) },
		}, Def{
			Names: "quantiles" + method.name, Doc: "Finds an array of quantiles " + method.how + ".",
			args: method.args, params: several, nulls: defaultIfNone,
			bind: func(b *binding) *Func { return inArrays(method.bind(b, b.levels()), len(b.params)) },
		})
	}
	return defs
}

func (b *binding) levels() []float64 {
	if len(b.params) == 0 {
		return []float64{0.5}
	}
	levels := make([]float64, len(b.params))
	for i := range levels {
		if levels[i] = b.floatParam(i); !b.requireParam(levels[i] >= 0 && levels[i] <= 1, "a level must be from 0 to 1") {
			levels[i] = 0
		}
	}
	return levels
}

// inArrays makes arrays of the results of f, which gives n rows for each group.
func inArrays(f *Func, n int) *Func {
	if f == nil {
		return nil
	}
	return f.finishing(types.Array(f.Type), func(a *vector.Arena, results vector.Vector) vector.Vector {
		offsets := vector.Alloc[int](a, results.Len()/n+1)
		for i := range offsets {
			offsets[i] = i * n
		}
		return &vector.Array{Offsets: offsets, Elems: results}
	})
}

// quantileType checks the argument. It returns forNumbers for an integer or float, and else the argument's type.
func (b *binding) quantileType(forNumbers *types.Type, decimals bool) *types.Type {
	t := b.args[0]
	if t.IsInteger() || t.IsFloat() {
		return forNumbers
	}
	b.require(t.Kind == types.KindDate || t.Kind == types.KindDateTime ||
		decimals && (t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64))
	return t
}

// withoutNaN keeps the rows whose first argument, of the given type, is NaN from f.
func withoutNaN(f *Func, t *types.Type) *Func {
	if !t.IsFloat() {
		return f
	}
	return f.preparing(func(in *Input) (*Input, error) {
		mask := vector.Alloc[uint8](in.Arena, in.Rows)
		simd.Compare(mask, toFloats(in.Arena, in.Args[0]), simd.GreaterOrEqual, math.Inf(-1))
		return in.where(mask), nil
	})
}

// A summary is what one group keeps of its values.
type summary[S any] interface {
	*S
	Add(values []float64, extra []uint64)
	Merge(other *S)
	Quantiles(results, levels []float64)
	Bytes() int
}

// summaries gives a row of results for each group and level.
type summaries[S any, P summary[S]] struct {
	account *memory.Account
	groups  []S
	bytes   int
	levels  []float64
	result  *types.Type
}

func (s *summaries[S, P]) Bytes() int { return 40*cap(s.groups) + s.bytes }

func (s *summaries[S, P]) Resize(groups int) {
	if groups == 0 {
		clear(s.groups)
		s.bytes = 0
	}
	s.groups = memory.Resized(s.account, s.groups, groups)
}

func (s *summaries[S, P]) Add(in *Input) error {
	values := toFloats(in.Arena, in.Args[0])
	var extra, run []uint64
	if len(in.Args) > 1 {
		extra = vector.Values[uint64](in.Arena, in.Args[1])
	}
	for from, to := 0, 0; from < in.Rows; from = to {
		group := in.group(from)
		if to = from + 1; in.Groups == nil {
			to = in.Rows
		}
		for to < in.Rows && in.Groups[to] == group {
			to++
		}
		if extra != nil {
			run = extra[from:to]
		}
		summary := P(&s.groups[group])
		s.bytes -= summary.Bytes()
		summary.Add(values[from:to], run)
		s.bytes += summary.Bytes()
	}
	return nil
}

func (s *summaries[S, P]) mergeOne(group uint32, other *S) {
	summary := P(&s.groups[group])
	s.bytes -= summary.Bytes()
	summary.Merge(other)
	s.bytes += summary.Bytes()
}

func (s *summaries[S, P]) Merge(into []uint32, other States, from []uint32) error {
	others := other.(interface{ all() []S }).all()
	for i, group := range into {
		s.mergeOne(group, &others[from[i]])
	}
	return nil
}

func (s *summaries[S, P]) all() []S { return s.groups } //nolint:unused // Merge reaches it through any type that embeds summaries

func (s *summaries[S, P]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results := vector.Alloc[float64](a, len(groups)*len(s.levels))
	for i, group := range groups {
		P(&s.groups[group]).Quantiles(results[i*len(s.levels):], s.levels)
	}
	return fromFloats(a, s.result, results), nil
}

func bindTDigest(b *binding, levels []float64) *Func {
	t := b.quantileType(types.Float32, false)
	b.weightType()
	return withoutNaN(&Func{Type: t, New: func(account *memory.Account) States {
		return &summaries[sketch.TDigest, *sketch.TDigest]{account: account, levels: levels, result: t}
	}}, b.args[0])
}

func bindDeterministic(b *binding, levels []float64) *Func {
	t := b.quantileType(types.Float64, false)
	b.require(b.args[1].IsUnsigned() || b.args[1].Kind == types.KindDate || b.args[1].Kind == types.KindDateTime)
	b.convert(1, types.UInt64)
	f := &Func{Type: t, New: func(account *memory.Account) States {
		return &summaries[sketch.HashSample, *sketch.HashSample]{account: account, levels: levels, result: t}
	}}
	return withoutNaN(f, b.args[0]).preparing(func(in *Input) (*Input, error) {
		hashes := vector.Alloc[uint64](in.Arena, in.Rows)
		for i, determinator := range vector.Values[uint64](in.Arena, in.Args[1]) {
			hashes[i] = mixBits(determinator)
		}
		return in.with(in.Args[0], vector.Of(hashes...)), nil
	})
}

func bindSampled(b *binding, levels []float64) *Func {
	t, value := b.quantileType(types.Float64, true), b.args[0]
	f := &Func{Type: t, New: func(account *memory.Account) States {
		return &reservoirs{summaries[sketch.Reservoir, *sketch.Reservoir]{account: account, levels: levels, result: t}, value}
	}}
	if value.Kind != types.KindBFloat16 {
		f.skip = func(r *wire.Reader) { readReservoir(r, value) }
	}
	return withoutNaN(f, value)
}

// reservoirs are stored as two UInt64, the capacity and the values seen; a string of the
// random generator's multiplier, increment and state; and the sample in the argument's type.
type reservoirs struct {
	summaries[sketch.Reservoir, *sketch.Reservoir]
	value *types.Type
}

func (s *reservoirs) appendState(dst []byte, group uint32) []byte {
	sample := &s.groups[group]
	random := fmt.Sprintf("%d 0 %d", uint64(sketch.RandomMultiplier), cmp.Or(sample.Random, sketch.RandomSeed))
	dst = append(wire.AppendCount(wire.Append(dst, sketch.SampleSize, sample.Seen), len(random)), random...)
	return append(dst, fromFloats(nil, s.value, sample.Values).(vector.Raw).Data()...)
}

func readReservoir(r *wire.Reader, value *types.Type) (seen uint64, random, values []byte) {
	r.Require(wire.Read[uint64](r) == sketch.SampleSize, "a sample has an unknown size")
	seen, random = wire.Read[uint64](r), r.Items(1)
	r.Require(seen < 1<<48, "a sample has seen too many values")
	return seen, random, r.Bytes(int(min(seen, sketch.SampleSize)) * value.Width())
}

func (s *reservoirs) mergeState(r *wire.Reader, group uint32) {
	seen, random, values := readReservoir(r, s.value)
	state, err := strconv.ParseUint(string(random[bytes.LastIndexByte(random, ' ')+1:]), 10, 64)
	if r.Require(err == nil, "a sample's generator has no state") {
		s.mergeOne(group, &sketch.Reservoir{Values: toFloats(nil, fromData(s.value, values)), Seen: seen, Random: state})
	}
}
