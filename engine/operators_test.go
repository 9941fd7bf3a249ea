package engine

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

// randomValues returns rows of the named types, followed by their numbers.
func randomValues(t *testing.T, r *rand.Rand, batches, rows, distinct int, names ...string) (*plan.Values, []row) {
	list := vectortest.Types(t, names...)
	values, next := valuesOf(append(slices.Clone(list), types.UInt64)), uint64(0)
	for range batches {
		batch := vectortest.Batch(r, list, rows/2+r.IntN(rows), distinct)
		numbers := make([]uint64, batch.Rows)
		for i := range numbers {
			numbers[i], next = next, next+1
		}
		batch.Columns = append(batch.Columns, vector.Of(numbers...))
		values.Batches = append(values.Batches, batch)
	}
	return values, rowsIn(values.Batches...)
}

func eachSeed(t *testing.T, test func(t *testing.T, r *rand.Rand, q *Query)) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			test(t, rand.New(rand.NewPCG(seed, 4)), newQuery(t.Context(), t, 1+int(seed%3), nil))
		})
	}
}

func TestFilterKeepsTrueRowsOfItsOutput(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, q *Query) {
		in, rows := randomValues(t, r, 9, 40, 2, "Nullable(UInt8)", "String")
		var want []row
		for _, r := range keep(rows, func(r row) bool { return r[0] == "\x00\x01" }) {
			want = append(want, r[1:])
		}
		sameRows(t, rowsOf(t, q, &plan.Filter{Unary: above(in), Condition: in.Output[0], Output: in.Output[1:]}), want)
	})
}

func TestLimits(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, q *Query) {
		in, rows := randomValues(t, r, 9, 20, 5, "UInt8")
		offset, count := r.IntN(len(rows)/2), 1+r.IntN(len(rows))
		end := min(offset+count, len(rows))
		sameRows(t, rowsOf(t, q, &plan.Limit{Unary: above(in), Offset: uint64(offset), Count: uint64(count)}), rows[offset:end])
		sameRows(t, rowsOf(t, q, &plan.Limit{Unary: above(in), Offset: uint64(offset), Count: plan.NoLimit}), rows[offset:])

		seen := map[string]int{}
		want := keep(rows, func(r row) bool { seen[r[0]]++; return seen[r[0]] > 2 && seen[r[0]] <= 5 })
		sameRows(t, rowsOf(t, q, &plan.LimitBy{Unary: above(in), Keys: in.Output[:1], Offset: 2, Count: 3}), want)

		slices.SortStableFunc(rows, func(a, b row) int { return slices.Compare(a[:1], b[:1]) })
		for end < len(rows) && rows[end][0] == rows[end-1][0] {
			end++
		}
		keys := []plan.SortKey{{Column: in.Output[0]}}
		batches, err := q.Collect(&plan.Sort{Unary: above(in), Top: plan.Top{Keys: keys}})
		if err != nil {
			t.Fatal(err)
		}
		in.Batches = nil
		for from := 0; from < len(rows); from += 7 {
			in.Batches = append(in.Batches, batches[0].Slice(nil, from, min(from+7, len(rows))))
		}
		sameRows(t, rowsOf(t, q, &plan.Limit{Unary: above(in), Offset: uint64(offset), Count: uint64(count), Ties: keys}), rows[offset:end])
	})
}

func TestLimitStopsOnlyItsOwnInput(t *testing.T) {
	endless := func(count uint64) plan.Node {
		return &plan.Limit{Unary: above(&plan.Distinct{Unary: above(numbersOf(math.MaxUint64))}), Count: count}
	}
	branch := func(count uint64) plan.Node {
		return &plan.Limit{Unary: above(numbersOf(math.MaxUint64)), Count: count}
	}
	union := &plan.Union{Branches: []plan.Node{endless(1), branch(2), branch(9), branch(9)}, Output: numbersOf(0).Columns()}
	got := rowsOf(t, newQuery(t.Context(), t, 2, nil), &plan.Limit{Unary: above(union), Count: 6})
	sameRows(t, got, rowsIn(vector.Batch{Columns: []vector.Vector{vector.Of[uint64](0, 0, 1, 0, 1, 2)}, Rows: 6}))
}

func TestLimitOverManyWorkers(t *testing.T) {
	limit := &plan.Limit{Unary: above(scattered(numbersOf(50_000))), Offset: 100, Count: 20_000}
	got := sorted(rowsOf(t, newQuery(t.Context(), t, 4, nil), limit))
	if distinct := len(slices.CompactFunc(got, slices.Equal)); len(got) != 20_000 || distinct != 20_000 {
		t.Fatalf("got %d rows, %d of them distinct, want 20000", len(got), distinct)
	}
}

func firstOfEach(rows []row) []row {
	seen := map[string]int{}
	return keep(rows, func(r row) bool { seen[r[0]]++; return seen[r[0]] == 1 })
}

func TestDistinctKeepsFirstRowsInOrder(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, q *Query) {
		in, rows := randomValues(t, r, 9, 100, 200, "Nullable(String)")
		sameRows(t, rowsOf(t, q, &plan.Distinct{Unary: above(in), Keys: in.Output[:1]}), firstOfEach(rows))
	})
	t.Run("short of memory", func(t *testing.T) {
		in, rows := randomValues(t, rand.New(rand.NewPCG(1, 5)), 60, 2000, 300_000, "String", "Nullable(Int8)")
		budget := memory.NewBudget(nil, "max_memory_usage", 16<<20)
		if err := budget.Reserve(8 << 20); err != nil {
			t.Fatal(err)
		}
		sameRows(t, rowsOf(t, newQuery(t.Context(), t, 1, budget), &plan.Distinct{Unary: above(in), Keys: in.Output[:1]}), firstOfEach(rows))
	})
}

func TestBestEffortDistinctLosesNoKey(t *testing.T) {
	in, rows := randomValues(t, rand.New(rand.NewPCG(3, 5)), 60, 2000, 300_000, "String")
	budget := memory.NewBudget(nil, "max_memory_usage", 16<<20)
	if err := budget.Reserve(8 << 20); err != nil {
		t.Fatal(err)
	}
	node := &plan.Distinct{Unary: above(in), Keys: in.Output[:1], BestEffort: true}
	got, want := rowsOf(t, newQuery(t.Context(), t, 1, budget), node), len(firstOfEach(rows))
	if keys := len(firstOfEach(got)); keys != want || len(got) == want {
		t.Fatalf("got %d keys in %d rows, want %d keys and some repeats", keys, len(got), want)
	}
}

func TestDistinctOverManyWorkers(t *testing.T) {
	for _, distinct := range []int{50, 1 << 20} {
		in, rows := randomValues(t, rand.New(rand.NewPCG(2, 5)), 50, 2500, distinct, "UInt32")
		node := &plan.Distinct{Unary: above(scattered(in)), Keys: in.Output[:1]}
		got := rowsOf(t, newQuery(t.Context(), t, 4, nil), node)
		if want := len(firstOfEach(rows)); len(got) != want || len(firstOfEach(got)) != want {
			t.Fatalf("got %d rows with %d keys, want %d", len(got), len(firstOfEach(got)), want)
		}
		keyOf := map[string]string{}
		for _, r := range rows {
			keyOf[r[1]] = r[0]
		}
		sameRows(t, keep(got, func(r row) bool { return keyOf[r[1]] != r[0] }), nil)
	}
}

func TestIntersectAndExcept(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, q *Query) {
		left, _ := randomValues(t, r, 4, 50, 9, "Nullable(Int16)", "String")
		right, _ := randomValues(t, r, 2, 20, 9, "Nullable(Int16)", "String")
		node := &plan.Intersect{Left: selectOf(left, left.Output[:2]...), Right: selectOf(right, right.Output[:2]...), Except: r.IntN(2) == 0}
		others := rowsOf(t, q, node.Right)
		sameRows(t, rowsOf(t, q, node), keep(rowsOf(t, q, node.Left), func(r row) bool {
			partner := slices.IndexFunc(others, func(other row) bool { return slices.Equal(r, other) })
			if partner >= 0 {
				others[partner] = nil
			}
			return (partner >= 0) != node.Except
		}))
	})
}

func TestExpandMasksKeys(t *testing.T) {
	in := valuesOf([]*types.Type{types.String}, vector.Batch{Columns: []vector.Vector{vector.OfStrings("a")}, Rows: 1})
	node := &plan.Expand{
		Unary: above(in), Keys: in.Output, Masked: []*expr.Column{expr.NewColumn("masked", types.String)},
		Sets: [][]int{{0}, {}}, SetNumber: expr.NewColumn("set", types.UInt64),
	}
	want := vector.Batch{Columns: []vector.Vector{vector.OfStrings("a", "a"), vector.OfStrings("a", ""), vector.Of[uint64](0, 1)}, Rows: 2}
	sameRows(t, rowsOf(t, newQuery(t.Context(), t, 1, nil), node), rowsIn(want))
}

func TestArrayJoin(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, q *Query) {
		in, _ := randomValues(t, r, 5, 30, 9, "Array(Nullable(String))", "String")
		element := expr.NewColumn("element", types.Nullable(types.String))
		node := &plan.ArrayJoin{
			Unary: above(in), Arrays: in.Output[:1], Elements: []*expr.Column{element}, Left: r.IntN(2) == 0,
			Output: []*expr.Column{element, in.Output[1], in.Output[2]},
		}
		var want []row
		for _, batch := range in.Batches {
			for i, r := range rowsIn(batch) {
				elements := vector.Unwrap(nil, batch.Columns[0].Slice(nil, i, i+1)).(*vector.Array).Elems
				if elements.Len() == 0 && node.Left {
					elements = vector.Default(element.Type())
				}
				for k := range elements.Len() {
					want = append(want, row{cell(elements.Slice(nil, k, k+1)), r[1], r[2]})
				}
			}
		}
		sameRows(t, rowsOf(t, q, node), want)
	})
}

func TestArrayJoinRefusesUnequalArrays(t *testing.T) {
	array := types.Array(types.UInt8)
	columns := []vector.Vector{vector.ArrayOf(vector.Of[uint8](1)), vector.ArrayOf(vector.Of[uint8](1, 2))}
	in := valuesOf([]*types.Type{array, array}, vector.Batch{Columns: columns, Rows: 1})
	node := &plan.ArrayJoin{Unary: above(in), Arrays: in.Output, Elements: valuesOf([]*types.Type{types.UInt8, types.UInt8}).Output}
	if _, err := newQuery(t.Context(), t, 1, nil).Collect(node); !errors.Is(err, errArraySizes) {
		t.Fatalf("got %v, want %v", err, errArraySizes)
	}
}

func TestAggregateAndItsTop(t *testing.T) {
	for seed, distinct := range []int{30, 40_000} {
		in, rows := randomValues(t, rand.New(rand.NewPCG(uint64(seed), 6)), 20, 2000, distinct, "Int32")
		counts := map[string]uint64{}
		for _, r := range rows {
			counts[r[0]]++
		}
		var want []row
		for key, count := range counts {
			want = append(want, row{key, cell(vector.Of(count))})
		}
		for _, threads := range []int{1, 4} {
			q, count := newQuery(t.Context(), t, threads, nil), callOf(t, "count")
			node := &plan.Aggregate{Unary: above(scattered(in)), Keys: in.Output[:1], Calls: []plan.AggregateCall{count}}
			sameRows(t, sorted(rowsOf(t, q, node)), sorted(want))

			total := &plan.Aggregate{Unary: above(node), Calls: []plan.AggregateCall{callOf(t, "count")}}
			sameRows(t, rowsOf(t, q, total), []row{{cell(vector.Of(uint64(len(want))))}})

			top := plan.Top{Keys: []plan.SortKey{{Column: count.Output, Descending: true}, {Column: in.Output[0]}}}
			all := rowsOf(t, q, &plan.Sort{Unary: above(node), Top: top})
			top.Limit = 25
			node.Top = top
			sameRows(t, rowsOf(t, q, &plan.Sort{Unary: above(node), Top: top}), all[:25])

			node.Top.Keys = nil
			some := rowsOf(t, q, node)
			if wrong := keep(some, func(r row) bool { return r[1] != cell(vector.Of(counts[r[0]])) }); len(some) < 25 || len(wrong) > 0 {
				t.Fatalf("got %d groups, of which these are wrong: %q", len(some), wrong)
			}
		}
	}
}

func TestAggregateOfNothing(t *testing.T) {
	q, none := newQuery(t.Context(), t, 2, nil), numbersOf(0)
	node := &plan.Aggregate{Unary: above(none), Calls: []plan.AggregateCall{callOf(t, "count")}}
	sameRows(t, rowsOf(t, q, node), []row{{cell(vector.Of[uint64](0))}})
	node.SkipEmpty = true
	sameRows(t, rowsOf(t, q, node), nil)
	node.SkipEmpty, node.Keys = false, none.Columns()
	sameRows(t, rowsOf(t, q, node), nil)
}

func TestRunsOfKeysAreCountedInFull(t *testing.T) {
	for seed, names := range [][]string{{"UInt64"}, {"Int128", "Nullable(String)"}} {
		r, list := rand.New(rand.NewPCG(uint64(seed), 9)), vectortest.Types(t, names...)
		in, counts := valuesOf(list), map[string]uint64{}
		for i := range 14 {
			batch := vector.Batch{Rows: 1700}
			for _, typ := range list {
				batch.Columns = append(batch.Columns, vectortest.Flat(r, typ, batch.Rows, 1<<30))
			}
			if i != 11 {
				batch = vectortest.InRuns(r, batch)
			}
			in.Batches = append(in.Batches, batch)
		}
		in.Batches = append(in.Batches, in.Batches[8:]...)
		for _, r := range rowsIn(in.Batches...) {
			counts[strings.Join(r, "")]++
		}
		// A tight budget fills the worker's table early.
		budget := memory.NewBudget(nil, "max_memory_usage", 16<<20)
		if err := budget.Reserve(8 << 20); err != nil {
			t.Fatal(err)
		}
		q, node := newQuery(t.Context(), t, 1, budget), &plan.Aggregate{Unary: above(in), Keys: in.Output}
		if got := len(rowsOf(t, q, node)); got != len(counts) {
			t.Errorf("got %d keys, want %d", got, len(counts))
		}
		node.Calls = []plan.AggregateCall{callOf(t, "count")}
		got := rowsOf(t, q, node)
		wrong := keep(got, func(r row) bool { return r[len(list)] != cell(vector.Of(counts[strings.Join(r[:len(list)], "")])) })
		if len(got) != len(counts) || len(wrong) > 0 {
			t.Errorf("got %d groups, %d of them wrong, want %d", len(got), len(wrong), len(counts))
		}
	}
}
