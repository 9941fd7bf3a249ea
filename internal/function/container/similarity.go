package container

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func similarityFunctions() []function.Def {
	distance := func(cost, _ float64) float64 { return cost }
	return []function.Def{
		define("arrayLevenshteinDistance", 2, 2, 0, bindEdits(types.UInt32, distance), "How many elements must be inserted, deleted or replaced to turn one array into another."),
		define("arrayLevenshteinDistanceWeighted", 4, 4, 0, bindEdits(types.Float64, distance), "arrayLevenshteinDistance, with an array of weights for each side."),
		define("arraySimilarity", 4, 4, 0, bindEdits(types.Float64, func(cost, weight float64) float64 {
			if weight == 0 {
				return 1
			}
			return 1 - cost/weight
		}), "1 minus the weighted edit distance as a share of all weights."),
		define("arrayJaccardIndex", 2, 2, 0, bindJaccard, "The size of two arrays' intersection over that of their union."),
		define("tupleHammingDistance", 2, 2, 0, bindTupleHamming, "How many fields of two tuples differ."),
	}
}

// A sequence is one side of an edit distance: its elements' numbers and, if they are weighted, their weights.
type sequence struct {
	numbers []uint32
	weights []float64
}

// editCost returns the least cost of turning x into y. Replacing costs 1, or else the sum of two weights.
func editCost(costs []float64, x, y sequence, weighted bool) float64 {
	costs[0] = 0
	for j, weight := range y.weights {
		costs[j+1] = costs[j] + weight
	}
	for i, number := range x.numbers {
		diagonal := costs[0]
		costs[0] += x.weights[i]
		for j, other := range y.numbers {
			switch {
			case number == other:
			case weighted:
				diagonal += x.weights[i] + y.weights[j]
			default:
				diagonal++
			}
			diagonal, costs[j+1] = costs[j+1], min(diagonal, costs[j+1]+x.weights[i], costs[j]+y.weights[j])
		}
	}
	return costs[len(y.numbers)]
}

func bindEdits(result *types.Type, score func(cost, weight float64) float64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		elems := elemsOf(b)
		elem, weighted := commonOf(b, elems[:2]...), len(elems) == 4
		for i, t := range elems {
			if i < 2 {
				b.Cast(i, types.Array(elem))
			} else {
				b.Require(t.IsInteger() || t.IsFloat())
			}
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			a := in.Arena
			lists, left, right := numbered(in, elem)
			all := [2]sequence{{numbers: left}, {numbers: right}}
			for i := range all {
				if all[i].weights = vector.Fill(a, 1.0, len(all[i].numbers)); weighted {
					all[i].weights = numeric.As[float64](a, lists[2+i].elems)
				}
			}
			scores, costs := function.Results[float64](in), vector.Alloc[float64](a, len(right)+1)
			for row := range scores {
				sides, weight := all, 0.0
				for i := range sides {
					from, to := lists[i].span(row)
					start, end := lists[len(lists)-2+i].span(row)
					if to-from != end-start {
						return nil, errLengths
					}
					sides[i] = sequence{all[i].numbers[from:to], all[i].weights[start:end]}
					for _, each := range sides[i].weights {
						weight += each
					}
				}
				scores[row] = score(editCost(costs, sides[0], sides[1], weighted), weight)
			}
			return numeric.Store(a, result, vector.Of(scores...)), nil
		}}, nil
	}
}

// bindJaccard follows ClickHouse in counting repeated elements towards the union.
func bindJaccard(b *function.Binding) (*function.Impl, error) {
	shared := b.Apply("length", b.Apply("arrayIntersect", b.Terms()...))
	both := b.Apply("plus", b.Apply("length", b.Term(0)), b.Apply("length", b.Term(1)))
	empty := b.Apply("throwIf", b.Apply("not", both), function.Literal(types.String, vector.OfStrings("two empty arrays have no Jaccard index")))
	return b.Apply("divide", b.Apply("plus", shared, empty), b.Apply("minus", both, shared)).Impl(), nil
}

func bindTupleHamming(b *function.Binding) (*function.Impl, error) {
	if x, y := b.Type(0), b.Type(1); x.Kind != types.KindTuple || y.Kind != types.KindTuple || len(x.Elems) != len(y.Elems) {
		return nil, function.ErrTypes
	}
	fields := b.Term(0).Fields()
	for i, other := range b.Term(1).Fields() {
		fields[i] = b.Apply("notEquals", fields[i], other)
	}
	return combine(b, "plus", "identity", b.Apply("tuple", fields...)).Impl(), nil
}
