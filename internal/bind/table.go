package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/catalog"
	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/expr"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/plan"
	"github.com/mergetree/mergetree/parse"
)

func (s *scope) table(syntax *parse.Table) (*table, error) {
	t := &table{alias: syntax.Alias}
	var err error
	switch {
	case syntax.Sample != nil && !isWholeSample(syntax.Sample):
		return nil, errs.Unsupported("SAMPLE")
	case syntax.Query != nil:
		t.rows, err = s.subqueryRows(s.query(syntax.Query))
	case syntax.Function != nil:
		t.rows, err = s.tableFunction(syntax.Function)
	default:
		t.name = syntax.Name
		t.rows, err = s.namedRows(&t.name, syntax.Final)
	}
	if err != nil {
		return nil, err
	}
	if syntax.Columns != nil {
		query, ok := t.rows.(*subqueryRows)
		if !ok {
			return nil, errors.New("only a subquery can be given a list of column names")
		}
		return t, query.rename(syntax.Columns)
	}
	return t, nil
}

func isWholeSample(sample *parse.Sample) bool {
	return sample.Offset == nil && slices.Contains([]string{"0", "1"}, parse.Format(sample.Size))
}

// namedRows finds a named subquery, a generated table or one on disk, and completes its name.
func (s *scope) namedRows(name *parse.TableName, final bool) (rowSource, error) {
	if name.Database == "" {
		if with := s.findNamedQuery(name.Table); with != nil {
			return s.namedQueryRows(with)
		}
		name.Database = s.env.Database
	}
	if rows, err := s.generatedRows(*name); rows != nil || err != nil {
		return rows, err
	}
	stored, err := s.binder.Catalog.Table(name.Database, name.Table)
	if err == nil {
		err = stored.Readable()
	}
	switch {
	case err != nil:
		return nil, err
	case stored.Kind == catalog.View:
		return s.viewRows(stored, final)
	case final && stored.Engine.Family == catalog.Plain:
		return nil, fmt.Errorf("%s is a plain MergeTree, which does not support FINAL", stored)
	}
	return s.storedRows(stored, final || s.env.Settings.Final && stored.Engine.Family != catalog.Plain)
}

// viewRows binds a view's query, which sees nothing of the query that uses it.
func (s *scope) viewRows(view *catalog.Table, final bool) (rowSource, error) {
	env, root, query := *s.env, s.binder.root(), view.Query
	options := *env.Settings
	options.MySQL = false // the view's columns are declared under ClickHouse's names
	env.Database, env.Settings, root.env = view.Database, &options, &env
	if final && view.FinalQuery != nil {
		query = view.FinalQuery
	}
	rows, err := s.subqueryRows(root.query(query))
	if errors.Is(err, errs.ErrLimit) || len(view.Columns) == 0 && err == nil {
		return rows, err
	}
	if err != nil {
		return nil, fmt.Errorf("view %s: %w", view, err)
	}
	project := &plan.Project{Unary: plan.Unary{Input: rows.node}}
	declared := &subqueryRows{env: s.env, node: project}
	for _, column := range view.Columns {
		value, _ := rows.column(column.Name, nil)
		if value == nil || column.Err != nil {
			return nil, errors.Join(fmt.Errorf("view %s: its query does not give the column %s", view, column.Name), column.Err)
		}
		if value, err = expr.Cast(s.env, value, column.Type); err != nil {
			return nil, err
		}
		declared.results = append(declared.results, named{project.Add(value), column.Name})
	}
	return declared, nil
}

// subqueryRows is the result of a query, as a table.
type subqueryRows struct {
	env     *function.Env
	node    plan.Node
	results []named
}

func (s *scope) subqueryRows(query *Query, err error) (*subqueryRows, error) {
	if err != nil {
		return nil, err
	}
	if query.Totals != nil {
		s.block.innerTotals = true
	}
	rows := &subqueryRows{env: s.env, node: query.Node}
	for i, column := range query.Node.Columns() {
		var value expr.Expr = column
		if project, ok := query.Node.(*plan.Project); ok && isConstant(project.Exprs[i]) {
			value = project.Exprs[i] // functions may need it to stay constant
		}
		rows.results = append(rows.results, named{value, query.Names[i]})
	}
	return rows, nil
}

func isConstant(e expr.Expr) bool {
	_, ok := e.(*expr.Const)
	return ok
}

func (r *subqueryRows) names(bool) []string       { return namesOf(r.results) }
func (r *subqueryRows) build() (plan.Node, error) { return r.node, nil }

func (r *subqueryRows) column(name string, path []string) (expr.Expr, error) {
	for _, result := range r.results {
		if result.name == name {
			return member(r.env, result.Expr, path)
		}
	}
	return nil, nil
}

func (r *subqueryRows) rename(names []string) error {
	if len(names) != len(r.results) {
		return fmt.Errorf("%d names are given for the %d columns of a subquery", len(names), len(r.results))
	}
	for i, name := range names {
		r.results[i].name = name
	}
	return nil
}
