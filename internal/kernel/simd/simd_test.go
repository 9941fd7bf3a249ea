package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/guardpage"
)

// A bench is what a differential test needs: seeded randomness and guarded memory.
type bench struct {
	*testing.T
	*rand.Rand
	arenas [5]guardpage.Arena
}

// atEachLevel runs test for lengths on both sides of every vector width, at every level.
func atEachLevel(t *testing.T, test func(b bench, n int)) {
	EachLevel(func(l Level) {
		t.Run(l.String(), func(t *testing.T) {
			b := bench{T: t, Rand: rand.New(rand.NewPCG(1, 2))}
			for i := range b.arenas {
				b.arenas[i] = guardpage.New(t, 1<<21)
			}
			for n := range 140 {
				test(b, n)
			}
			for _, n := range []int{255, 256, 257, 1000, 2051} {
				test(b, n)
			}
		})
	})
}

// guarded copies values to the end of one of the arenas.
func guarded[T any](b bench, arena int, values []T) []T {
	return guardpage.AtEnd(b.arenas[arena], values)
}

// newMask returns an output mask that holds neither 0 nor 1.
func (b bench) newMask(n int) []uint8 {
	mask := guarded(b, 0, make([]uint8, n))
	for i := range mask {
		mask[i] = 7
	}
	return mask
}

func (b bench) checkMask(name string, got []uint8, want func(row int) bool) {
	b.Helper()
	for i := range got {
		if got[i] != bit(want(i)) {
			b.Fatalf("%s: row %d of %d is %d", name, i, len(got), got[i])
		}
	}
}

// benchRows is the size of a batch in benchmarks.
const benchRows = 8192

// benchmarkLevels measures one call of kernel at every level.
func benchmarkLevels(b *testing.B, name string, bytes int, kernel func()) {
	EachLevel(func(l Level) {
		b.Run(name+"/"+l.String(), func(b *testing.B) {
			b.SetBytes(int64(bytes))
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchRows, "ns/row")
		})
	})
}
