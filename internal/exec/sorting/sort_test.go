package sorting

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

var shapes = [][]string{
	{"UInt8"}, {"Int8", "UInt16"}, {"Int16", "Int32"}, {"UInt32"}, {"UInt64"}, {"Int64"}, {"Float32", "Float64"}, {"Float64"},
	{"Nullable(Float64)", "String"}, {"Int128"}, {"UInt256", "UInt8"}, {"Nullable(Int256)"}, {"String"}, {"String", "Int32"},
	{"Nullable(String)", "Nullable(UInt8)"}, {"UInt8", "Array(Nullable(Int32))"}, {"Tuple(String, Float32)"}, {"Dynamic"},
}

// input is random batches whose last column numbers the rows, and all of them in the right order.
type input struct {
	columns []*types.Type
	order   Order
	batches []vector.Batch
	rows    *vector.Tuple
	want    []uint32
}

func newInput(t *testing.T, r *rand.Rand, shape []string, batches, rows int) input {
	keys := vectortest.Types(t, shape...)
	in := input{columns: append(slices.Clone(keys), types.UInt32)}
	for i := range keys {
		in.order = append(in.order, Key{i, r.IntN(2) == 0, vector.NullOrder(2*r.IntN(2) - 1)})
	}
	in.rows = newRows(nil, in.columns)
	distinct := []int{6, 300, 1 << 30}[r.IntN(3)]
	for range batches {
		batch := vectortest.Batch(r, keys, 1+r.IntN(rows), distinct)
		numbers := vector.Sequence(nil, in.rows.Rows+batch.Rows)[in.rows.Rows:]
		batch.Columns = append(batch.Columns, vector.Of(numbers...))
		in.batches = append(in.batches, batch)
		in.rows.Append(asTuple(batch))
	}
	in.want = vector.Sequence(nil, in.rows.Rows)
	slices.SortFunc(in.want, func(i, j uint32) int {
		if order := in.order.Compare(in.rows.Fields, int(i), in.rows.Fields, int(j)); order != 0 {
			return order
		}
		return int(i) - int(j)
	})
	return in
}

type sorter interface {
	Add(*workers.Worker, vector.Batch) error
	Finish(func(*workers.Worker, vector.Batch) error) error
	Close()
}

func (in input) check(t *testing.T, team *workers.Team, s sorter, limit int) {
	t.Helper()
	defer team.Close()
	defer s.Close()
	if err := team.Each(team.Size(), len(in.batches), func(w *workers.Worker, i int) error { return s.Add(w, in.batches[i]) }); err != nil {
		t.Fatal(err)
	}
	want, given := in.want[:min(limit, len(in.want))], make([]bool, len(in.want))
	err := s.Finish(func(w *workers.Worker, batch vector.Batch) error {
		for i, row := range vector.Values[uint32](nil, batch.Columns[len(in.order)]) {
			switch {
			case w.Index != 0 || len(want) == 0 || given[row]:
				return fmt.Errorf("row %d is unwanted, from worker %d", row, w.Index)
			case vectortest.Row(batch.Columns, i) != vectortest.Row(in.rows.Fields, int(row)):
				return fmt.Errorf("row %d has changed", row)
			case team.Size() == 1 && row != want[0], in.order.Compare(batch.Columns, i, in.rows.Fields, int(want[0])) != 0:
				return fmt.Errorf("got row %d, want row %d", row, want[0])
			}
			given[row], want = true, want[1:]
		}
		return nil
	})
	if err != nil || len(want) > 0 {
		t.Fatalf("%+v with limit %d and %d workers: %d rows are missing: %v", in.order, limit, team.Size(), len(want), err)
	}
}

func TestSortsAgreeWithComparing(t *testing.T) {
	pool := workers.NewPool(8)
	for seed, shape := range shapes {
		t.Run(strings.Join(shape, ","), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 2))
			for range 6 {
				in := newInput(t, r, shape, 12, 300)
				for _, threads := range []int{1, 3} {
					team, limit := pool.NewTeam(t.Context(), threads, nil), 1+r.IntN(1<<r.IntN(12))
					in.check(t, team, NewTop(team, in.columns, NewThreshold(in.order), limit), limit)
					limit = []int{limit, math.MaxInt}[r.IntN(2)]
					in.check(t, team, NewSorter(team, in.columns, in.order, limit, spill.Dir{}), limit)
				}
			}
		})
	}
}

func TestSpilledRunsMerge(t *testing.T) {
	pool := workers.NewPool(8)
	for seed, shape := range [][]string{{"Int64"}, {"Nullable(String)", "UInt8"}, {"UInt16", "Array(String)"}, {"Int32", "Dynamic"}} {
		in := newInput(t, rand.New(rand.NewPCG(uint64(seed), 3)), shape, 100, 1200)
		for _, threads := range []int{1, 3} {
			const limit = 16 << 20
			budget := memory.NewBudget(nil, "max_memory_usage", limit)
			if err := budget.Reserve(limit / 2); err != nil {
				t.Fatal(err)
			}
			team := pool.NewTeam(t.Context(), threads, budget)
			s := NewSorter(team, in.columns, in.order, math.MaxInt, spill.Dir{Path: t.TempDir()})
			in.check(t, team, s, math.MaxInt)
			if threads == 1 && !s.file.Used() || budget.Room() != limit/2 {
				t.Errorf("%s: spilled: %t, and %d bytes are free", shape, s.file.Used(), budget.Room())
			}
		}
	}
}

func TestLongCommonPrefixes(t *testing.T) {
	prefix := strings.Repeat("x", 10*mostDigits*stringDigit)
	batch := vector.Batch{Columns: []vector.Vector{vector.OfStrings(prefix+"b", prefix, prefix+"a", prefix+"\x00", prefix)}, Rows: 5}
	got, err := Order{{}}.Permutation(workers.NewPool(0).NewTeam(t.Context(), 1, nil).Leader(), batch, 5)
	if want := []uint32{1, 4, 3, 2, 0}; err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
}
