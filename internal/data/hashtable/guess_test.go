package hashtable

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/testkit/guardpage"
	"github.com/mergetree/mergetree/internal/testkit/vectortest"
)

func guarded[T any](t *testing.T, values []T) []T {
	return guardpage.AtEnd(guardpage.New(t, 8*len(values)), values)
}

func TestGuessAgreesWithItsPortableTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 7))
	for _, shape := range [][]string{{"UInt64"}, {"UInt64", "UInt8"}} {
		list := vectortest.Types(t, shape...)
		table := New(list)
		for range 30 {
			batch := vectortest.Batch(r, list, 1+r.IntN(run), 100)
			keys, want := guarded(t, table.layout.PackKeys(nil, batch.Columns, batch.Rows).Words), make([]uint32, batch.Rows)
			got := guarded(t, want)
			if !slices.Equal(table.guess(keys, got, new([run]uint8)), table.guessPortable(keys, want, new([run]uint8))) || !slices.Equal(got, want) {
				t.Fatalf("%s: the twins differ", shape)
			}
			table.Insert(nil, batch.Columns, batch.Rows, got)
		}
	}
}

// All keys have one hash, so only their bytes tell them from the one in the table.
func TestGuessBytesSeesEveryByteAndNoMore(t *testing.T) {
	for length := range 200 {
		stored := strings.Repeat("a", length)
		texts := vector.OfStrings(stored, stored+"a", stored[:length/2]+"b")
		for i := range length {
			texts.AddString(stored[:i] + "b" + stored[i+1:])
		}
		texts.AddString(stored)
		n := texts.Len()
		for _, spare := range []int{0, simd.Slack} {
			data := guarded(t, append(texts.Data, make([]byte, spare)...))[:len(texts.Data)]
			keys := Packed{n, make([]uint64, n), texts.Offsets[:n], texts.Offsets[1:], data}
			table, out := New([]*types.Type{types.String}), guarded(t, make([]uint32, n))
			table.InsertPacked(keys.Slice(0, 1), out)
			table.data = guarded(t, table.data[:length+simd.Slack])[:length]
			got, want := table.guessBytes(&keys, out, new([run]uint8)), table.guessBytesPortable(&keys, out, new([run]uint8))
			if len(want) != n-2 || spare > 0 && !slices.Equal(got, want) {
				t.Fatalf("length %d: wrong rows are %v, want %v", length, got, want)
			}
			if table.FindPacked(keys, out); out[0] != 0 || out[n-1] != 0 || slices.Min(out[1:n-1]) != NotFound {
				t.Fatalf("length %d: found %v", length, out)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	const rows = 8192
	for _, name := range []string{"UInt64", "UUID", "String"} {
		list := vectortest.Types(b, name)
		keys := []vector.Vector{vectortest.Flat(rand.New(rand.NewPCG(1, 1)), list[0], rows, 1000)}
		simd.EachLevel(func(level simd.Level) {
			b.Run(name+"/"+level.String(), func(b *testing.B) {
				table, a, out := New(list), vector.NewArena(nil), make([]uint32, rows)
				table.Insert(a, keys, rows, out)
				for b.Loop() {
					table.Find(a, keys, rows, out)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			})
		})
	}
}
