package engine

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/window"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
	"github.com/mergetree/mergetree/parse"
)

// A setup is how a plan is run.
type setup struct {
	threads int
	room    int64 // bytes, or 0 for no limit
}

// digests returns a hash of each row of a plan, and its error.
func (s setup) digests(t *testing.T, node plan.Node, tempDir string) (hashes []uint64, err error) {
	budget := memory.NewBudget(nil, "max_memory_usage", s.room)
	defer budget.Close()
	q := newQuery(t.Context(), t, s.threads, budget)
	q.tempDir = spill.Dir{Path: tempDir}
	x, err := q.begin()
	if err != nil {
		return nil, err
	}
	defer x.close()
	x.team = q.engine.pool.NewTeam(t.Context(), s.threads, budget) // more workers than so little memory would get
	var mu sync.Mutex
	var key []byte
	err = x.execute(node, demand{}, func(_ *Worker, batch vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range batch.Rows {
			key = vector.AppendKey(key[:0], &vector.Tuple{Fields: batch.Columns, Rows: batch.Rows}, i)
			hashes = append(hashes, xxhash.Sum64(key))
		}
		return nil
	})
	return hashes, err
}

func (s setup) mustDigest(t *testing.T, node plan.Node) []uint64 {
	t.Helper()
	hashes, err := s.digests(t, node, t.TempDir())
	if err != nil {
		t.Fatalf("%+v: %v", s, err)
	}
	return hashes
}

// agree checks that a plan gives the rows of one worker without a limit, in any order, and spills where it has a limit.
func agree(t *testing.T, node plan.Node, setups ...setup) {
	t.Helper()
	want := slices.Sorted(slices.Values(setup{threads: 1}.mustDigest(t, node)))
	for _, s := range setups {
		if got := slices.Sorted(slices.Values(s.mustDigest(t, node))); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%+v: got other rows, %d for %d", s, len(got), len(want))
		}
		if s.room == 0 {
			continue
		}
		if _, err := s.digests(t, node, filepath.Join(t.TempDir(), "missing")); err == nil || !strings.Contains(err.Error(), "temporary directory") {
			t.Errorf("%+v: got %v without a place to spill to", s, err)
		}
	}
}

// randomRows returns rows whose columns have the given types and numbers of values, and then the rows' numbers.
func randomRows(t *testing.T, seed uint64, rows int, distinct []int, names ...string) *plan.Values {
	r, list := rand.New(rand.NewPCG(seed, 7)), vectortest.Types(t, names...)
	values := valuesOf(append(slices.Clone(list), types.UInt64))
	for next := 0; next < rows; {
		batch := vector.Batch{Rows: min(1000+r.IntN(3000), rows-next)}
		for i, typ := range list {
			batch.Columns = append(batch.Columns, vectortest.Flat(r, typ, batch.Rows, distinct[i]))
		}
		numbers := make([]uint64, batch.Rows)
		for i := range numbers {
			numbers[i], next = uint64(next), next+1
		}
		batch.Columns = append(batch.Columns, vector.Of(numbers...))
		values.Batches = append(values.Batches, batch)
	}
	return values
}

func windowCallOf(t *testing.T, name string, frame *window.Frame, args ...*expr.Column) plan.WindowCall {
	call := window.Call{Name: name, Frame: frame, OrderBy: []*types.Type{types.Int32}}
	for _, arg := range args {
		call.Args = append(call.Args, function.Arg{Type: arg.Type()})
	}
	f, err := window.Resolve(newEnv(1), call)
	if err != nil {
		t.Fatal(err)
	}
	return plan.WindowCall{Func: f, Args: args, Output: expr.NewColumn(name, f.Type)}
}

// windowsOver returns two windows that share a sort. The first column partitions both, and the second orders one.
func windowsOver(t *testing.T, in plan.Node) (lower, upper *plan.Window) {
	c := in.Columns()
	key, order, value, number := c[0], c[1], c[2], c[3]
	reach := function.Arg{Type: types.UInt8, Const: vector.Of[uint8](70)}
	around := func(unit parse.FrameUnit) *window.Frame {
		return &window.Frame{Unit: unit, Start: window.Bound{Kind: parse.Preceding, Offset: reach}, End: window.Bound{Kind: parse.Following, Offset: reach}}
	}
	lower = &plan.Window{PartitionBy: c[:1], OrderBy: []plan.SortKey{{Column: order}}, Calls: []plan.WindowCall{
		windowCallOf(t, "row_number", nil), windowCallOf(t, "dense_rank", nil), windowCallOf(t, "cume_dist", nil),
		windowCallOf(t, "lag", nil, value), windowCallOf(t, "sum", nil, number), windowCallOf(t, "max", nil, key),
		windowCallOf(t, "sum", around(parse.RowsFrame), number), windowCallOf(t, "count", around(parse.RangeFrame)),
	}}
	lower.Input = &plan.Sort{Unary: above(in), Top: plan.Top{Keys: append(lower.Order(), plan.SortKey{Column: number})}}
	return lower, &plan.Window{Unary: above(lower), PartitionBy: c[:2], Calls: []plan.WindowCall{windowCallOf(t, "min", nil, number)}}
}

func TestWindowsInParallelAndSpilled(t *testing.T) {
	for seed, c := range []struct {
		name, key  string
		partitions int
	}{{"many", "Nullable(String)", 20_000}, {"few", "UInt8", 3}, {"one", "String", 1}, {"floats", "Float64", 500}} {
		t.Run(c.name, func(t *testing.T) {
			in := randomRows(t, uint64(seed), 120_000, []int{c.partitions, 3000, 100}, c.key, "Int32", "Array(Nullable(String))")
			_, node := windowsOver(t, in)
			setups := []setup{{threads: 3}}
			if spill.Mappable(typesOf(in.Output)) {
				setups = append(setups, setup{1 + seed%2, 16 << 20}, setup{2 - seed%2, 16 << 20})
			}
			agree(t, node, setups...)
		})
	}
}

func TestSmallWindowsKeepTheirOrder(t *testing.T) {
	_, node := windowsOver(t, randomRows(t, 1, 9000, []int{50, 9, 9}, "String", "Int32", "UInt8"))
	if !slices.Equal(setup{threads: 3}.mustDigest(t, node), setup{threads: 1}.mustDigest(t, node)) {
		t.Error("the rows differ, or their order")
	}
}

func TestWindowAboveAFilterGetsItsOrder(t *testing.T) {
	in := randomRows(t, 2, 150_000, []int{40, 5, 2}, "UInt16", "Int32", "UInt8")
	lower, upper := windowsOver(t, in)
	upper.Input = &plan.Filter{Unary: above(lower), Condition: in.Output[2], Output: lower.Columns()}
	agree(t, upper, setup{threads: 3})
}

func TestIntersectInParallelAndSpilled(t *testing.T) {
	side := func(seed uint64) plan.Node {
		in := randomRows(t, seed, 200_000, []int{1000, 200}, "Nullable(Int64)", "String")
		return selectOf(scattered(in), in.Output[:2]...)
	}
	left, right := side(1), side(2)
	for _, except := range []bool{false, true} {
		agree(t, &plan.Intersect{Left: left, Right: right, Except: except}, setup{threads: 3}, setup{1, 16 << 20}, setup{2, 24 << 20})
	}
}

func TestLimitByDropsRowsBeforeItsSort(t *testing.T) {
	for seed, c := range []struct {
		order          string
		keys, distinct int
	}{{"Int64", 30, 1 << 20}, {"Nullable(String)", 700, 40}, {"Float64", 5, 9}, {"Array(UInt8)", 20, 50}, {"UInt32", 1 << 30, 1000}} {
		in := randomRows(t, uint64(seed), 40_000+c.keys>>12, []int{c.keys, c.distinct}, "UInt32", c.order)
		sort := &plan.Sort{Unary: above(in), Top: plan.Top{Keys: []plan.SortKey{{Column: in.Output[1], Descending: seed%2 == 0}}}}
		node := &plan.LimitBy{Unary: above(selectOf(sort, in.Output...)), Keys: in.Output[:1], Offset: uint64(seed % 2), Count: 3}
		want := setup{threads: 1}.mustDigest(t, node)
		node.Input = sort
		if got := (setup{threads: 1}).mustDigest(t, node); !slices.Equal(got, want) {
			t.Errorf("by %s: got other rows, %d for %d", c.order, len(got), len(want))
		}
		sort.Input, sort.Keys = scattered(selectOf(in, in.Output[0], in.Output[2])), []plan.SortKey{{Column: in.Output[2]}}
		agree(t, node, setup{threads: 3})
		node.Input = sort.Input
		agree(t, selectOf(node, in.Output[0]), setup{threads: 3})
	}
}
