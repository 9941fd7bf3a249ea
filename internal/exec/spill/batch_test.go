package spill

import (
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func FuzzBatchesComeBackFromTheFile(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed, uint8(seed*seed))
	}
	list := vectortest.Types(f, "UInt8", "Int256", "Nullable(String)", "Map(String, Array(Float32))", "Array(Dynamic)",
		"Variant(Array(Nullable(UInt8)), Tuple(String, Int16))")
	f.Fuzz(func(t *testing.T, seed uint64, rows uint8) {
		file := File{Dir: Dir{Path: t.TempDir()}}
		defer file.Close()
		r, got := rand.New(rand.NewPCG(seed, 1)), vector.New(types.Tuple(list...)).(*vector.Tuple)
		for range 2 {
			batch, before := vectortest.Batch(r, list, int(rows), 50), got.Rows
			extent, err := file.Write(AppendBatch(nil, nil, batch))
			if err != nil {
				t.Fatal(err)
			}
			data, err := file.Read(nil, extent)
			if err != nil {
				t.Fatal(err)
			}
			if ReadBatch(got, data); got.Rows != before+batch.Rows {
				t.Fatalf("got %d rows, want %d", got.Rows-before, batch.Rows)
			}
			for i := range batch.Rows {
				if got, want := vectortest.Row(got.Fields, before+i), vectortest.Row(batch.Columns, i); got != want {
					t.Fatalf("row %d is %q, want %q", i, got, want)
				}
			}
		}
	})
}
