package bind

import (
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// linkedRows is the rows of one table, as another that points at it sees them.
type linkedRows struct {
	rowSource
	env   *function.Env
	label string // of the table that is read
	// columns gives the types to convert to. If it is nil, all columns stay as they are.
	columns []*catalog.Column
	// absent stands in for one of columns that the table lacks. If it is nil, that is an error.
	absent func(*catalog.Column) (expr.Expr, error)
	// constants are the virtual columns that tell this table from the others.
	constants map[string]expr.Expr
	filter    expr.Expr // from additional_table_filters, which reach the shards; may be nil
}

func (r *linkedRows) build() (plan.Node, error) {
	return (&table{rows: r.rowSource, filter: r.filter}).build()
}

func (r *linkedRows) column(name string, path []string) (expr.Expr, error) {
	wanted := findColumn(r.columns, name)
	if constant := r.constants[name]; constant != nil && wanted == nil {
		return member(r.env, constant, path)
	}
	if wanted == nil {
		return r.rowSource.column(name, path)
	}
	value, err := r.rowSource.column(name, nil)
	switch {
	case err != nil:
	case value == nil && r.absent == nil:
		err = fmt.Errorf("it has no column %q", name)
	case value == nil:
		value, err = r.absent(wanted)
	case len(path) > 0 && value.Type().Equal(wanted.Type): // which may spare reading the whole
		return r.rowSource.column(name, path)
	default:
		value, err = expr.Cast(r.env, value, wanted.Type)
	}
	if err != nil {
		return nil, within("table "+r.label, err)
	}
	return member(r.env, value, path)
}

// underlying returns what really gives the rows of a table.
func underlying(rows rowSource) rowSource {
	switch rows := rows.(type) {
	case *declaredRows:
		return underlying(rows.source)
	case *linkedRows:
		return underlying(rows.rowSource)
	}
	return rows
}

// distributedRows reads a Distributed table from the shards that are here.
func (s *scope) distributedRows(t *catalog.Table, final bool) (rowSource, error) {
	source := &parse.Table{Name: parse.TableName{Database: t.Link.Database, Table: t.Link.Table}, Final: final}
	rows, err := s.shardRows(t.Link.Cluster, false, source, t.Columns)
	if err != nil {
		return nil, within("table "+t.String(), err)
	}
	return s.declaredRows(t.Columns, rows), nil
}

// clusterFunction binds cluster([name[, database.table | database, table | function(...)][, sharding key]]).
func (s *scope) clusterFunction(call *parse.Call, eachReplica, final bool) (_ rowSource, err error) {
	cluster, source, args := "default", &parse.Table{Name: parse.TableName{Database: "system", Table: "one"}, Final: final}, call.Args
	if len(args) > 0 {
		if cluster, err = s.nameArgument(args[0]); err != nil {
			return nil, err
		}
	}
	if len(args) > 1 {
		if err := s.clusterSource(source, args[1:]); err != nil {
			return nil, err
		}
	}
	return s.shardRows(cluster, eachReplica, source, nil)
}

func (s *scope) clusterSource(source *parse.Table, args []parse.Expr) (err error) {
	if call, ok := args[0].(*parse.Call); ok && s.env.Functions.Find(call.Name) == nil {
		source.Name, source.Function = parse.TableName{}, call
		return nil
	}
	first, err := s.nameArgument(args[0])
	if err != nil {
		return err
	}
	switch database, name, dotted := strings.Cut(first, "."); {
	case dotted:
		source.Name = parse.TableName{Database: database, Table: name}
	case len(args) == 1:
		source.Name = parse.TableName{Table: first}
	default:
		source.Name.Database = first
		source.Name.Table, err = s.nameArgument(args[1])
	}
	return err
}

// nameArgument returns the name that an argument spells, bare or as a constant string.
func (s *scope) nameArgument(e parse.Expr) (string, error) {
	if ident, ok := e.(*parse.Ident); ok {
		if a, _ := s.findAlias(ident.Parts[0]); a == nil && s.parameterNamed(ident.Parts[0]) == nil {
			return strings.Join(ident.Parts, "."), nil
		}
	}
	value, err := s.constant(e)
	if err != nil {
		return "", err
	}
	if !value.Type().Bare().IsString() || value.Type().IsNullable() {
		return "", fmt.Errorf("%s is not a name", parse.Format(e))
	}
	return string(vector.StringAt(value.Value, 0)), nil
}

func (s *scope) parameterNamed(name string) expr.Expr {
	found, _ := s.lookUpParam([]string{name}) // only a path into it can fail
	return found.Expr
}

// bufferRows reads a Buffer table's destination. What the server has not flushed is in no file.
func (s *scope) bufferRows(t *catalog.Table, final bool) (rowSource, error) {
	name := parse.TableName{Database: t.Link.Database, Table: t.Link.Table}
	destination, err := s.namedRows(&name, final)
	if err != nil {
		return nil, within("table "+t.String(), err)
	}
	linked := &linkedRows{rowSource: destination, env: s.env, label: name.Database + "." + name.Table, columns: t.Columns}
	rows := s.declaredRows(t.Columns, linked)
	linked.absent = func(column *catalog.Column) (expr.Expr, error) { return s.binder.computed(s.env, rows, column, nil) }
	return rows, nil
}
