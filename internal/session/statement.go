package session

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/describe"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/scan/check"
	"github.com/mergetree/mergetree/parse"
)

// plan returns the query that gives a statement's rows. A statement without rows is carried out here.
func (r *run) plan(statement parse.Statement) (*bind.Query, error) {
	s, nothing := r.session, &bind.Query{Node: &plan.Values{}, Env: r.env}
	describer := describe.Describer{Binder: r.binder}
	switch statement := statement.(type) {
	case parse.Query:
		return r.binder.Query(statement)
	case *parse.Explain:
		return r.explain(statement)
	case *parse.Show:
		return describer.Show(statement)
	case *parse.ShowCreate:
		return describer.ShowCreate(statement)
	case *parse.Describe:
		return describer.Describe(statement.Table)
	case *parse.Exists:
		return describer.Exists(statement)
	case *parse.CheckTable:
		return check.Checker{Binder: r.binder, Parallel: r.query.Each, Progress: r.query.Progress}.Table(statement)
	case *parse.Use:
		err := system.CheckDatabase(r.binder.Context, s.instance.catalog, statement.Database)
		if err == nil {
			s.database = statement.Database
		}
		return nothing, err
	case *parse.Set:
		changed := s.settings
		err := r.binder.Set(&changed, statement.Settings)
		if err == nil {
			s.settings = changed
		}
		return nothing, err
	case *parse.Transaction: // nothing changes, so there is nothing to commit or undo
		return nothing, nil
	case *parse.CreateIndex:
		return nothing, r.createIndex(statement)
	case *parse.DropIndex:
		return nothing, r.dropIndex(*statement)
	}
	return nil, errs.Unsupported("this kind of statement")
}

func readOnly(verb string) error { return fmt.Errorf("%w: it cannot run %s", errs.ErrReadOnly, verb) }
