package engine

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func newEnv(threads int) *function.Env {
	s := settings.Defaults()
	s.MaxThreads = threads
	return &function.Env{Settings: &s}
}

func newQuery(ctx context.Context, tb testing.TB, threads int, budget *memory.Budget) *Query {
	e := New()
	tb.Cleanup(e.Close)
	return e.NewQuery(ctx, newEnv(threads), budget, spill.Dir{Path: tb.TempDir()})
}

func valuesOf(list []*types.Type, batches ...vector.Batch) *plan.Values {
	values := &plan.Values{Batches: batches}
	for _, t := range list {
		values.Output = append(values.Output, expr.NewColumn(t.String(), t))
	}
	return values
}

func numbersOf(count uint64) *plan.Numbers {
	return &plan.Numbers{Column: expr.NewColumn("number", types.UInt64), Count: count, Step: 1}
}

func above(input plan.Node) plan.Unary { return plan.Unary{Input: input} }

func selectOf(input plan.Node, columns ...*expr.Column) plan.Node {
	return &plan.Project{Unary: above(input), Output: columns, Exprs: expr.List(columns)}
}

func callOf(tb testing.TB, name string, args ...*expr.Column) plan.AggregateCall {
	f, err := registry.Resolve(newEnv(1), name, nil, typesOf(args))
	if err != nil {
		tb.Fatal(err)
	}
	return plan.AggregateCall{Func: f, Args: args, Output: expr.NewColumn(name, f.Type)}
}

// scattered gives the rows of input, which must be distinct, from several workers if they are many.
func scattered(input plan.Node) plan.Node {
	return &plan.Aggregate{Unary: above(input), Keys: input.Columns()}
}

// A row is a value for each column, in a form that can be compared.
type row []string

func rowsIn(batches ...vector.Batch) (rows []row) {
	for _, batch := range batches {
		for i := range batch.Rows {
			values := make(row, len(batch.Columns))
			for k := range values {
				values[k] = vectortest.Row(batch.Columns[k:k+1], i)
			}
			rows = append(rows, values)
		}
	}
	return rows
}

func cell(v vector.Vector) string { return vectortest.Row([]vector.Vector{v}, 0) }

func rowsOf(t *testing.T, q *Query, node plan.Node) (rows []row) {
	t.Helper()
	var mu sync.Mutex
	err := q.Run(node, func(_ *Worker, batch vector.Batch) error {
		if batch.Rows == 0 {
			t.Error("a batch is empty")
		}
		more := rowsIn(batch)
		mu.Lock()
		defer mu.Unlock()
		rows = append(rows, more...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func sameRows(t *testing.T, got, want []row) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !slices.Equal(got[i], want[i]) {
			t.Fatalf("row %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

func sorted(rows []row) []row { return slices.SortedFunc(slices.Values(rows), slices.Compare) }

func keep(rows []row, wanted func(row) bool) (kept []row) {
	for _, r := range rows {
		if wanted(r) {
			kept = append(kept, r)
		}
	}
	return kept
}
