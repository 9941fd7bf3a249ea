package quantile

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Defs returns the package's functions.
func Defs() (defs []aggregate.Def) {
	for _, method := range []struct {
		name string
		args aggregate.Arity
		bind func(b *aggregate.Binding, levels []float64) *aggregate.Func
		how  string
	}{
		{"", aggregate.One, bindSampled, "from a sample of 8,192 values"},
		{"Deterministic", aggregate.Two, bindDeterministic, "from a sample that the second argument chooses"},
		{"TDigest", aggregate.One, bindTDigest, "from a t-digest"},
		{"TDigestWeighted", aggregate.Two, bindTDigest, "from a t-digest of weighted values"},
		{"Exact", aggregate.One, exactly(atLevel), "exactly"},
		{"ExactLow", aggregate.One, exactly(lowMedian), "exactly, taking the lower of two medians"},
		{"ExactHigh", aggregate.One, exactly(atLevel), "exactly, taking the higher of two medians"},
		{"ExactInclusive", aggregate.One, bindInclusive, "as a spreadsheet's PERCENTILE.INC does"},
		{"ExactExclusive", aggregate.One, bindExclusive, "as a spreadsheet's PERCENTILE.EXC does"},
		{"ExactWeighted", aggregate.Two, bindExactWeighted, "exactly, from weighted values"},
		{"ExactWeightedInterpolated", aggregate.Two, bindAmongRepeats, "exactly, from weighted values, interpolating between two"},
		{"InterpolatedWeighted", aggregate.Two, bindBetweenMiddles, "by interpolating between the middles of weighted values"},
		{"PrometheusHistogram", aggregate.Two, bindPrometheus, "from the upper bounds and cumulative counts of buckets"},
		{"DD", aggregate.One, bindDDSketch, "from a DDSketch of the relative accuracy in the first parameter"},
		{"GK", aggregate.One, bindRanks, "to within one part in the first parameter of its rank"},
		{"BFloat16", aggregate.One, bindBFloat16, "of values cut to 16-bit floats"},
		{"BFloat16Weighted", aggregate.Two, bindBFloat16, "of weighted values cut to 16-bit floats"},
		{"Timing", aggregate.One, bindTiming, "of milliseconds up to 30,000"},
		{"TimingWeighted", aggregate.Two, bindTiming, "of weighted milliseconds up to 30,000"},
	} {
		names, sizing := "quantile"+method.name, 0 // the parameters before the levels
		if method.name == "DD" || method.name == "GK" {
			sizing = 1
		}
		if !strings.HasSuffix(names, "clusive") && method.name != "PrometheusHistogram" {
			names += " median" + method.name
		}
		defs = append(defs, aggregate.Def{
			Names: names, Doc: "Finds a quantile " + method.how + ".", Args: method.args, Params: aggregate.Arity{sizing, sizing + 1},
			Bind: func(b *aggregate.Binding) *aggregate.Func { return method.bind(b, levelsOf(b, sizing)) },
		}, aggregate.Def{
			Names: "quantiles" + method.name, Doc: "Finds an array of quantiles " + method.how + ".",
			Args: method.args, Params: aggregate.Arity{sizing + 1, function.Many}, Nulls: aggregate.DefaultIfNone,
			Bind: func(b *aggregate.Binding) *aggregate.Func {
				return aggregate.InArrays(method.bind(b, levelsOf(b, sizing)), len(b.Params)-sizing)
			},
		})
	}
	return append(defs, aggregate.Def{
		Names: "histogram", Doc: "Returns the bounds and heights of up to N bins, which adapt to the values.",
		Args: aggregate.One, Params: aggregate.One, Bind: bindHistogram,
	})
}

func levelsOf(b *aggregate.Binding, first int) []float64 {
	if len(b.Params) == first {
		return []float64{0.5}
	}
	levels := make([]float64, len(b.Params)-first)
	for i := range levels {
		if levels[i] = b.FloatParam(first + i); !b.RequireParam(levels[i] >= 0 && levels[i] <= 1, "a level must be from 0 to 1") {
			levels[i] = 0
		}
	}
	return levels
}

// quantileType checks the argument. It returns forNumbers for an integer or float, and else the argument's type.
func quantileType(b *aggregate.Binding, forNumbers *types.Type, decimals bool) *types.Type {
	t := b.Args[0]
	if t.IsInteger() || t.IsFloat() {
		return forNumbers
	}
	b.Require(t.Kind == types.KindDate || t.Kind == types.KindDateTime ||
		decimals && (t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64))
	return t
}

// withoutNaN keeps the rows whose first argument, of the given type, is NaN from f.
func withoutNaN(f *aggregate.Func, t *types.Type) *aggregate.Func {
	if !t.IsFloat() {
		return f
	}
	return f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		mask := vector.Alloc[uint8](in.Arena, in.Rows)
		simd.Compare(mask, aggregate.FloatsOf(in.Arena, in.Args[0]), simd.GreaterOrEqual, math.Inf(-1))
		return in.Where(mask), nil
	})
}

// finiteRows is floatRows that refuses infinities and NaN.
func finiteRows(in *aggregate.Input) (sketch.Rows, error) {
	rows, err := aggregate.FloatRows(in)
	if slices.ContainsFunc(rows.X, func(x float64) bool { return math.IsNaN(x - x) }) {
		err = errors.New("an aggregate function that needs finite numbers was given inf or nan")
	}
	return rows, err
}

// atLevels returns results with a row for each summary and level.
func atLevels[S any](t *types.Type, levels []float64, quantiles func(s *S, results, levels []float64)) func(*vector.Arena, []*S) (vector.Vector, error) {
	return func(a *vector.Arena, summaries []*S) (vector.Vector, error) {
		results := vector.Alloc[float64](a, len(summaries)*len(levels))
		for i, summary := range summaries {
			quantiles(summary, results[i*len(levels):], levels)
		}
		return aggregate.FromFloats(a, t, results), nil
	}
}

// reservoirSeed is where ClickHouse starts the generator of every sample.
const reservoirSeed = 123456

func bindSampled(b *aggregate.Binding, levels []float64) *aggregate.Func {
	t, value := quantileType(b, types.Float64, true), b.Args[0]
	blank := Reservoir{Form: aggregate.NumbersOf(value), Random: sketch.NewRandom(reservoirSeed)}
	f := aggregate.Summarize(b, aggregate.Summarizer[Reservoir]{Blank: blank, Result: t, Rows: aggregate.FloatRows, Conclude: atLevels(t, levels, (*Reservoir).Quantiles)})
	if f.Skip = blank.Skip; value.Kind == types.KindBFloat16 {
		f.Skip = nil
	}
	return withoutNaN(f, value)
}

func bindDeterministic(b *aggregate.Binding, levels []float64) *aggregate.Func {
	t, value := quantileType(b, types.Float64, false), b.Args[0]
	b.Require(b.Args[1].IsUnsigned() || b.Args[1].Kind == types.KindDate || b.Args[1].Kind == types.KindDateTime)
	b.Convert(1, types.UInt64)
	rows := func(in *aggregate.Input) (sketch.Rows, error) {
		hashes := aggregate.MapDigest(aggregate.BitsOf, aggregate.MixBits)(in.Arena, in.Args[1])
		return sketch.Rows{X: aggregate.ToFloats(in.Arena, in.Args[0]), Words: hashes}, nil
	}
	blank := HashSample{Form: aggregate.NumbersOf(value)}
	f := aggregate.Summarize(b, aggregate.Summarizer[HashSample]{Blank: blank, Result: t, Rows: rows, Conclude: atLevels(t, levels, (*HashSample).Quantiles)})
	if value.Kind == types.KindBFloat16 {
		f.Skip = nil
	}
	return withoutNaN(f, value)
}

func bindTDigest(b *aggregate.Binding, levels []float64) *aggregate.Func {
	t := quantileType(b, types.Float32, false)
	b.WeightType()
	f := aggregate.Summarize(b, aggregate.Summarizer[TDigest]{Result: t, Rows: aggregate.WeightedRows, Conclude: atLevels(t, levels, (*TDigest).Quantiles)})
	f.Skip = func(r *wire.Reader) { r.Items(8) }
	return withoutNaN(f, b.Args[0])
}

func bindTiming(b *aggregate.Binding, levels []float64) *aggregate.Func {
	quantileType(b, nil, false)
	b.WeightType()
	t := types.Float32
	f := aggregate.Summarize(b, aggregate.Summarizer[Timings]{Result: t, Rows: aggregate.WeightedRows, Conclude: atLevels(t, levels, (*Timings).Quantiles)})
	f.Skip = func(r *wire.Reader) { new(Timings).Borrow(r) }
	return f
}

func bindDDSketch(b *aggregate.Binding, levels []float64) *aggregate.Func {
	t, accuracy := quantileType(b, types.Float64, false), b.FloatParam(0)
	b.RequireParam(accuracy >= 1e-6 && accuracy < 1, "the relative accuracy must be from 0.000001 to below 1")
	blank := NewDDSketch(accuracy)
	return withoutNaN(aggregate.Summarize(b, aggregate.Summarizer[DDSketch]{Blank: blank, Result: t, Rows: finiteRows, Conclude: atLevels(t, levels, (*DDSketch).Quantiles)}), b.Args[0])
}

func bindRanks(b *aggregate.Binding, levels []float64) *aggregate.Func {
	t, accuracy := quantileType(b, b.Args[0], true), b.CountParam(0, 0, 1, aggregate.Unlimited)
	if t.Width() > 8 {
		b.Fail(errs.Unsupported("numbers of over 64 bits"))
	}
	if b.Err != nil {
		return nil
	}
	coding := aggregate.OrderCodingOf(t)
	return withoutNaN(aggregate.Summarize(b, aggregate.Summarizer[Ranks]{
		Blank:  Ranks{Form: &WordForm{Width: t.Width(), Encode: coding.Encode, Decode: coding.Decode}, Error: 1 / float64(accuracy)},
		Result: t,
		Rows: func(in *aggregate.Input) (sketch.Rows, error) {
			return sketch.Rows{Words: aggregate.MapDigest(aggregate.BitsOf, coding.Encode)(in.Arena, in.Args[0])}, nil
		},
		Conclude: func(a *vector.Arena, summaries []*Ranks) (vector.Vector, error) {
			results := vector.Alloc[uint64](a, len(summaries)*len(levels))
			for i := range results {
				results[i] = summaries[i/len(levels)].Quantile(levels[i%len(levels)])
			}
			return aggregate.FromBits(a, t, results), nil
		},
	}), t)
}

func bindHistogram(b *aggregate.Binding) *aggregate.Func {
	b.RequireFloats(types.Float64, false)
	t := types.Array(types.Tuple(types.Float64, types.Float64, types.Float64))
	bins := func(h *Histogram, dst []float64) ([]float64, error) { return h.AppendBins(dst), nil }
	return aggregate.Summarize(b, aggregate.Summarizer[Histogram]{Blank: NewHistogram(b.CountParam(0, 0, 1, 250)), Result: t, Rows: finiteRows, Conclude: aggregate.InFloats(t, bins)})
}
