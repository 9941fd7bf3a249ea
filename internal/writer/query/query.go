// Package query runs the SELECTs within a statement that writes, and holds their rows.
package query

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A Runner runs queries with the database, settings and arguments of one statement.
type Runner struct {
	Context  context.Context
	Instance *session.Instance
	session.Edit
	// Parts, unless nil, is all that queries see of its table.
	Parts *catalog.Snapshot
	// BeforeTable, unless nil, is called before a query looks for a stored table.
	BeforeTable func() error

	name parse.TableName // stands for rows
	rows *bind.Generated
}

// A Result is what a query gave.
type Result struct {
	Names   []string
	Types   []*types.Type
	Columns []vector.Vector // flat
	Rows    int
}

// oneThread has rows come in the same order every time.
var oneThread = []parse.Setting{{Name: "max_threads", Value: &parse.Literal{Kind: parse.Number, Text: "1"}}}

// With returns a runner for which a name stands for rows in memory, in place of any stored table.
func (r Runner) With(name parse.TableName, rows *bind.Generated) Runner {
	r.name, r.rows = name, rows
	return r
}

// In returns a runner with another database.
func (r Runner) In(database string) Runner {
	r.Database = database
	return r
}

// ServerSettings returns those of the server's own work, on which SET has no effect.
func ServerSettings() settings.Settings {
	own := settings.Defaults()
	own.SessionZone, own.WriterZone = calendar.UTC, calendar.UTC
	return own
}

// AsServer returns a runner with ServerSettings.
func (r Runner) AsServer() Runner {
	r.Options = ServerSettings()
	return r
}

// Describe returns the result of a query without running it, and so without rows.
func (r Runner) Describe(syntax parse.Query) (*Result, error) { return r.query(syntax, false) }

// Run runs a query.
func (r Runner) Run(syntax parse.Query) (*Result, error) { return r.query(syntax, true) }

func (r Runner) query(syntax parse.Query, wantRows bool) (result *Result, err error) {
	r.Parsed = &parse.Parsed{Statement: syntax, Settings: oneThread}
	err = r.Instance.Bind(r.Context, r.Edit, func(binder *bind.Binder) error {
		r.adapt(binder)
		bound, err := binder.Query(syntax)
		if err != nil {
			return err
		}
		var batches []vector.Batch
		result = &Result{Names: bound.Names}
		for _, column := range bound.Node.Columns() {
			result.Types = append(result.Types, column.Type())
		}
		if wantRows {
			batches, err = binder.Run(bound.Node)
		}
		result.join(batches)
		return err
	})
	return result, err
}

func (r Runner) adapt(binder *bind.Binder) {
	binder.Parts, binder.Given = r.Parts, r.given
	if generated := binder.Generated; r.BeforeTable != nil {
		binder.Generated = func(name parse.TableName) (*bind.Generated, error) {
			if err := r.BeforeTable(); err != nil {
				return nil, err
			}
			return generated(name)
		}
	}
}

// given makes new columns each time, by which a plan tells the sides of a self-join apart.
func (r Runner) given(name parse.TableName) *bind.Generated {
	if r.rows == nil || name != r.name {
		return nil
	}
	rows := *r.rows
	rows.Columns = make([]*expr.Column, len(rows.Columns))
	for i, column := range r.rows.Columns {
		rows.Columns[i] = expr.NewColumn(column.Name, column.Type())
	}
	return &rows
}

func (r *Result) join(batches []vector.Batch) {
	for i, t := range r.Types {
		all := vector.New(t)
		for _, batch := range batches {
			all.Append(batch.Columns[i])
		}
		r.Columns, r.Rows = append(r.Columns, all), all.Len()
	}
}

// Definitions returns the result's columns as a table would define them.
func (r *Result) Definitions() []parse.ColumnDef {
	columns := make([]parse.ColumnDef, len(r.Names))
	for i, name := range r.Names {
		columns[i] = parse.ColumnDef{Name: name, Type: r.Types[i].String()}
	}
	return columns
}

// Only returns the columns whose names are wanted, the first of each name.
func (r *Result) Only(wanted func(name string) bool) *Result {
	kept := &Result{Rows: r.Rows}
	for i, name := range r.Names {
		if wanted(name) && !slices.Contains(kept.Names, name) {
			kept.Names, kept.Types, kept.Columns = append(kept.Names, name), append(kept.Types, r.Types[i]), append(kept.Columns, r.Columns[i])
		}
	}
	return kept
}

// Names returns an expression for each name of a column.
func Names(names ...string) []parse.Expr {
	list := make([]parse.Expr, len(names))
	for i, name := range names {
		list[i] = &parse.Ident{Parts: []string{name}}
	}
	return list
}
