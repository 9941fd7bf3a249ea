package series

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/inference"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def { return slices.Concat(trendDefs(), timeSeriesDefs()) }

func trendDefs() []aggregate.Def {
	decayed := func(what string, args aggregate.Arity, result func(*Decayed) float64, doc string) aggregate.Def {
		return aggregate.Def{
			Names: "exponentialTimeDecayed" + what, Args: args, Params: aggregate.One, Bind: bindDecayed(result),
			Doc: "Returns the " + doc + ", each shrunk by its age at the last row.",
		}
	}
	return []aggregate.Def{
		{Names: "deltaSum", Args: aggregate.One, Nulls: aggregate.DefaultIfNone, Bind: bindRises, Doc: "Adds up the increases from each row to the next."},
		{Names: "deltaSumTimestamp", Args: aggregate.Two, Nulls: aggregate.DefaultIfNone, Bind: bindRises, Doc: "Is deltaSum whose states merge in order of time."},
		{Names: "boundingRatio", Args: aggregate.Two, Bind: bindBoundingRatio, Doc: "Returns the slope between the leftmost and the rightmost point."},
		{Names: "maxIntersections", Args: aggregate.Two, Bind: bindOverlaps, Doc: "Returns the most intervals that overlap."},
		{Names: "maxIntersectionsPosition", Args: aggregate.Two, Bind: bindOverlaps, Doc: "Returns where the most intervals overlap."},
		{
			Names: "largestTriangleThreeBuckets lttb", Args: aggregate.Two, Params: aggregate.One, Bind: bindThinning,
			Doc: "Returns N points that keep the shape of a line.",
		},
		{
			Names: "exponentialMovingAverage", Args: aggregate.Two, Params: aggregate.One, Bind: bindMovingAverage,
			Doc: "Returns the mean of values whose weights halve in the given time.",
		},
		decayed("Sum", aggregate.Two, func(d *Decayed) float64 { return d.Sum }, "sum of the values"),
		decayed("Max", aggregate.Two, func(d *Decayed) float64 { return d.Max }, "greatest of the values"),
		decayed("Count", aggregate.One, func(d *Decayed) float64 { return d.Count }, "sum of a 1 for each row"),
		decayed("Avg", aggregate.Two, func(d *Decayed) float64 { return d.Sum / d.Count }, "mean of the values with weights"),
	}
}

// arithmeticOf returns the arithmetic of a type of numbers of up to 8 bytes, or dates.
func arithmeticOf(b *aggregate.Binding, t *types.Type) *Arithmetic {
	if t.IsInteger() && !t.IsNative() {
		b.Fail(errs.Unsupported("numbers of over 64 bits"))
	}
	if !b.Require(t.IsNative() || t.Kind == types.KindDate || t.Kind == types.KindDateTime) {
		return nil
	}
	coding, mask := aggregate.OrderCodingOf(t), uint64(math.MaxUint64)>>(64-8*t.Width())
	numbers := &Arithmetic{
		Width:   t.Width(),
		Less:    func(x, y uint64) bool { return coding.Encode(x) < coding.Encode(y) },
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
func bitRows(in *aggregate.Input) (sketch.Rows, error) {
	return sketch.Rows{Words: aggregate.BitsOf(in.Arena, in.Args[0]), Extra: aggregate.BitsOf(in.Arena, in.Args[len(in.Args)-1])}, nil
}

func bindRises(b *aggregate.Binding) *aggregate.Func {
	blank := Rises{Values: arithmeticOf(b, b.Args[0])}
	if len(b.Args) == 2 {
		blank.Times = arithmeticOf(b, b.Args[1])
	}
	if b.Err != nil {
		return nil
	}
	t := b.Args[0].Storage()
	return aggregate.Summarize(b, aggregate.Summarizer[Rises]{Blank: blank, Result: t, Rows: bitRows, Conclude: aggregate.InBits(t, func(s *Rises) uint64 { return s.Sum })})
}

func bindOverlaps(b *aggregate.Binding) *aggregate.Func {
	blank := Overlaps{Points: arithmeticOf(b, b.Args[0])}
	if !b.Require(b.Args[0].IsNative() && b.Args[0].Equal(b.Args[1])) {
		return nil
	}
	t, positioned := types.UInt64, b.Name == "maxIntersectionsPosition"
	if positioned {
		t = b.Args[0].Storage()
	}
	rows := func(in *aggregate.Input) (sketch.Rows, error) {
		rows, err := bitRows(in)
		rows.X, rows.Y = aggregate.ToFloats(in.Arena, in.Args[0]), aggregate.ToFloats(in.Arena, in.Args[1])
		return rows, err
	}
	return aggregate.Summarize(b, aggregate.Summarizer[Overlaps]{Blank: blank, Result: t, Rows: rows, Conclude: aggregate.InBits(t, func(o *Overlaps) uint64 {
		most, at := o.Deepest()
		if positioned {
			return at
		}
		return most
	})})
}

// requireNumbersOrTimes has all arguments converted to Float64.
func requireNumbersOrTimes(b *aggregate.Binding) {
	for i, t := range b.Args {
		switch {
		case !b.Require(t.IsNumber() || t.IsDate() || t.IsDateTime()):
		case t.Kind == types.KindDateTime64:
			b.Conversions = append(b.Conversions, make([]cast.Func, len(b.Args)-len(b.Conversions))...)
			b.Conversions[i] = b.Conversion(types.Decimal(18, t.Scale), types.Float64)
		default:
			b.Convert(i, types.Float64)
		}
	}
}

func bindBoundingRatio(b *aggregate.Binding) *aggregate.Func {
	requireNumbersOrTimes(b)
	return aggregate.Summarize(b, aggregate.Summarizer[Ends]{Result: types.Float64, Rows: aggregate.FloatRows, Conclude: aggregate.InFloats(types.Float64, (*Ends).AppendSlope)})
}

// bindThinning gives dates and times in their own type, but for the zone, and numbers as Float64.
func bindThinning(b *aggregate.Binding) *aggregate.Func {
	n, fields := b.CountParam(0, 0, 0, aggregate.Unlimited), []*types.Type{types.Float64, types.Float64}
	for i, t := range b.Args {
		switch {
		case t.IsDate():
			fields[i] = t
		case t.Kind == types.KindDateTime:
			fields[i] = types.DateTime
		case t.Kind == types.KindDateTime64:
			fields[i] = types.DateTime64(t.Scale, "")
		case b.Require(t.IsNumber()):
			b.Convert(i, types.Float64)
		}
	}
	return inference.Sampling(b, true, types.Array(types.Tuple(fields...)), func(s *inference.Samples, dst []float64) ([]float64, error) {
		return AppendThinned(dst, s.X, s.Y, n), nil
	})
}

func decaying(b *aggregate.Binding, blank Decayed, result func(*Decayed) float64) *aggregate.Func {
	requireNumbersOrTimes(b)
	rows := func(in *aggregate.Input) (sketch.Rows, error) {
		return aggregate.FloatRows(in.With(in.Args[0], in.Args[len(in.Args)-1]))
	}
	return aggregate.Summarize(b, aggregate.Summarizer[Decayed]{Blank: blank, Result: types.Float64, Rows: rows, Conclude: aggregate.InBits(types.Float64, func(d *Decayed) uint64 {
		return math.Float64bits(result(d))
	})})
}

func bindMovingAverage(b *aggregate.Binding) *aggregate.Func {
	b.Require(b.Args[0].IsNumber() && b.Args[1].IsNumber())
	return decaying(b, Decayed{HalfLife: b.FloatParam(0)}, (*Decayed).MovingAverage)
}

// bindDecayed binds what ClickHouse has only as window functions, so there is no stored form.
func bindDecayed(result func(*Decayed) float64) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		f := decaying(b, Decayed{HalfLife: b.FloatParam(0) * math.Ln2, FollowsRows: true}, result)
		f.Skip = nil
		return f
	}
}
