package index

import (
	"iter"
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// Numbers yields, in order, the runs of positions in a series at which the conditions may hold.
// It treats the series as a table that is sorted by its one column, and ends early once stopped fails.
func Numbers(series *plan.Numbers, conditions []expr.Expr, stopped func() error) iter.Seq2[uint64, uint64] {
	return func(yield func(from, to uint64) bool) {
		overflow, span := bits.Mul64(series.Count-1, series.Step)
		if wraps := overflow > 0 || span > math.MaxUint64-series.Start; wraps || len(conditions) == 0 || series.Count <= vector.BatchRows {
			yield(0, series.Count)
			return
		}
		test := condition.NewRanges([]condition.Key{{Expr: series.Column}}).Compile(conditions...)
		if !test.Helps(condition.True) {
			yield(0, series.Count)
			return
		}
		var search func(from, to uint64) bool
		search = func(from, to uint64) bool {
			ends := vector.Of(series.Start+from*series.Step, series.Start+(to-1)*series.Step)
			switch verdict := test.Judge(condition.Box{condition.NewExtremes(types.UInt64, ends).Extremes(0)}); {
			case !verdict.May(condition.True):
				return stopped() == nil
			case verdict.Unavoidable(condition.True) || to-from <= vector.BatchRows:
				return yield(from, to)
			}
			middle := from + (to-from)/2
			return search(from, middle) && search(middle, to)
		}
		search(0, series.Count)
	}
}
