package vfs

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// maxSideBySide keeps a store busy, and stays within the connections that its client keeps.
const maxSideBySide = 64

// SideBySide runs jobs that mostly wait for files, many at once. After a failure it starts no
// more, and returns the error of the first job that had one.
func SideBySide(ctx context.Context, jobs int, job func(i int) error) error {
	if jobs == 1 {
		return cmp.Or(errs.Guard(func() error { return job(0) }), errs.OfContext(ctx))
	}
	failures := make([]error, jobs)
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(jobs, maxSideBySide) {
		running.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1) - 1)
				if i >= jobs {
					return
				}
				if failures[i] = errs.Guard(func() error { return job(i) }); failures[i] != nil {
					next.Store(int64(jobs))
				}
			}
		})
	}
	running.Wait()
	return cmp.Or(errs.OfContext(ctx), cmp.Or(failures...))
}

// Preload is SideBySide for jobs that only fill caches. Whoever needs their results meets their errors.
func Preload(ctx context.Context, jobs int, job func(i int)) {
	_ = SideBySide(ctx, jobs, func(i int) error {
		job(i)
		return nil
	})
}

// PreloadListings has a store list some neighbouring directories side by side, for a caller that looks into each.
func PreloadListings(ctx context.Context, dirs []Path) {
	if len(dirs) > 1 && dirs[0].Slow() {
		Preload(ctx, len(dirs), func(i int) { _, _ = dirs[i].List(ctx) })
	}
}
