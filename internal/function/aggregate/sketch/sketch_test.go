package sketch

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		keys, distinct := make([]uint64, 1+r.IntN(2000)), 1+r.Uint64N(1<<r.IntN(12))
		for i := range keys {
			keys[i] = math.MaxUint64 - r.Uint64N(distinct)
		}
		sorted := slices.Sorted(slices.Values(keys))
		positions := []int{r.IntN(len(keys)), r.IntN(len(keys)), len(keys) - 1}
		slices.Sort(positions)
		Select(keys, positions)
		for _, at := range positions {
			if keys[at] != sorted[at] {
				t.Fatalf("position %d of %d has %d, want %d", at, len(keys), keys[at], sorted[at])
			}
		}
	}
}

func TestSetsMerge(t *testing.T) {
	var evens, triples Set[[1]uint64]
	for i := range uint64(3000) {
		evens.Add(nil, [1]uint64{Spread(2 * i)})
		triples.Add(nil, [1]uint64{Spread(3 * i)})
	}
	if evens.Merge(nil, &triples); evens.Len() != 5000 {
		t.Errorf("the union has %d keys, want 5000", evens.Len())
	}
	for key := range evens.All() {
		if n := Unspread(key[0]); n >= 9000 || n%2 != 0 && n%3 != 0 {
			t.Fatalf("the union has %d", n)
		}
	}
}

func TestHyperLogLogIsClose(t *testing.T) {
	r, log := rand.New(rand.NewPCG(1, 2)), NewHyperLogLog(LogSize{12, 64})
	for n := 1; n <= 1<<20; n++ {
		if log.Add(r.Uint64()); n&(n-1) == 0 && math.Abs(float64(log.Estimate())/float64(n)-1) > 0.05 {
			t.Errorf("%d hashes are estimated as %d", n, log.Estimate())
		}
	}
}

func TestPickEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{1, 50, 900, 5000} {
		keys := make([]uint8, n)
		for i := range keys {
			keys[i] = uint8(random.Uint32() | random.Uint32())
		}
		sorted, positions, got := slices.Sorted(slices.Values(keys)), []int{n - 1, n / 3, 0}, make([]uint64, 3)
		Pick(got, keys, positions)
		for i, position := range positions {
			if got[i] != uint64(sorted[position]) {
				t.Errorf("position %d of %d: got %d, want %d", position, n, got[i], sorted[position])
			}
		}
	}
}
