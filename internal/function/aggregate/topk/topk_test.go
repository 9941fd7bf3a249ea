package topk

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTopAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		s, distinct := Summary{counters: make([]Counter, r.IntN(2000))}, 1+r.Uint64N(1<<r.IntN(12))
		for i := range s.counters {
			s.counters[i] = Counter{Count: 3 + r.Uint64N(distinct), Error: r.Uint64N(3)}
		}
		n := 1 + r.IntN(1500)
		if got, want := s.Top(n), slices.SortedFunc(slices.Values(s.counters), compare); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatalf("the best %d of %d counters differ from the first after sorting", n, len(want))
		}
	}
}
