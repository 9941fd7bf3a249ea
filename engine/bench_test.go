package engine

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

const benchRows = 1 << 23

// benchValues returns rows that take the given number of values evenly, and a UInt16 after them.
func benchValues(list []*types.Type, rows, distinct int) *plan.Values {
	r, values := rand.New(rand.NewPCG(1, 1)), valuesOf(append(list, types.UInt16))
	for range rows / vector.BatchRows {
		picks := make([]uint64, vector.BatchRows)
		for i := range picks {
			picks[i] = uint64(r.IntN(distinct))
		}
		batch := vector.Batch{Rows: vector.BatchRows}
		for _, t := range values.Output {
			batch.Columns = append(batch.Columns, benchColumn(t.Type(), picks))
		}
		values.Batches = append(values.Batches, batch)
	}
	return values
}

func benchColumn(t *types.Type, picks []uint64) vector.Vector {
	const scramble = 0xd1342543de82ef95
	column := vector.New(t)
	for _, pick := range picks {
		switch hash := (pick*scramble ^ pick*scramble>>32) * scramble; v := column.(type) {
		case *vector.Fixed[uint16]:
			v.Values = append(v.Values, uint16(pick))
		case *vector.Fixed[uint32]:
			v.Values = append(v.Values, uint32(hash>>32))
		case *vector.Fixed[uint64]:
			v.Values = append(v.Values, hash)
		case *vector.Strings:
			v.Data = fmt.Appendf(v.Data, "%x/some/long/path"[:2+hash>>60], hash)
			v.EndRow()
		}
	}
	return column
}

func runBench(b *testing.B, node plan.Node, rows int) {
	q := newQuery(b.Context(), b, 1, nil)
	for b.Loop() {
		if err := q.Run(node, func(*Worker, vector.Batch) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func BenchmarkGroupByTop(b *testing.B) {
	for _, c := range []struct {
		keys     []string
		distinct int
	}{
		{[]string{"UInt16"}, 1000}, {[]string{"UInt64"}, 1000}, {[]string{"UInt64"}, 100_000}, {[]string{"UInt64"}, 1 << 20},
		{[]string{"UInt64", "UInt32"}, 1 << 40}, {[]string{"String"}, 1000}, {[]string{"String"}, 1 << 20},
		{[]string{"UInt64", "String"}, 1 << 22},
	} {
		b.Run(fmt.Sprint(c.keys, c.distinct), func(b *testing.B) {
			in := benchValues(vectortest.Types(b, c.keys...), benchRows, c.distinct)
			node := &plan.Aggregate{Unary: above(in), Keys: in.Output[:len(c.keys)], Calls: []plan.AggregateCall{callOf(b, "count")}}
			if len(c.keys) > 1 {
				node.Calls = append(node.Calls, callOf(b, "avg", in.Output[len(c.keys)]))
			}
			node.Top = plan.Top{Keys: []plan.SortKey{{Column: node.Calls[0].Output, Descending: true}}, Limit: 10}
			runBench(b, node, benchRows)
		})
	}
}

func BenchmarkSort(b *testing.B) {
	const rows = benchRows / 4
	for _, t := range []*types.Type{types.UInt32, types.UInt64, types.String} {
		for _, limit := range []uint64{10, 0} {
			b.Run(fmt.Sprint(t, " limit ", limit), func(b *testing.B) {
				in := benchValues([]*types.Type{t}, rows, 1<<40)
				runBench(b, &plan.Sort{Unary: above(in), Top: plan.Top{Keys: []plan.SortKey{{Column: in.Output[0]}}, Limit: limit}}, rows)
			})
		}
	}
}

func BenchmarkExcept(b *testing.B) {
	const rows = benchRows / 4
	for _, t := range []*types.Type{types.UInt64, types.String} {
		b.Run(t.String(), func(b *testing.B) {
			left, right := benchValues([]*types.Type{t}, rows, 1<<20), benchValues([]*types.Type{t}, rows, 1<<19)
			runBench(b, &plan.Intersect{Left: left, Right: right, Except: true}, 2*rows)
		})
	}
}

func BenchmarkLimitBy(b *testing.B) {
	in := benchValues([]*types.Type{types.UInt64}, benchRows, 1<<40)
	sort := &plan.Sort{Unary: above(in), Top: plan.Top{Keys: []plan.SortKey{{Column: in.Output[0]}}}}
	runBench(b, &plan.LimitBy{Unary: above(sort), Keys: in.Output[1:], Count: 1}, benchRows)
}
