package vector_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func key(v vector.Vector, i int) string { return string(vector.AppendKey(nil, v, i)) }

// Every way to copy rows must give the same values, from any encoding.
func TestCopiesKeepValues(t *testing.T) {
	random, a := rand.New(rand.NewPCG(3, 4)), vector.NewArena(nil)
	defer a.Close()
	for _, typ := range vectortest.Types(t, "Int16", "Float64", "UInt256", "String", "FixedString(3)", "Nullable(String)",
		"Array(Nullable(Int8))", "Map(String, Array(UInt8))", "Tuple(UInt8, String)", "Variant(String, UInt8)") {
		for range 20 {
			source := vectortest.Random(random, typ, 40, 7)
			rows := make([]uint32, 25)
			for i := range rows {
				rows[i] = uint32(5 + random.IntN(35))
			}
			appended, oneByOne := vector.New(typ), vector.New(typ)
			appended.AppendRows(source, rows)
			for _, row := range rows {
				oneByOne.AppendRow(source.Slice(a, 5, 40), int(row)-5)
			}
			taken := source.Take(a, rows)
			for name, copied := range map[string]vector.Vector{
				"Take": taken, "AppendRows": appended, "AppendRow": oneByOne, "Clone": vector.Clone(typ, taken), "Flatten": vector.Flatten(a, taken),
			} {
				for i, row := range rows {
					if key(copied, i) != key(source, int(row)) || vector.Compare(copied, i, source, int(row), vector.NullsHigh) != 0 {
						t.Fatalf("%s of %s changed row %d", name, typ, row)
					}
				}
			}
		}
	}
}

func TestFilterAgreesWithTake(t *testing.T) {
	texts := vector.OfStrings("", "a", "", "", "bc", "d")
	sparse := &vector.Dict{Values: vector.OfStrings("", "a", "bc", "d"), Codes: []uint32{0, 1, 0, 0, 2, 3}, Sparse: []uint32{1, 4, 5}}
	for bits := range 1 << texts.Len() {
		mask := make([]uint8, texts.Len())
		for i := range mask {
			mask[i] = uint8(bits >> i & 1)
		}
		rows := vector.Select(nil, mask)
		for _, kept := range (vector.Batch{Columns: []vector.Vector{texts, sparse}, Rows: len(mask)}).Filter(nil, mask).Columns {
			for i, row := range rows {
				if kept.Len() != len(rows) || key(kept, i) != key(texts, int(row)) {
					t.Fatalf("mask %v: row %d differs", mask, row)
				}
			}
		}
	}
}

func TestArenaReusesAndChargesMemory(t *testing.T) {
	budget := memory.NewBudget(nil, "max_memory_usage", 1<<20)
	a := vector.NewArena(budget)
	defer a.Close()
	start := a.Mark()
	err := errs.Guard(func() error {
		for range 100 {
			vector.Alloc[uint64](a, 50_000)
			a.Rewind(start)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := errs.Guard(func() error { vector.Alloc[uint64](a, 1<<20); return nil }); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}
