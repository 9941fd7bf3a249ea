package engine

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
)

func TestWorkersGetAheadAsTheReaderGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const threads = 2
		e := New()
		defer e.Close()
		var prepared atomic.Int64
		count := func(*vector.Arena, vector.Batch) (int64, error) { return prepared.Add(1), nil }
		results := Stream(e.NewQuery(t.Context(), newEnv(threads), nil, spill.Dir{}), numbersOf(1<<40), count)
		defer results.Close()
		var before, wakings int64
		for taken := range int64(1000) {
			synctest.Wait()
			length := firstLength + min(taken/2, mostGrowth)
			if ahead := prepared.Load() - taken; ahead < length-length/3 || ahead > length+2*threads {
				t.Fatalf("after %d batches the workers are %d ahead, want about %d", taken, ahead, length)
			} else if prepared.Load() != before {
				before, wakings = prepared.Load(), wakings+1
			}
			if _, err := results.Next(); err != nil {
				t.Fatal(err)
			}
		}
		if wakings > 100 {
			t.Errorf("1,000 batches woke a worker %d times", wakings)
		}
	})
}
