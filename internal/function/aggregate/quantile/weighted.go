package quantile

import (
	"math"
	"sort"
)

// The functions here take distinct values in order, of which there is at least one, and a weight for each.

// AmongRepeats interpolates as if each value were there as often as its weight says.
func AmongRepeats(values, weights []float64, level float64) float64 {
	position := level * (total(weights) - 1)
	at := func(position float64) float64 {
		for i, weight := range weights {
			if position -= weight; position < 0 {
				return values[i]
			}
		}
		return values[len(values)-1]
	}
	lower, upper := math.Floor(position), math.Ceil(position)
	if low, high := at(lower), at(upper); low != high {
		return float64((upper-position)*low) + float64((position-lower)*high)
	}
	return at(lower)
}

// BetweenMiddles interpolates between values, each of which stands at the middle of its share of the weight.
func BetweenMiddles(values, weights []float64, level float64) float64 {
	all, running, previous := total(weights), 0.0, 0.0
	for i, weight := range weights {
		running += weight
		middle := (running - weight/2) / max(all, 1)
		switch {
		case middle < level:
			previous = middle
		case i == 0:
			return values[0]
		default:
			return values[i-1] + float64((values[i]-values[i-1])/(middle-previous)*(level-previous))
		}
	}
	return values[len(values)-1]
}

// InBuckets is Prometheus's histogram_quantile. The values are upper bounds, of which the last must be
// infinite, and each weight counts all that is below its bound.
func InBuckets(bounds, counts []float64, level float64) float64 {
	last := len(bounds) - 1
	if last < 1 || !math.IsInf(bounds[last], 1) {
		return math.NaN()
	}
	rank := level * counts[last]
	switch i := sort.SearchFloat64s(counts, rank); {
	case i == 0 && bounds[0] > 0:
		return bounds[0] * (rank / counts[0])
	case i == 0:
		return bounds[0]
	case i >= last:
		return bounds[last-1]
	default:
		return bounds[i-1] + (bounds[i]-bounds[i-1])*(rank-counts[i-1])/(counts[i]-counts[i-1])
	}
}

func total(weights []float64) (sum float64) {
	for _, weight := range weights {
		sum += weight
	}
	return sum
}
