package hashtable

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

var shapes = [][]string{
	{}, {"UInt8"}, {"Int16"}, {"UInt32"}, {"Int64"}, {"UInt64"}, {"Float64"}, {"UUID"}, {"Int256"}, {"Nullable(UInt64)"},
	{"UInt8", "UInt16"}, {"UInt8", "Nullable(Int32)", "UInt16"}, {"UInt32", "UInt64"}, {"Nullable(Int128)", "Date", "Int256"},
	{"String"}, {"FixedString(3)"}, {"LowCardinality(Nullable(String))"}, {"String", "String"}, {"UInt8", "String"},
	{"Nullable(String)", "UInt64", "String", "Nullable(UInt8)"},
	{"Array(Nullable(String))"}, {"Tuple(UInt8, String)", "Int32"}, {"Map(String, UInt8)"}, {"Dynamic"}, {"Variant(String, UInt8)"},
}

func TestTableAgreesWithAMap(t *testing.T) {
	for seed, shape := range shapes {
		t.Run(strings.Join(shape, ","), func(t *testing.T) {
			r, list, a := rand.New(rand.NewPCG(uint64(seed), 1)), vectortest.Types(t, shape...), vector.NewArena(nil)
			account := &memory.Account{Budget: memory.NewBudget(nil, "", 0)}
			defer account.Close()
			table := NewLayout(list).NewTableIn(account)
			for _, distinct := range []int{3, 100_000, 40, 2000} {
				table.Reset()
				model := map[string]uint32{}
				var batch vector.Batch
				for range 16 {
					if batch.Rows > 0 && r.IntN(3) == 0 { // the same dictionaries again
						batch = batch.Slice(nil, r.IntN(batch.Rows), batch.Rows)
					} else if batch = vectortest.Batch(r, list, r.IntN(600), distinct); r.IntN(3) == 0 {
						batch = vectortest.InRuns(r, batch)
					}
					found, numbers := make([]uint32, batch.Rows), make([]uint32, batch.Rows)
					table.Find(a, batch.Columns, batch.Rows, found)
					table.Insert(a, batch.Columns, batch.Rows, numbers)
					before := uint32(len(model))
					for i := range batch.Rows {
						row := vectortest.Row(batch.Columns, i)
						if _, ok := model[row]; !ok {
							model[row] = uint32(len(model))
						}
						want := model[row]
						if numbers[i] != want {
							t.Fatalf("Insert numbered %q %d, want %d", row, numbers[i], want)
						}
						if want >= before {
							want = NotFound
						}
						if found[i] != want {
							t.Fatalf("Find numbered %q %d, want %d", row, found[i], want)
						}
					}
				}
				if table.Len() != len(model) {
					t.Fatalf("Len = %d, want %d", table.Len(), len(model))
				}
				keys := table.Keys(a)
				for row, number := range model {
					if got := vectortest.Row(keys, int(number)); got != row {
						t.Fatalf("key %d came back as %q, want %q", number, got, row)
					}
				}
			}
		})
	}
}

func TestIntegersAtTheEndsOfTheirRange(t *testing.T) {
	table, out := New(vectortest.Types(t, "UInt64")), make([]uint32, 64)
	for round, first := range []uint64{1<<64 - 3, 0, 1<<64 - 6, 3} {
		values := make([]uint64, len(out))
		for i := range values {
			values[i] = first + uint64(i%3)
		}
		table.Insert(nil, []vector.Vector{vector.Of(values...)}, len(out), out)
		for i, number := range out {
			if want := uint32(3*round + i%3); number != want {
				t.Fatalf("%d has number %d, want %d", values[i], number, want)
			}
		}
	}
}

func TestGrowthThatIsGivenUpLosesNothing(t *testing.T) {
	const rows = 150_000
	table, want, got := New(vectortest.Types(t, "UInt32")), vector.Sequence(nil, rows), make([]uint32, rows)
	keys := []vector.Vector{vector.Of(want...)}
	table.Insert(nil, keys, rows, got)
	for _, outcome := range []error{context.Canceled, nil} {
		steps := []error{nil, outcome, nil}
		err := table.GrowUnless(func() error { next := steps[0]; steps = steps[1:]; return next }, 4*rows)
		if table.Find(nil, keys, rows, got); !errors.Is(err, outcome) || !slices.Equal(got, want) {
			t.Fatalf("got %v and keys intact: %t, want %v", err, slices.Equal(got, want), outcome)
		}
	}
}

func TestEvenlySpacedKeys(t *testing.T) {
	t.Run("32", testEvenlySpacedKeys[uint32])
	t.Run("64", testEvenlySpacedKeys[int64])
}

func testEvenlySpacedKeys[T uint32 | int64](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	table, model := New(vectortest.Types(t, map[int]string{4: "UInt32", 8: "Int64"}[vector.Of[T]().Width()])), map[T]uint32{}
	for range 100 {
		step, start := []int{86400, 3600, 1 << 16, 9999}[r.IntN(4)], []int{0, 7, -3600 * 50, 1 << 31}[r.IntN(4)]
		for batch := range 3 {
			values, numbers := make([]T, 500), make([]uint32, 500)
			for i := range values {
				values[i] = T(start + step*r.IntN(200))
			}
			if batch == 2 && r.IntN(3) == 0 {
				values[r.IntN(len(values))] += T(step / 2)
			}
			table.memo.batchesToSkip = 0
			table.Insert(nil, []vector.Vector{vector.Of(values...)}, len(values), numbers)
			for i, value := range values {
				if _, known := model[value]; !known {
					model[value] = uint32(len(model))
				}
				if numbers[i] != model[value] {
					t.Fatalf("%d has number %d, want %d", value, numbers[i], model[value])
				}
			}
		}
	}
}
