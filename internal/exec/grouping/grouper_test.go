package grouping

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

// trace is an aggregate of row numbers that notices a row that is lost, doubled or out of order.
type trace struct{ groups []traced }

type traced struct {
	count, sum, last uint64
	disordered       bool
}

func (g *traced) add(row uint64) {
	*g = traced{g.count + 1, g.sum + row, row, g.disordered || g.count > 0 && row <= g.last}
}

func (s *trace) Bytes() int { return 32 * cap(s.groups) }

func (s *trace) Resize(n int) {
	s.groups = append(s.groups[:min(n, len(s.groups))], make([]traced, max(n-len(s.groups), 0))...)
}

func (s *trace) Add(in *aggregate.Input) error {
	for i, row := range vector.Values[uint64](in.Arena, in.Args[0]) {
		if in.Groups == nil {
			s.groups[0].add(row)
		} else {
			s.groups[in.Groups[i]].add(row)
		}
	}
	return nil
}

func (s *trace) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		g, more := &s.groups[group], other.(*trace).groups[from[i]]
		*g = traced{g.count + more.count, g.sum + more.sum, more.last, g.disordered || more.disordered || g.count > 0}
	}
	return nil
}

func (s *trace) Results(*vector.Arena, []uint32) (vector.Vector, error) { panic("read the groups") }

type trial struct {
	keys, extra    []string // extra arguments, whose first values are checked
	rows, distinct int
	limit          int64
	spills         bool
}

func (c trial) run(t *testing.T, threads int, dir string) error {
	r := rand.New(rand.NewPCG(uint64(c.rows), uint64(threads)))
	keyTypes, extraTypes := vectortest.Types(t, c.keys...), vectortest.Types(t, c.extra...)
	var keys, args []vector.Batch
	want, firsts := map[string]traced{}, map[string]string{}
	for row := 0; row < c.rows; {
		n := 1 + r.IntN(3000)
		batch, extra := vectortest.Batch(r, keyTypes, n, c.distinct), vectortest.Batch(r, extraTypes, n, 50)
		numbers := make([]uint64, n)
		for i := range numbers {
			key := vectortest.Row(batch.Columns, i)
			g := want[key]
			if g.count == 0 && len(c.extra) > 0 {
				firsts[key] = vectortest.Row(extra.Columns, i)
			}
			g.add(uint64(row))
			numbers[i], want[key], row = uint64(row), g, row+1
		}
		extra.Columns = append(extra.Columns, vector.Of(numbers...))
		keys, args = append(keys, batch), append(args, extra)
	}
	calls := []Call{{func(*memory.Account) aggregate.States { return new(trace) }, []int{len(c.extra)}}}
	if len(c.extra) > 0 {
		calls = append(calls, Call{FirstRows(extraTypes), []int{0, 1}[:len(c.extra)]})
	}

	budget := memory.NewBudget(nil, "max_memory_usage", c.limit*int64(threads))
	team := workers.NewPool(8).NewTeam(t.Context(), threads, budget)
	g := New(team, keyTypes, append(extraTypes, types.UInt64), calls, spill.Dir{Path: dir})
	defer func() {
		g.Close()
		team.Close()
		if c.limit > 0 && budget.Room() != c.limit*int64(threads) {
			t.Errorf("only %d bytes are free after Close", budget.Room())
		}
	}()
	if c.spills { // as if another operator held half
		held := c.limit * int64(threads) / 2
		if err := budget.Reserve(held); err != nil {
			return err
		}
		defer budget.Release(held)
	}
	err := team.Each(threads, len(keys), func(w *workers.Worker, i int) error { return g.Add(w, keys[i].Columns, args[i]) })
	if err != nil {
		return err
	}
	if threads == 1 && g.file.Used() != c.spills {
		t.Errorf("spilled: %t", g.file.Used())
	}
	var mu sync.Mutex
	missing := maps.Clone(want)
	err = g.Finish(func(w *workers.Worker, groups *Groups) error {
		if groups.Len() == 0 {
			return nil
		}
		all := vector.Sequence(w.Arena, groups.Len())
		columns := groups.Keys(w.Arena, all, nil)
		var extra vector.Vector
		if len(c.extra) > 0 {
			extra, _ = groups.Results(w.Arena, 1, all)
		}
		mu.Lock()
		defer mu.Unlock()
		for i, got := range groups.states[0].(*trace).groups {
			key := vectortest.Row(columns, i)
			if want := missing[key]; got.count != want.count || got.sum != want.sum || threads == 1 && got != want {
				return fmt.Errorf("group %q is %+v, want %+v", key, got, want)
			}
			if extra != nil && threads == 1 && vectortest.Row([]vector.Vector{extra}, i) != firsts[key] {
				return fmt.Errorf("group %q lacks its first row", key)
			}
			delete(missing, key)
		}
		return nil
	})
	if err == nil && len(missing) > 0 {
		t.Errorf("%d of %d groups are missing", len(missing), len(want))
	}
	return err
}

func TestGroupsAgreeWithAMap(t *testing.T) {
	for _, c := range []trial{
		{rows: 9000},
		{keys: []string{"UInt8", "Nullable(String)"}, extra: []string{"String"}, rows: 9000, distinct: 9},
		{keys: []string{"Int32"}, rows: 50_000, distinct: 15_000},
		{keys: []string{"Int64"}, extra: []string{"UInt8", "Nullable(UUID)"}, rows: 60_000, distinct: 1 << 40},
		{keys: []string{"UInt64", "UInt16"}, rows: 200_000, distinct: 1 << 30, limit: 24 << 20, spills: true},
		{keys: []string{"String"}, extra: []string{"Array(String)"}, rows: 40_000, distinct: 1 << 20, limit: 16 << 20, spills: true},
		{keys: []string{"Array(UInt32)", "String"}, rows: 30_000, distinct: 1 << 20, limit: 16 << 20, spills: true},
	} {
		for _, threads := range []int{1, 4} {
			t.Run(fmt.Sprint(c.keys, c.extra, threads), func(t *testing.T) {
				dir := t.TempDir()
				if err := c.run(t, threads, dir); err != nil {
					t.Fatal(err)
				}
				if left, _ := os.ReadDir(dir); len(left) > 0 {
					t.Errorf("%s is left behind", left[0].Name())
				}
			})
		}
	}
}

func TestUnusableTemporaryDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "absent")
	err := trial{keys: []string{"UInt64"}, rows: 60_000, distinct: 1 << 30, limit: 16 << 20, spills: true}.run(t, 1, dir)
	if err == nil || !strings.Contains(err.Error(), "temporary directory "+dir) {
		t.Fatalf("got %v, want an error that names the directory", err)
	}
}

// Keys that come again and again, but only after the worker's own table is full, are aggregated in rounds.
func TestRoundsBoundTheBuffer(t *testing.T) {
	const batches, rows, unique, repeated = 600, 8192, 3 * 8192, 2 * 8192
	budget := memory.NewBudget(nil, "max_memory_usage", 0)
	team := workers.NewPool(0).NewTeam(t.Context(), 1, budget)
	defer team.Close()
	g := New(team, []*types.Type{types.UInt64}, []*types.Type{types.UInt64},
		[]Call{{func(*memory.Account) aggregate.States { return new(trace) }, []int{0}}}, spill.Dir{Path: t.TempDir()})
	defer g.Close()
	keys, numbers, want := make([]uint64, rows), make([]uint64, rows), make([]traced, unique+repeated)
	for batch := range batches {
		for i := range keys {
			row := uint64(batch*rows + i)
			key := row
			if row >= unique && batch != batches/2 {
				key = unique + row%repeated
			} else if row >= unique {
				key = uint64(i)
			}
			keys[i], numbers[i] = key<<20, row
			want[key].add(row)
		}
		args := vector.Batch{Columns: []vector.Vector{vector.Of(numbers...)}, Rows: rows}
		if err := g.Add(team.Leader(), []vector.Vector{vector.Of(keys...)}, args); err != nil {
			t.Fatal(err)
		}
	}
	seen := 0
	err := g.Finish(func(_ *workers.Worker, groups *Groups) error {
		for i, key := range vector.Values[uint64](nil, groups.table.Keys(nil)[0]) {
			if got := groups.states[0].(*trace).groups[i]; got != want[key>>20] {
				return fmt.Errorf("group %d is %+v, want %+v", key>>20, got, want[key>>20])
			}
			seen++
		}
		return nil
	})
	if err != nil || seen != len(want) {
		t.Fatalf("got %d groups and %v, want %d", seen, err, len(want))
	}
	if buffered := int64(16 * batches * rows); budget.Peak() > buffered/2 {
		t.Errorf("the peak was %d bytes, for %d bytes of rows", budget.Peak(), buffered)
	}
}
