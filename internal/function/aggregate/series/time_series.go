package series

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

func timeSeriesDefs() []aggregate.Def {
	defs := []aggregate.Def{
		{Names: "timeSeriesGroupArray", Args: aggregate.Two, Bind: bindSeries(0), Doc: "Collects samples in order of time, one for each time."},
		{Names: "timeSeriesLastTwoSamples", Args: aggregate.Two, Bind: bindSeries(2), Doc: "Returns the last two samples, the later first."},
	}
	for _, on := range []struct {
		names   string
		version uint16
		latest  int
		measure Measure // nil for the prediction, which has a parameter
		what    string
	}{
		{"timeSeriesResampleToGridWithStaleness timeSeriesLastToGrid", 3, 1, Last, "the last value"},
		{"timeSeriesInstantDeltaToGrid", 3, 2, InstantDelta, "PromQL's idelta"},
		{"timeSeriesInstantRateToGrid", 3, 2, InstantRate, "PromQL's irate"},
		{"timeSeriesDeltaToGrid", 3, 0, Delta, "PromQL's delta"},
		{"timeSeriesIncreaseToGrid", 3, 0, Increase, "PromQL's increase"},
		{"timeSeriesRateToGrid", 3, 0, Rate, "PromQL's rate"},
		{"timeSeriesChangesToGrid", 2, 0, Changes, "PromQL's changes"},
		{"timeSeriesResetsToGrid", 2, 0, Resets, "PromQL's resets"},
		{"timeSeriesDerivToGrid", 2, 0, Derivative, "PromQL's deriv"},
		{"timeSeriesPredictLinearToGrid", 2, 0, nil, "PromQL's predict_linear"},
	} {
		params := aggregate.Arity{4, 4}
		if on.measure == nil {
			params = aggregate.Arity{5, 5}
		}
		defs = append(defs, aggregate.Def{
			Names: on.names, Args: aggregate.Two, Params: params, Doc: "Returns " + on.what + " for a window at each step from a start to an end.",
			Bind: func(b *aggregate.Binding) *aggregate.Func {
				return onGrid(b, Layout{Version: on.version, Latest: on.latest}, on.measure)
			},
		})
	}
	return defs
}

// sampleTypes checks for a time and a value, or arrays of these.
func sampleTypes(b *aggregate.Binding) (time, value *types.Type) {
	fields := b.Args
	if aggregate.AllArrays(fields) {
		fields = aggregate.MapTypes(fields, (*types.Type).Elem)
	}
	if !b.Require((fields[0].IsDateTime() || fields[0].Kind == types.KindUInt32) && fields[1].IsFloat() && fields[1].IsNative()) {
		return types.UInt32, types.Float64
	}
	return fields[0], fields[1]
}

func ofSamples(b *aggregate.Binding, layout Layout, t *types.Type, results func(*vector.Arena, []*Samples) (vector.Vector, error)) *aggregate.Func {
	time, value := sampleTypes(b)
	layout.TimeWidth, layout.Values = time.Width(), aggregate.NumbersOf(value)
	f := aggregate.Summarize(b, aggregate.Summarizer[Samples]{Blank: Samples{Layout: &layout}, Result: t, Rows: func(in *aggregate.Input) (sketch.Rows, error) {
		return sketch.Rows{Words: aggregate.BitsOf(in.Arena, in.Args[0]), X: aggregate.ToFloats(in.Arena, in.Args[1])}, nil
	}, Conclude: results})
	if !aggregate.AllArrays(b.Args) {
		return f
	}
	return f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		elements, _, err := in.ArrayElements()
		return elements, err
	})
}

func bindSeries(latest int) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		time, value := sampleTypes(b)
		layout := Layout{Version: 1, Latest: latest}
		return ofSamples(b, layout, types.Array(types.Tuple(time, value)), func(a *vector.Arena, all []*Samples) (vector.Vector, error) {
			offsets := vector.Zeros[int](a, len(all)+1)
			for i, samples := range all {
				offsets[i+1] = offsets[i] + len(samples.Sorted())
			}
			times, values := vector.Alloc[uint64](a, offsets[len(all)])[:0], vector.Alloc[float64](a, offsets[len(all)])[:0]
			for i, samples := range all {
				for _, sample := range samples.Sorted() {
					times, values = append(times, uint64(sample.Time)), append(values, sample.Value)
				}
				if latest > 0 {
					slices.Reverse(times[offsets[i]:])
					slices.Reverse(values[offsets[i]:])
				}
			}
			pairs := &vector.Tuple{Fields: []vector.Vector{aggregate.FromBits(a, time, times), aggregate.FromFloats(a, value, values)}, Rows: len(times)}
			return &vector.Array{Offsets: offsets, Elems: pairs}, nil
		})
	}
}

// ticksParam returns parameter i, which is seconds or a time, in the ticks of a scale.
func ticksParam(b *aggregate.Binding, i, scale int) int64 {
	t, to := b.Params[i].Type.Bare(), types.DateTime64(scale, "")
	if t.IsNumber() {
		to = types.Decimal(18, scale)
	}
	return vector.At[int64](b.Param(i, t.IsNumber() || t.IsDateTime() || t.IsString(), to), 0)
}

const mostGridPoints = 1<<24 - 1

// onGrid reads the parameters as the start, the end, the step and the window.
func onGrid(b *aggregate.Binding, layout Layout, measure Measure) *aggregate.Func {
	time, value := sampleTypes(b)
	grid := &Grid{Start: ticksParam(b, 0, time.Scale), Step: ticksParam(b, 2, time.Scale), Window: ticksParam(b, 3, time.Scale), PerSecond: math.Pow10(time.Scale)}
	span := ticksParam(b, 1, time.Scale) - grid.Start
	if span == 0 {
		grid.Step = max(grid.Window, 1)
	}
	if !b.RequireParam(span >= 0 && grid.Step > 0 && grid.Window >= 0, "the grid must not end before it starts, and its step must be positive") ||
		!b.RequireParam(span/grid.Step < mostGridPoints, "the grid has too many points") {
		return nil
	}
	if grid.Points, layout.Grid = int(span/grid.Step)+1, grid; measure == nil {
		measure = Prediction(b.FloatParam(4))
	}
	return aggregate.InArrays(ofSamples(b, layout, types.Nullable(value), func(a *vector.Arena, all []*Samples) (vector.Vector, error) {
		values, missing := vector.Alloc[float64](a, len(all)*grid.Points), vector.Alloc[uint8](a, len(all)*grid.Points)
		for i, samples := range all {
			grid.Evaluate(values[i*grid.Points:], missing[i*grid.Points:], samples.Sorted(), measure)
		}
		return &vector.Nullable{Values: aggregate.FromFloats(a, value, values), Nulls: missing}, nil
	}), grid.Points)
}
