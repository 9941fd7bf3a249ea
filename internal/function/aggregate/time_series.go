package aggregate

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/series"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

func timeSeriesDefs() []Def {
	defs := []Def{
		{Names: "timeSeriesGroupArray", args: two, bind: bindSeries(0), Doc: "Collects samples in order of time, one for each time."},
		{Names: "timeSeriesLastTwoSamples", args: two, bind: bindSeries(2), Doc: "Returns the last two samples, the later first."},
	}
	for _, on := range []struct {
		names   string
		version uint16
		latest  int
		measure series.Measure // nil for the prediction, which has a parameter
		what    string
	}{
		{"timeSeriesResampleToGridWithStaleness timeSeriesLastToGrid", 3, 1, series.Last, "the last value"},
		{"timeSeriesInstantDeltaToGrid", 3, 2, series.InstantDelta, "PromQL's idelta"},
		{"timeSeriesInstantRateToGrid", 3, 2, series.InstantRate, "PromQL's irate"},
		{"timeSeriesDeltaToGrid", 3, 0, series.Delta, "PromQL's delta"},
		{"timeSeriesIncreaseToGrid", 3, 0, series.Increase, "PromQL's increase"},
		{"timeSeriesRateToGrid", 3, 0, series.Rate, "PromQL's rate"},
		{"timeSeriesChangesToGrid", 2, 0, series.Changes, "PromQL's changes"},
		{"timeSeriesResetsToGrid", 2, 0, series.Resets, "PromQL's resets"},
		{"timeSeriesDerivToGrid", 2, 0, series.Derivative, "PromQL's deriv"},
		{"timeSeriesPredictLinearToGrid", 2, 0, nil, "PromQL's predict_linear"},
	} {
		params := arity{4, 4}
		if on.measure == nil {
			params = arity{5, 5}
		}
		defs = append(defs, Def{
			Names: on.names, args: two, params: params, Doc: "Returns " + on.what + " for a window at each step from a start to an end.",
			bind: func(b *binding) *Func {
				return b.onGrid(series.Layout{Version: on.version, Latest: on.latest}, on.measure)
			},
		})
	}
	return defs
}

// sampleTypes checks for a time and a value, or arrays of these.
func (b *binding) sampleTypes() (time, value *types.Type) {
	fields := b.args
	if allArrays(fields) {
		fields = mapTypes(fields, (*types.Type).Elem)
	}
	if !b.require((fields[0].IsDateTime() || fields[0].Kind == types.KindUInt32) && fields[1].IsFloat() && fields[1].IsNative()) {
		return types.UInt32, types.Float64
	}
	return fields[0], fields[1]
}

func (b *binding) ofSamples(layout series.Layout, t *types.Type, results func(*vector.Arena, []*series.Samples) (vector.Vector, error)) *Func {
	time, value := b.sampleTypes()
	layout.TimeWidth, layout.Values = time.Width(), numbersOf(value)
	f := summarize(b, summarizer[series.Samples]{series.Samples{Layout: &layout}, t, func(in *Input) (sketch.Rows, error) {
		return sketch.Rows{Words: bitsOf(in.Arena, in.Args[0]), X: toFloats(in.Arena, in.Args[1])}, nil
	}, results})
	if !allArrays(b.args) {
		return f
	}
	return f.preparing(func(in *Input) (*Input, error) {
		elements, _, err := in.arrayElements()
		return elements, err
	})
}

func bindSeries(latest int) func(*binding) *Func {
	return func(b *binding) *Func {
		time, value := b.sampleTypes()
		layout := series.Layout{Version: 1, Latest: latest}
		return b.ofSamples(layout, types.Array(types.Tuple(time, value)), func(a *vector.Arena, all []*series.Samples) (vector.Vector, error) {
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
			pairs := &vector.Tuple{Fields: []vector.Vector{fromBits(a, time, times), fromFloats(a, value, values)}, Rows: len(times)}
			return &vector.Array{Offsets: offsets, Elems: pairs}, nil
		})
	}
}

// ticksParam returns parameter i, which is seconds or a time, in the ticks of a scale.
func (b *binding) ticksParam(i, scale int) int64 {
	t, to := b.params[i].Type.Bare(), types.DateTime64(scale, "")
	if t.IsNumber() {
		to = types.Decimal(18, scale)
	}
	return vector.At[int64](b.param(i, t.IsNumber() || t.IsDateTime() || t.IsString(), to), 0)
}

const mostGridPoints = 1<<24 - 1

// onGrid reads the parameters as the start, the end, the step and the window.
func (b *binding) onGrid(layout series.Layout, measure series.Measure) *Func {
	time, value := b.sampleTypes()
	grid := &series.Grid{Start: b.ticksParam(0, time.Scale), Step: b.ticksParam(2, time.Scale), Window: b.ticksParam(3, time.Scale), PerSecond: math.Pow10(time.Scale)}
	span := b.ticksParam(1, time.Scale) - grid.Start
	if span == 0 {
		grid.Step = max(grid.Window, 1)
	}
	if !b.requireParam(span >= 0 && grid.Step > 0 && grid.Window >= 0, "the grid must not end before it starts, and its step must be positive") ||
		!b.requireParam(span/grid.Step < mostGridPoints, "the grid has too many points") {
		return nil
	}
	if grid.Points, layout.Grid = int(span/grid.Step)+1, grid; measure == nil {
		measure = series.Prediction(b.floatParam(4))
	}
	return inArrays(b.ofSamples(layout, types.Nullable(value), func(a *vector.Arena, all []*series.Samples) (vector.Vector, error) {
		values, missing := vector.Alloc[float64](a, len(all)*grid.Points), vector.Alloc[uint8](a, len(all)*grid.Points)
		for i, samples := range all {
			grid.Evaluate(values[i*grid.Points:], missing[i*grid.Points:], samples.Sorted(), measure)
		}
		return &vector.Nullable{Values: fromFloats(a, value, values), Nulls: missing}, nil
	}), grid.Points)
}
