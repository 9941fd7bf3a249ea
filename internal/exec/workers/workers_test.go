package workers

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestHelpersAreBoundedUnlessTheyWait(t *testing.T) {
	const queries, size, places = 5, 4, 3
	for steppingAside, want := range map[bool]int64{false: queries + places, true: queries * size} {
		synctest.Test(t, func(t *testing.T) {
			pool, release := NewPool(places), make(chan struct{})
			var started atomic.Int64
			var running sync.WaitGroup
			for range queries {
				running.Go(func() {
					_ = pool.NewTeam(t.Context(), size, nil).Parallel(size, func(w *Worker) error {
						if started.Add(1); steppingAside {
							w.Wait(func() { <-release })
						}
						<-release
						return nil
					})
				})
			}
			if synctest.Wait(); started.Load() != want {
				t.Errorf("%d workers started, want %d", started.Load(), want)
			}
			close(release)
			if running.Wait(); pool.free != places || len(pool.waiting) > 0 {
				t.Errorf("%d places are free and %d jobs wait", pool.free, len(pool.waiting))
			}
		})
	}
}

func TestAFailureOutranksEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		enough, failure := new(Enough), errors.New("failed")
		err := NewPool(1).NewTeam(t.Context(), 2, nil).Parallel(2, func(w *Worker) error {
			if w.Index == 1 {
				return enough
			}
			if synctest.Wait(); !errors.Is(w.Stopped(), enough) || w.Err() != nil {
				t.Errorf("Stopped = %v and Err = %v", w.Stopped(), w.Err())
			}
			return failure
		})
		if !errors.Is(enough.Filter(err), failure) || new(Enough).Filter(enough) == nil {
			t.Errorf("got %v, want %v", err, failure)
		}
	})
}
