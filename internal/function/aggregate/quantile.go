package aggregate

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/quantile"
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
		{"ExactWeightedInterpolated", two, bindAmongRepeats, "exactly, from weighted values, interpolating between two"},
		{"InterpolatedWeighted", two, bindBetweenMiddles, "by interpolating between the middles of weighted values"},
		{"PrometheusHistogram", two, bindPrometheus, "from the upper bounds and cumulative counts of buckets"},
		{"DD", one, bindDDSketch, "from a DDSketch of the relative accuracy in the first parameter"},
		{"GK", one, bindRanks, "to within one part in the first parameter of its rank"},
		{"BFloat16", one, bindBFloat16, "of values cut to 16-bit floats"},
		{"BFloat16Weighted", two, bindBFloat16, "of weighted values cut to 16-bit floats"},
		{"Timing", one, bindTiming, "of milliseconds up to 30,000"},
		{"TimingWeighted", two, bindTiming, "of weighted milliseconds up to 30,000"},
	} {
		names, sizing := "quantile"+method.name, 0 // the parameters before the levels
		if method.name == "DD" || method.name == "GK" {
			sizing = 1
		}
		if !strings.HasSuffix(names, "clusive") && method.name != "PrometheusHistogram" {
			names += " median" + method.name
		}
		defs = append(defs, Def{
			Names: names, Doc: "Finds a quantile " + method.how + ".", args: method.args, params: arity{sizing, sizing + 1},
			bind: func(b *binding) *Func { return method.bind(b, b.levels(sizing)) },
		}, Def{
			Names: "quantiles" + method.name, Doc: "Finds an array of quantiles " + method.how + ".",
			args: method.args, params: arity{sizing + 1, function.Many}, nulls: defaultIfNone,
			bind: func(b *binding) *Func { return inArrays(method.bind(b, b.levels(sizing)), len(b.params)-sizing) },
		})
	}
	return append(defs, Def{
		Names: "histogram", Doc: "Returns the bounds and heights of up to N bins, which adapt to the values.",
		args: one, params: one, bind: bindHistogram,
	})
}

func (b *binding) levels(first int) []float64 {
	if len(b.params) == first {
		return []float64{0.5}
	}
	levels := make([]float64, len(b.params)-first)
	for i := range levels {
		if levels[i] = b.floatParam(first + i); !b.requireParam(levels[i] >= 0 && levels[i] <= 1, "a level must be from 0 to 1") {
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
		return evenArrays(a, results, results.Len()/n, n)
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
		simd.Compare(mask, floatsOf(in.Arena, in.Args[0]), simd.GreaterOrEqual, math.Inf(-1))
		return in.where(mask), nil
	})
}

// finiteRows is floatRows that refuses infinities and NaN.
func finiteRows(in *Input) (sketch.Rows, error) {
	rows, err := floatRows(in)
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
		return fromFloats(a, t, results), nil
	}
}

// reservoirSeed is where ClickHouse starts the generator of every sample.
const reservoirSeed = 123456

func bindSampled(b *binding, levels []float64) *Func {
	t, value := b.quantileType(types.Float64, true), b.args[0]
	blank := quantile.Reservoir{Form: numbersOf(value), Random: sketch.NewRandom(reservoirSeed)}
	f := summarize(b, summarizer[quantile.Reservoir]{blank, t, floatRows, atLevels(t, levels, (*quantile.Reservoir).Quantiles)})
	if f.skip = blank.Skip; value.Kind == types.KindBFloat16 {
		f.skip = nil
	}
	return withoutNaN(f, value)
}

func bindDeterministic(b *binding, levels []float64) *Func {
	t, value := b.quantileType(types.Float64, false), b.args[0]
	b.require(b.args[1].IsUnsigned() || b.args[1].Kind == types.KindDate || b.args[1].Kind == types.KindDateTime)
	b.convert(1, types.UInt64)
	rows := func(in *Input) (sketch.Rows, error) {
		hashes := mapDigest(bitsOf, mixBits)(in.Arena, in.Args[1])
		return sketch.Rows{X: toFloats(in.Arena, in.Args[0]), Words: hashes}, nil
	}
	blank := quantile.HashSample{Form: numbersOf(value)}
	f := summarize(b, summarizer[quantile.HashSample]{blank, t, rows, atLevels(t, levels, (*quantile.HashSample).Quantiles)})
	if value.Kind == types.KindBFloat16 {
		f.skip = nil
	}
	return withoutNaN(f, value)
}

func bindTDigest(b *binding, levels []float64) *Func {
	t := b.quantileType(types.Float32, false)
	b.weightType()
	f := summarize(b, summarizer[quantile.TDigest]{result: t, rows: weightedRows, results: atLevels(t, levels, (*quantile.TDigest).Quantiles)})
	f.skip = func(r *wire.Reader) { r.Items(8) }
	return withoutNaN(f, b.args[0])
}

func bindTiming(b *binding, levels []float64) *Func {
	b.quantileType(nil, false)
	b.weightType()
	t := types.Float32
	f := summarize(b, summarizer[quantile.Timings]{result: t, rows: weightedRows, results: atLevels(t, levels, (*quantile.Timings).Quantiles)})
	f.skip = func(r *wire.Reader) { new(quantile.Timings).Borrow(r) }
	return f
}

func bindDDSketch(b *binding, levels []float64) *Func {
	t, accuracy := b.quantileType(types.Float64, false), b.floatParam(0)
	b.requireParam(accuracy >= 1e-6 && accuracy < 1, "the relative accuracy must be from 0.000001 to below 1")
	blank := quantile.NewDDSketch(accuracy)
	return withoutNaN(summarize(b, summarizer[quantile.DDSketch]{blank, t, finiteRows, atLevels(t, levels, (*quantile.DDSketch).Quantiles)}), b.args[0])
}

func bindRanks(b *binding, levels []float64) *Func {
	t, accuracy := b.quantileType(b.args[0], true), b.countParam(0, 0, 1, unlimited)
	if t.Width() > 8 {
		b.fail(errs.Unsupported("numbers of over 64 bits"))
	}
	if b.err != nil {
		return nil
	}
	coding := orderCodingOf(t)
	return withoutNaN(summarize(b, summarizer[quantile.Ranks]{
		blank:  quantile.Ranks{Form: &quantile.WordForm{Width: t.Width(), Encode: coding.encode, Decode: coding.decode}, Error: 1 / float64(accuracy)},
		result: t,
		rows: func(in *Input) (sketch.Rows, error) {
			return sketch.Rows{Words: mapDigest(bitsOf, coding.encode)(in.Arena, in.Args[0])}, nil
		},
		results: func(a *vector.Arena, summaries []*quantile.Ranks) (vector.Vector, error) {
			results := vector.Alloc[uint64](a, len(summaries)*len(levels))
			for i := range results {
				results[i] = summaries[i/len(levels)].Quantile(levels[i%len(levels)])
			}
			return fromBits(a, t, results), nil
		},
	}), t)
}

func bindHistogram(b *binding) *Func {
	b.toFloats(types.Float64, false)
	t := types.Array(types.Tuple(types.Float64, types.Float64, types.Float64))
	bins := func(h *quantile.Histogram, dst []float64) ([]float64, error) { return h.AppendBins(dst), nil }
	return summarize(b, summarizer[quantile.Histogram]{quantile.NewHistogram(b.countParam(0, 0, 1, 250)), t, finiteRows, inFloats(t, bins)})
}
