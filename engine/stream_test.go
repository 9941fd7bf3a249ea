package engine

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func sumOf(a *vector.Arena, batch vector.Batch) (sum uint64, _ error) {
	for _, value := range vector.Values[uint64](a, batch.Columns[0]) {
		sum += value
	}
	return sum, nil
}

func drain(results *Results[uint64]) (total uint64, _ error) {
	defer results.Close()
	for {
		sum, err := results.Next()
		if errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return total, err
		}
		total += sum
	}
}

func TestStreamsDeliverEveryRow(t *testing.T) {
	for _, count := range []uint64{0, 10, 100_000} {
		got, err := drain(Stream(newQuery(t.Context(), t, 4, nil), scattered(numbersOf(count)), sumOf))
		if want := count * (count - 1) / 2; got != want || err != nil {
			t.Errorf("got %d, %v, want %d", got, err, want)
		}
	}
}

// The unread streams together want more helpers than the engine has.
func TestUnreadStreamsStarveNoQuery(t *testing.T) {
	e := New()
	defer e.Close()
	start := func() *Results[uint64] {
		return Stream(e.NewQuery(t.Context(), newEnv(64), nil, spill.Dir{}), scattered(numbersOf(30_000)), sumOf)
	}
	for range 4 {
		unread := start()
		defer unread.Close()
		if _, err := unread.Next(); err != nil {
			t.Fatal(err)
		}
	}
	var readers sync.WaitGroup
	for range 20 {
		readers.Go(func() {
			if got, err := drain(start()); got != 30_000*29_999/2 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	readers.Wait()
}

// endless returns plans that give no row and never end.
func endless(t *testing.T) []plan.Node {
	numbers := numbersOf(math.MaxUint64)
	return []plan.Node{
		plan.NewFilter(&plan.Numbers{Column: numbers.Column, Count: math.MaxUint64}, numbers.Column), // all are 0
		&plan.Aggregate{Unary: above(numbers), Calls: []plan.AggregateCall{callOf(t, "count")}},
		scattered(numbers),
		&plan.Sort{Unary: above(numbers), Top: plan.Top{Keys: []plan.SortKey{{Column: numbers.Column}}}},
	}
}

func TestEveryWayToStopAQuery(t *testing.T) {
	const soon = 3 * time.Millisecond
	for _, node := range endless(t) {
		ctx, cancel := context.WithTimeout(t.Context(), soon)
		if _, err := drain(Stream(newQuery(ctx, t, 2, nil), node, sumOf)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%T with a deadline gave %v", node, err)
		}
		cancel()

		e, env := New(), newEnv(2)
		env.Settings.MaxExecutionTime = soon
		if _, err := drain(Stream(e.NewQuery(t.Context(), env, nil, spill.Dir{}), node, sumOf)); !errors.Is(err, errs.ErrLimit) {
			t.Errorf("%T with max_execution_time gave %v", node, err)
		}

		// A short result is computed by Stream itself, so only its context can stop it.
		if aggregate, ok := node.(*plan.Aggregate); !ok || len(aggregate.Keys) > 0 {
			const limit = 1 << 40
			budget := memory.NewBudget(nil, "max_memory_usage", limit)
			results := Stream(e.NewQuery(t.Context(), newEnv(2), budget, spill.Dir{}), node, sumOf)
			time.Sleep(soon)
			if results.Close(); budget.Room() != limit {
				t.Errorf("%T holds %d bytes after Close", node, limit-budget.Room())
			}
		}

		time.AfterFunc(soon, e.Close)
		if _, err := drain(Stream(e.NewQuery(t.Context(), newEnv(2), nil, spill.Dir{}), node, sumOf)); !errors.Is(err, errClosed) {
			t.Errorf("%T in a closed engine gave %v", node, err)
		}
	}
}

func TestAPanicInAWorkerIsAnError(t *testing.T) {
	prepare := func(*vector.Arena, vector.Batch) (uint64, error) { panic("broken") }
	_, err := drain(Stream(newQuery(t.Context(), t, 4, nil), scattered(numbersOf(50_000)), prepare))
	if err == nil || !strings.Contains(err.Error(), "internal error: broken") {
		t.Fatalf("got %v", err)
	}
}
