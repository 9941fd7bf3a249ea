package aggregate

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/inference"
	"github.com/mergetree/mergetree/internal/function/aggregate/series"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

func trendDefs() []Def {
	decayed := func(what string, args arity, result func(*series.Decayed) float64, doc string) Def {
		return Def{
			Names: "exponentialTimeDecayed" + what, args: args, params: one, bind: bindDecayed(result),
			Doc: "Returns the " + doc + ", each shrunk by its age at the last row.",
		}
	}
	return []Def{
		{Names: "deltaSum", args: one, nulls: defaultIfNone, bind: bindRises, Doc: "Adds up the increases from each row to the next."},
		{Names: "deltaSumTimestamp", args: two, nulls: defaultIfNone, bind: bindRises, Doc: "Is deltaSum whose states merge in order of time."},
		{Names: "boundingRatio", args: two, bind: bindBoundingRatio, Doc: "Returns the slope between the leftmost and the rightmost point."},
		{Names: "maxIntersections", args: two, bind: bindOverlaps, Doc: "Returns the most intervals that overlap."},
		{Names: "maxIntersectionsPosition", args: two, bind: bindOverlaps, Doc: "Returns where the most intervals overlap."},
		{
			Names: "largestTriangleThreeBuckets lttb", args: two, params: one, bind: bindThinning,
			Doc: "Returns N points that keep the shape of a line.",
		},
		{
			Names: "exponentialMovingAverage", args: two, params: one, bind: bindMovingAverage,
			Doc: "Returns the mean of values whose weights halve in the given time.",
		},
		decayed("Sum", two, func(d *series.Decayed) float64 { return d.Sum }, "sum of the values"),
		decayed("Max", two, func(d *series.Decayed) float64 { return d.Max }, "greatest of the values"),
		decayed("Count", one, func(d *series.Decayed) float64 { return d.Count }, "sum of a 1 for each row"),
		decayed("Avg", two, func(d *series.Decayed) float64 { return d.Sum / d.Count }, "mean of the values with weights"),
	}
}

// arithmeticOf returns the arithmetic of a type of numbers of up to 8 bytes, or dates.
func (b *binding) arithmeticOf(t *types.Type) *series.Arithmetic {
	if t.IsInteger() && !t.IsNative() {
		b.fail(errs.Unsupported("numbers of over 64 bits"))
	}
	if !b.require(t.IsNative() || t.Kind == types.KindDate || t.Kind == types.KindDateTime) {
		return nil
	}
	coding, mask := orderCodingOf(t), uint64(math.MaxUint64)>>(64-8*t.Width())
	numbers := &series.Arithmetic{
		Width:   t.Width(),
		Less:    func(x, y uint64) bool { return coding.encode(x) < coding.encode(y) },
		AddRise: func(sum, from, to uint64) uint64 { return (sum + to - from) & mask },
	}
	switch t.Kind {
	case types.KindFloat64:
		float := math.Float64frombits
		numbers.Less = func(x, y uint64) bool { return float(x) < float(y) }
		numbers.AddRise = func(sum, from, to uint64) uint64 { return math.Float64bits(float(sum) + (float(to) - float(from))) }
	case types.KindFloat32:
		float := func(word uint64) float32 { return math.Float32frombits(uint32(word)) }
		numbers.Less = func(x, y uint64) bool { return float(x) < float(y) }
		numbers.AddRise = func(sum, from, to uint64) uint64 {
			return uint64(math.Float32bits(float(sum) + (float(to) - float(from))))
		}
	}
	return numbers
}

// bitRows gives the bits of the first argument as Words, and of the last as Extra.
func bitRows(in *Input) (sketch.Rows, error) {
	return sketch.Rows{Words: bitsOf(in.Arena, in.Args[0]), Extra: bitsOf(in.Arena, in.Args[len(in.Args)-1])}, nil
}

// inBits returns results of a type from the bits of each.
func inBits[S any](t *types.Type, result func(*S) uint64) func(*vector.Arena, []*S) (vector.Vector, error) {
	return func(a *vector.Arena, summaries []*S) (vector.Vector, error) {
		words := vector.Alloc[uint64](a, len(summaries))
		for i, summary := range summaries {
			words[i] = result(summary)
		}
		return fromBits(a, t, words), nil
	}
}

func bindRises(b *binding) *Func {
	blank := series.Rises{Values: b.arithmeticOf(b.args[0])}
	if len(b.args) == 2 {
		blank.Times = b.arithmeticOf(b.args[1])
	}
	if b.err != nil {
		return nil
	}
	t := b.args[0].Storage()
	return summarize(b, summarizer[series.Rises]{blank, t, bitRows, inBits(t, func(s *series.Rises) uint64 { return s.Sum })})
}

func bindOverlaps(b *binding) *Func {
	blank := series.Overlaps{Points: b.arithmeticOf(b.args[0])}
	if !b.require(b.args[0].IsNative() && b.args[0].Equal(b.args[1])) {
		return nil
	}
	t, positioned := types.UInt64, b.name == "maxIntersectionsPosition"
	if positioned {
		t = b.args[0].Storage()
	}
	rows := func(in *Input) (sketch.Rows, error) {
		rows, err := bitRows(in)
		rows.X, rows.Y = toFloats(in.Arena, in.Args[0]), toFloats(in.Arena, in.Args[1])
		return rows, err
	}
	return summarize(b, summarizer[series.Overlaps]{blank, t, rows, inBits(t, func(o *series.Overlaps) uint64 {
		most, at := o.Deepest()
		if positioned {
			return at
		}
		return most
	})})
}

// numbersOrTimes has all arguments converted to Float64.
func (b *binding) numbersOrTimes() {
	for i, t := range b.args {
		switch {
		case !b.require(t.IsNumber() || t.IsDate() || t.IsDateTime()):
		case t.Kind == types.KindDateTime64:
			b.conversions = append(b.conversions, make([]cast.Func, len(b.args)-len(b.conversions))...)
			b.conversions[i] = b.conversion(types.Decimal(18, t.Scale), types.Float64)
		default:
			b.convert(i, types.Float64)
		}
	}
}

func bindBoundingRatio(b *binding) *Func {
	b.numbersOrTimes()
	return summarize(b, summarizer[series.Ends]{result: types.Float64, rows: floatRows, results: inFloats(types.Float64, (*series.Ends).AppendSlope)})
}

// bindThinning gives dates and times in their own type, but for the zone, and numbers as Float64.
func bindThinning(b *binding) *Func {
	n, fields := b.countParam(0, 0, 0, unlimited), []*types.Type{types.Float64, types.Float64}
	for i, t := range b.args {
		switch {
		case t.IsDate():
			fields[i] = t
		case t.Kind == types.KindDateTime:
			fields[i] = types.DateTime
		case t.Kind == types.KindDateTime64:
			fields[i] = types.DateTime64(t.Scale, "")
		case b.require(t.IsNumber()):
			b.convert(i, types.Float64)
		}
	}
	return b.sampling(true, types.Array(types.Tuple(fields...)), func(s *inference.Samples, dst []float64) ([]float64, error) {
		return series.AppendThinned(dst, s.X, s.Y, n), nil
	})
}

func (b *binding) decaying(blank series.Decayed, result func(*series.Decayed) float64) *Func {
	b.numbersOrTimes()
	rows := func(in *Input) (sketch.Rows, error) { return floatRows(in.with(in.Args[0], in.Args[len(in.Args)-1])) }
	return summarize(b, summarizer[series.Decayed]{blank, types.Float64, rows, inBits(types.Float64, func(d *series.Decayed) uint64 {
		return math.Float64bits(result(d))
	})})
}

func bindMovingAverage(b *binding) *Func {
	b.require(b.args[0].IsNumber() && b.args[1].IsNumber())
	return b.decaying(series.Decayed{HalfLife: b.floatParam(0)}, (*series.Decayed).MovingAverage)
}

// bindDecayed binds what ClickHouse has only as window functions, so there is no stored form.
func bindDecayed(result func(*series.Decayed) float64) func(*binding) *Func {
	return func(b *binding) *Func {
		f := b.decaying(series.Decayed{HalfLife: b.floatParam(0) * math.Ln2, FollowsRows: true}, result)
		f.skip = nil
		return f
	}
}
