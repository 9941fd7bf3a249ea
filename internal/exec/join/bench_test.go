package join

import (
	"fmt"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A workload joins two sides of a key and some payload, all UInt64. Each probe row has one match.
type workload struct {
	lefts, rights int // rights is a power of two
	payload       int // columns of the build side
	key           func(i uint64) uint64
}

func (l workload) source(rows, payload int, scatter uint64) source {
	return source{rows / vector.BatchRows, func(a *vector.Arena, i int) vector.Batch {
		keys, batch := vector.Alloc[uint64](a, vector.BatchRows), vector.Batch{Rows: vector.BatchRows}
		for k := range keys {
			keys[k] = l.key(uint64(i*vector.BatchRows+k) * scatter & uint64(l.rights-1))
		}
		for range 1 + payload {
			batch.Columns = append(batch.Columns, vector.Of(keys...))
		}
		return batch
	}}
}

func (l workload) run(b *testing.B, k kind, threads int, limit int64) {
	side := func(payload int) *plan.Values {
		values := new(plan.Values)
		for range 1 + payload {
			values.Output = append(values.Output, expr.NewColumn("", types.UInt64))
		}
		return values
	}
	left, right := side(1), side(l.payload)
	node := &plan.Join{
		Left: left, Right: right, Kind: k.JoinKind, Strictness: k.Strictness,
		Keys: []plan.JoinKey{{Left: left.Output[0], Right: right.Output[0]}}, Output: append(left.Output[1:], right.Output[1:]...),
	}
	server := memory.NewServerBudget(0, 0)
	defer server.Close()
	s := setup{threads: threads, options: Options{TempDir: spill.Dir{Path: b.TempDir()}}}
	for b.Loop() {
		s.budget = memory.NewBudget(server, "max_memory_usage", limit)
		s.run(b, node, l.source(l.lefts, 1, 2654435761), l.source(l.rights, l.payload, 40503), func(*workers.Worker, vector.Batch) error { return nil })
		s.budget.Close()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*(l.lefts+l.rights)), "ns/row")
	b.ReportMetric(float64(s.budget.Peak())/(1<<20), "peak-MiB")
}

var innerAll = kind{parse.InnerJoin, parse.AllMatches}

func BenchmarkKeys(b *testing.B) {
	for _, keys := range []struct {
		name string
		key  func(uint64) uint64
	}{{"dense", func(i uint64) uint64 { return i }}, {"gaps", func(i uint64) uint64 { return 40 * i }}, {"sparse", scramble}} {
		for _, rights := range []int{1 << 13, 1 << 17, 1 << 21} {
			b.Run(fmt.Sprint(keys.name, "/", rights), func(b *testing.B) { workload{1 << 23, rights, 1, keys.key}.run(b, innerAll, 1, 0) })
		}
	}
}

func BenchmarkThreads(b *testing.B) {
	for threads := 1; threads <= 2; threads++ {
		b.Run(fmt.Sprint(threads), func(b *testing.B) { workload{1 << 24, 1 << 22, 1, scramble}.run(b, innerAll, threads, 0) })
	}
}

// BenchmarkSpill has a build side of 256 MiB, with no limit and with one of 64 MiB.
func BenchmarkSpill(b *testing.B) {
	for _, c := range []struct {
		name string
		kind kind
		key  func(uint64) uint64
	}{
		{"inner", innerAll, scramble},
		{"dense", innerAll, func(i uint64) uint64 { return i }},
		{"full", kind{parse.FullJoin, parse.AllMatches}, scramble},
		{"right semi", kind{parse.RightJoin, parse.SemiMatch}, scramble},
		{"skewed left any", kind{parse.LeftJoin, parse.AnyMatch}, func(i uint64) uint64 { return scramble(i * (i & 1)) }},
	} {
		for _, limit := range []int64{0, 64 << 20} {
			b.Run(fmt.Sprint(c.name, "/", limit>>20), func(b *testing.B) { workload{1 << 24, 1 << 23, 3, c.key}.run(b, c.kind, 2, limit) })
		}
	}
}
