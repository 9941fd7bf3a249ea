package engine

import (
	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// do runs some work that is no plan, with the query's workers.
func (q *Query) do(work func(x *execution) error) error {
	x, err := q.begin()
	if err != nil {
		return err
	}
	defer x.close()
	return x.guard(func() error { return work(x) })
}

// Each has the query's workers call job with each number below jobs, and returns the first error.
func (q *Query) Each(jobs int, job func(i int) error) error {
	return q.do(func(x *execution) error { return x.each(jobs, job) })
}

// CreateIndex has the query's workers build a temporary index.
func (q *Query) CreateIndex(statement *parse.CreateIndex, table *catalog.Table) error {
	return q.do(func(x *execution) error {
		return q.engine.Temporary.Create(index.Request{Context: x.team.Context(), Parallel: x.each}, statement, table)
	})
}
