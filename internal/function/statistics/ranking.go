package statistics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
)

// A ranking orders labels by their scores, from the highest.
type ranking struct {
	allScores, allLabels floats.Arrays
	scores, labels       []float64
	order                []int
}

func newRanking(in *function.Input) *ranking {
	return &ranking{allScores: floats.ArraysOf(in, 0), allLabels: floats.ArraysOf(in, 1)}
}

func (r *ranking) load(row int) error {
	if r.scores, r.labels = r.allScores.At(row), r.allLabels.At(row); len(r.scores) != len(r.labels) {
		return errLengths
	}
	r.sortBy(r.scores)
	return nil
}

func (r *ranking) sortBy(keys []float64) {
	r.order = r.order[:0]
	for i := range keys {
		r.order = append(r.order, i)
	}
	slices.SortStableFunc(r.order, func(i, j int) int { return cmp.Compare(keys[j], keys[i]) })
}

// thresholds yields how many labels are positive and how many are not, for each distinct score.
func (r *ranking) thresholds(yield func(positives, negatives float64) bool) {
	var positives, negatives float64
	for rank, i := range r.order {
		if r.labels[i] > 0 {
			positives++
		} else {
			negatives++
		}
		if rank+1 == len(r.order) || r.scores[r.order[rank+1]] != r.scores[i] {
			if !yield(positives, negatives) {
				return
			}
			positives, negatives = 0, 0
		}
	}
}

// area returns the function of scores and labels whose optional argument at holds n counts,
// which place the arrays within a larger data set. Without it measure is given nil.
func area(b *function.Binding, at, n int, measure func(r *ranking, counts []float64) float64) *function.Impl {
	floats.CastArrays(b, 0, 1, at)
	return floats.Build(types.Float64, func(in *function.Input) func([]float64, int) error {
		r, partial := newRanking(in), len(in.Args) > at
		var allCounts floats.Arrays
		if partial {
			allCounts = floats.ArraysOf(in, at)
		}
		return func(out []float64, row int) error {
			var counts []float64
			if partial {
				if counts = allCounts.At(row); len(counts) != n || slices.Min(counts) < 0 {
					return fmt.Errorf("the offsets must be %d numbers that are not negative", n)
				}
			}
			if err := r.load(row); err != nil {
				return err
			}
			out[0] = measure(r, counts)
			return nil
		}
	})
}

func bindROC(b *function.Binding) (*function.Impl, error) {
	scaled := len(b.Args) < 3 || b.ConstInt(2) != 0
	return area(b, 3, 4, func(r *ranking, counts []float64) float64 {
		var sum, hits, misses float64
		if counts != nil {
			hits, misses = counts[0], counts[1]
		}
		for positives, negatives := range r.thresholds {
			sum += negatives * (hits + positives/2)
			hits, misses = hits+positives, misses+negatives
		}
		if len(r.order) == 0 {
			return text.NaN()
		} else if !scaled {
			return sum
		}
		if counts != nil {
			hits, misses = counts[2], counts[3]
		}
		if hits*misses == 0 {
			return text.NaN()
		}
		return sum / hits / misses
	}), nil
}

func bindPrecisionRecall(b *function.Binding) (*function.Impl, error) {
	return area(b, 2, 3, func(r *ranking, counts []float64) float64 {
		var sum, hits, misses float64
		if counts != nil {
			hits, misses = counts[0], counts[1]
		}
		for positives, negatives := range r.thresholds {
			hits, misses = hits+positives, misses+negatives
			sum += hits / (hits + misses) * positives
		}
		if counts != nil {
			hits = counts[2]
		}
		if hits == 0 {
			return 0
		}
		return sum / hits
	}), nil
}

// gini returns how far the running share of the labels, in the present order, lies above the diagonal.
func (r *ranking) gini() float64 {
	var running, sum float64
	for _, i := range r.order {
		running += r.labels[i]
		sum += running
	}
	n := float64(len(r.order))
	return (sum/running - (n+1)/2) / n
}

func bindGini(b *function.Binding) (*function.Impl, error) {
	floats.CastArrays(b, 0, 1)
	return floats.Build(floats.Tuple(3), func(in *function.Input) func([]float64, int) error {
		r := newRanking(in)
		return func(out []float64, row int) error {
			if err := r.load(row); err != nil {
				return err
			}
			out[0] = r.gini()
			r.sortBy(r.labels)
			out[1] = r.gini()
			out[2] = out[0] / out[1]
			return nil
		}
	}), nil
}
