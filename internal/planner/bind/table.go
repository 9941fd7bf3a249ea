package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

func (s *scope) table(syntax *parse.Table) (*table, error) {
	t := &table{alias: syntax.Alias}
	var err error
	switch {
	case syntax.Query != nil:
		t.rows, err = s.subqueryRows(s.query(syntax.Query))
	case syntax.Function != nil:
		name := parse.TableName{Database: cmp.Or(syntax.Name.Database, s.env.Database), Table: syntax.Function.Name}
		if syntax.Name.Database != "" || isParameterList(syntax.Function.Args) {
			t.name = name
			t.rows, err = s.parameterizedRows(name, syntax)
		} else {
			t.rows, err = s.tableFunction(syntax.Function, syntax.Final)
		}
	default:
		t.name = syntax.Name
		t.rows, err = s.namedRows(&t.name, syntax.Final)
	}
	if err == nil && syntax.Sample != nil {
		err = s.sample(t.rows, syntax.Sample)
	}
	if err == nil && (t.name.Database != "" || syntax.Function != nil) {
		t.filter, err = s.additionalFilter(t)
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

// parameter splits name = value.
func parameter(arg parse.Expr) (name string, value parse.Expr) {
	if call, ok := arg.(*parse.Call); ok && call.Name == "equals" && len(call.Args) == 2 {
		if ident, ok := call.Args[0].(*parse.Ident); ok && len(ident.Parts) == 1 {
			return ident.Parts[0], call.Args[1]
		}
	}
	return "", nil
}

func isParameterList(args []parse.Expr) bool {
	if len(args) == 0 {
		return false
	}
	_, value := parameter(args[0])
	return value != nil
}

// parameterizedRows binds view(name = value, ...). Each value reaches its placeholder's type by way of its text.
func (s *scope) parameterizedRows(name parse.TableName, syntax *parse.Table) (rowSource, error) {
	view, err := s.binder.Catalog.Table(s.binder.Context, name.Database, name.Table)
	if err == nil {
		err = view.Readable()
	}
	if err != nil {
		return nil, err
	}
	values := make(map[string]parse.Expr)
	for _, arg := range syntax.Function.Args {
		name, value := parameter(arg)
		if value == nil || view.Kind != catalog.View {
			return nil, fmt.Errorf("%s does not take the parameter %s", view, parse.Format(arg))
		}
		text, err := s.constant(&parse.Call{Name: "toString", Args: []parse.Expr{value}})
		if err != nil {
			return nil, err
		}
		if values[name] = (&parse.Literal{Kind: parse.Null, Text: "NULL"}); !vector.IsNull(text.Value, 0) {
			values[name] = &parse.Literal{Kind: parse.String, Text: string(vector.StringAt(text.Value, 0))}
		}
	}
	if view.Kind != catalog.View {
		return nil, fmt.Errorf("%s is not a view", view)
	}
	s.binder.reads.tables = append(s.binder.reads.tables, view)
	return s.viewRows(view, syntax.Final, values)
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
	stored, err := s.binder.Catalog.Table(s.binder.Context, name.Database, name.Table)
	if err != nil {
		return nil, err
	}
	return s.catalogRows(stored, final)
}

// catalogRows reads a table in the way of its engine.
func (s *scope) catalogRows(t *catalog.Table, final bool) (rowSource, error) {
	defer s.binder.ascend()
	if err := cmp.Or(s.binder.descend(), t.Readable()); err != nil { // tables may point at each other
		return nil, err
	}
	if final && !takesFinal(t) {
		return nil, fmt.Errorf("%s has the engine %s, which does not support FINAL", t, cmp.Or(t.EngineName, "MergeTree"))
	}
	s.binder.reads.tables = append(s.binder.reads.tables, t)
	if t.IsSharded() {
		return s.shardedRows(t, final)
	}
	switch t.Kind {
	case catalog.View:
		return s.viewRows(t, final, nil)
	case catalog.Null:
		return s.emptyRows(t), nil
	case catalog.Distributed:
		return s.distributedRows(t, final)
	case catalog.Buffer:
		return s.bufferRows(t, final)
	case catalog.Merge:
		return s.mergeTable(t, final)
	case catalog.Log:
		rows, err := s.insertedRows(t)
		return s.declaredRows(t.Columns, rows), err
	case catalog.Set:
		return s.setRows(t)
	case catalog.Join, catalog.Dictionary:
		return s.dictionaryRows(t)
	default:
		return s.storedRows(t, final || s.env.Settings.Final && takesFinal(t))
	}
}

func takesFinal(t *catalog.Table) bool {
	return t.Kind == catalog.MergeTree && t.Engine.Family != catalog.Plain ||
		slices.Contains([]catalog.Kind{catalog.View, catalog.Distributed, catalog.Buffer, catalog.Merge}, t.Kind)
}

// viewRows binds a view's query, which sees nothing of the query that uses it.
func (s *scope) viewRows(view *catalog.Table, final bool, parameters map[string]parse.Expr) (rowSource, error) {
	outer, given := s.binder.Argument, s.binder.Given
	defer func() { s.binder.Argument, s.binder.Given = outer, given }()
	s.binder.Given = nil
	s.binder.Argument = func(p *parse.Placeholder) (Argument, error) {
		if parameters[p.Name] == nil {
			return Argument{}, fmt.Errorf("the parameter %s is not given", p.Name)
		}
		return Argument{Value: &parse.Call{Name: "_CAST", Args: []parse.Expr{parameters[p.Name], &parse.Literal{Kind: parse.String, Text: p.Type}}}}, nil
	}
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
	for i, column := range view.Columns {
		value, _ := rows.column(column.Name, nil)
		if len(rows.results) == len(view.Columns) && strings.Contains(rows.results[i].name, hiddenMark) {
			value = rows.results[i].Expr // its declared name has other numbers, or the secret itself
		}
		if value == nil || column.Err != nil {
			return nil, errors.Join(fmt.Errorf("view %s: its query does not give the column %s", view, column.Name), column.Err)
		}
		if value, err = expr.Cast(s.env, value, column.Type); err != nil {
			return nil, fmt.Errorf("view %s, column %s: %w", view, column.Name, err)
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
		if project, ok := query.Node.(*plan.Project); ok && isInvariant(project.Exprs[i]) && !s.block.blanksKeys() {
			value = project.Exprs[i] // functions may need it to stay constant
		}
		rows.results = append(rows.results, named{value, query.Names[i]})
	}
	return rows, nil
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
