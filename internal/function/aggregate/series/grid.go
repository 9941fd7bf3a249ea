package series

import "math"

// A Grid is Points times, from Start on at intervals of Step. Each sees the samples of the Window that
// ends with it. All are in ticks, of which a second has PerSecond.
type Grid struct {
	Start, Step, Window int64
	Points              int
	PerSecond           float64
}

func (g *Grid) last() int64 { return g.Start + int64(g.Points-1)*g.Step }

// sees reports whether a time is in any window.
func (g *Grid) sees(time int64) bool {
	return time > g.Start-g.Window && time <= g.last() && (time-(g.Start-g.Window)-1)%g.Step < g.Window
}

// bucket numbers the stretches between the starts and ends of windows.
func (g *Grid) bucket(time int64) int64 {
	offset, overhang := time-(g.Start-g.Window)-1, g.Window%g.Step
	switch {
	case overhang == 0 || g.Window < g.Step:
		return offset / g.Step
	case offset%g.Step < overhang:
		return offset / g.Step * 2
	}
	return offset/g.Step*2 + 1
}

// A Measure gives a value, if there is one, from the samples in the window that ends at a time. There is at least one.
// The measures are those of Prometheus's query language.
type Measure func(g *Grid, window []Sample, end int64) (value float64, ok bool)

// Evaluate sets a value, or a flag for none, for each point.
func (g *Grid) Evaluate(values []float64, missing []uint8, sorted []Sample, measure Measure) {
	from, to := 0, 0
	for i := range g.Points {
		end := g.Start + int64(i)*g.Step
		for to < len(sorted) && sorted[to].Time <= end {
			to++
		}
		for from < to && sorted[from].Time <= end-g.Window {
			from++
		}
		if values[i], missing[i] = 0, 1; from == to {
			continue
		}
		if value, ok := measure(g, sorted[from:to], end); ok {
			values[i], missing[i] = value, 0
		}
	}
}

func (g *Grid) seconds(ticks int64) float64 { return float64(ticks) / g.PerSecond }

// Last is the latest value.
func Last(_ *Grid, window []Sample, _ int64) (float64, bool) {
	return window[len(window)-1].Value, true
}

// InstantDelta is the difference of the last two values.
func InstantDelta(_ *Grid, window []Sample, _ int64) (float64, bool) {
	last := len(window) - 1
	return window[last].Value - window[max(last-1, 0)].Value, last > 0
}

// InstantRate is a counter's rise per second between its last two values.
func InstantRate(g *Grid, window []Sample, _ int64) (float64, bool) {
	before, last := window[max(len(window)-2, 0)], window[len(window)-1]
	if last.Value < before.Value {
		before.Value = 0 // it was reset
	}
	return (last.Value - before.Value) / g.seconds(last.Time-before.Time), len(window) > 1
}

// Delta is the difference of the last and first value, extended to the window's edges.
func Delta(g *Grid, window []Sample, end int64) (float64, bool) {
	return g.extrapolate(window, end, window[len(window)-1].Value-window[0].Value, math.Inf(1))
}

// Increase is Delta for a counter, which falls only when it is reset and is never below 0.
func Increase(g *Grid, window []Sample, end int64) (float64, bool) {
	first, last := window[0], window[len(window)-1]
	rise, sinceZero := last.Value-first.Value, math.Inf(1)
	for i, sample := range window[1:] {
		if sample.Value < window[i].Value {
			rise += window[i].Value
		}
	}
	if rise > 0 && first.Value >= 0 {
		sinceZero = float64(last.Time-first.Time) * (first.Value / rise)
	}
	return g.extrapolate(window, end, rise, sinceZero)
}

// Rate is Increase per second.
func Rate(g *Grid, window []Sample, end int64) (float64, bool) {
	increase, ok := Increase(g, window, end)
	return increase / g.seconds(g.Window), ok
}

// extrapolate goes to an edge that is about one interval between samples away, and else half an interval towards it.
func (g *Grid) extrapolate(window []Sample, end int64, change, mostBefore float64) (float64, bool) {
	first, last := window[0].Time, window[len(window)-1].Time
	covered := float64(last - first)
	interval := covered / float64(len(window)-1)
	reach := func(gap int64) float64 {
		if float64(gap) >= 1.1*interval {
			return interval / 2
		}
		return float64(gap)
	}
	return change * ((covered + min(reach(first-(end-g.Window)), mostBefore) + reach(end-last)) / covered), len(window) > 1
}

// Changes counts the values that differ from the one before.
func Changes(_ *Grid, window []Sample, _ int64) (count float64, ok bool) {
	for i, sample := range window[1:] {
		if sample.Value != window[i].Value {
			count++
		}
	}
	return count, true
}

// Resets counts the values that are below the one before.
func Resets(_ *Grid, window []Sample, _ int64) (count float64, ok bool) {
	for i, sample := range window[1:] {
		if sample.Value < window[i].Value {
			count++
		}
	}
	return count, true
}

// Derivative is the slope per second of the line of least squares.
func Derivative(g *Grid, window []Sample, end int64) (float64, bool) {
	slope, _ := g.line(window, end)
	return slope, len(window) > 1
}

// Prediction returns the measure that follows that line for some seconds beyond the window.
func Prediction(seconds float64) Measure {
	return func(g *Grid, window []Sample, end int64) (float64, bool) {
		slope, atEnd := g.line(window, end)
		return atEnd + slope*seconds, len(window) > 1
	}
}

func (g *Grid) line(window []Sample, end int64) (slope, atEnd float64) {
	var meanTime, meanValue, products, squares float64
	for _, sample := range window {
		meanTime, meanValue = meanTime+g.seconds(sample.Time-end), meanValue+sample.Value
	}
	meanTime, meanValue = meanTime/float64(len(window)), meanValue/float64(len(window))
	for _, sample := range window {
		time := g.seconds(sample.Time-end) - meanTime
		products, squares = products+time*(sample.Value-meanValue), squares+time*time
	}
	return products / squares, meanValue - products/squares*meanTime
}
