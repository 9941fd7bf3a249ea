package registry

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

// BenchmarkAdd reports the time for one row of a million.
func BenchmarkAdd(b *testing.B) {
	const batchRows, batches = 8192, 128
	list := slices.Concat(
		calls("count"),
		calls("sum avg min uniqExact uniq quantile quantileExact groupArray any", "UInt64"),
		calls("uniqCombined uniqHLL12 quantileTDigest quantileTiming topK", "UInt32"),
		calls("sum max varPop", "Float64"),
		calls("sum", "Decimal(18, 2)"),
		calls("sum", "Nullable(UInt32)"),
		calls("sumIf", "UInt32", "Bool"),
		calls("min uniqExact", "String"),
		calls("argMax", "String", "UInt32"),
	)
	for _, c := range list {
		for _, groups := range []int{1, 8, 100000} {
			b.Run(fmt.Sprintf("%s/groups=%d", c, groups), func(b *testing.B) {
				f, r, arena := c.resolve(b, ""), rand.New(rand.NewPCG(1, 1)), vector.NewArena(nil)
				inputs := make([]aggregate.Input, batches)
				for i := range inputs {
					inputs[i] = aggregate.Input{Arena: arena, Rows: batchRows}
					for _, t := range f.Args {
						inputs[i].Args = append(inputs[i].Args, vectortest.Flat(r, t, batchRows, 1<<19))
					}
					for row := 0; row < batchRows && groups > 1; row++ {
						inputs[i].Groups = append(inputs[i].Groups, uint32(r.IntN(groups)))
					}
				}
				for b.Loop() {
					states := newStates(f, groups)
					for i := range inputs {
						must(b, states.Add(&inputs[i]))
						arena.Rewind(vector.Mark{})
					}
					results(b, states, groups)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchRows*batches), "ns/row")
			})
		}
	}
}
