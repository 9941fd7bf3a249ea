package engine

import "github.com/mergetree/mergetree/internal/base/errs"

// Each has the query's workers call job with each number below jobs, and returns the first error.
func (q *Query) Each(jobs int, job func(i int) error) error {
	x, err := q.begin()
	if err != nil {
		return err
	}
	defer x.close()
	return errs.Guard(func() error {
		return x.team.Each(x.team.Size(), jobs, func(w *Worker, i int) error {
			if err := w.Stopped(); err != nil {
				return err
			}
			return job(i)
		})
	})
}
