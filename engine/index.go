package engine

import (
	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// CreateIndex has the query's workers build a temporary index.
func (q *Query) CreateIndex(statement *parse.CreateIndex, table *catalog.Table) error {
	x, err := q.begin()
	if err != nil {
		return err
	}
	defer x.close()
	parallel := func(jobs int, job func(i int) error) error {
		return x.team.Each(x.team.Size(), jobs, func(_ *Worker, i int) error { return job(i) })
	}
	return errs.Guard(func() error {
		return q.engine.Temporary.Create(index.Request{Context: x.team.Context(), Parallel: parallel}, statement, table)
	})
}
