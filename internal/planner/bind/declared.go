package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// declaredRows gives a table the columns of its definition. It computes those that are not stored,
// and asks its source for the others and for virtual ones.
type declaredRows struct {
	binder  *Binder
	env     *function.Env
	columns []*catalog.Column
	source  rowSource
}

func (s *scope) declaredRows(columns []*catalog.Column, source rowSource) *declaredRows {
	return &declaredRows{s.binder, s.env, columns, source}
}

func (r *declaredRows) names(all bool) []string   { return columnNames(r.env, r.columns, all) }
func (r *declaredRows) build() (plan.Node, error) { return r.source.build() }

func (r *declaredRows) column(name string, path []string) (expr.Expr, error) {
	column := findColumn(r.columns, name)
	switch {
	case column == nil && isVirtual(name):
		return r.read(name, path)
	case column == nil && len(path) == 0:
		return nestedColumn(r.env, r, name)
	case column == nil:
		return nil, nil
	case column.Err != nil:
		return nil, column.Err
	case column.DefaultKind == parse.Ephemeral:
		return nil, notStored(column)
	case column.DefaultKind == parse.Alias:
		return r.binder.computed(r.env, r, column, path)
	}
	return r.read(name, path)
}

// read keeps a column that has one value, such as _table, from passing for a constant, which ROLLUP and TOTALS treat apart.
func (r *declaredRows) read(name string, path []string) (expr.Expr, error) {
	value, err := r.source.column(name, path)
	if err == nil && isConstant(value) {
		return expr.NewCall(r.env, "materialize", value)
	}
	return value, err
}

func findColumn(columns []*catalog.Column, name string) *catalog.Column {
	if at := slices.IndexFunc(columns, func(c *catalog.Column) bool { return c.Name == name }); at >= 0 {
		return columns[at]
	}
	return nil
}

func isVirtual(name string) bool { return plan.VirtualColumns[name] != nil || name == shardColumn }

func isStored(column *catalog.Column) bool {
	return column.DefaultKind != parse.Alias && column.DefaultKind != parse.Ephemeral
}

func notStored(column *catalog.Column) error {
	return fmt.Errorf("column %s is EPHEMERAL, so it has no stored values", column.Name)
}

// columnNames lists the columns of *, or all.
func columnNames(env *function.Env, columns []*catalog.Column, all bool) (names []string) {
	options := env.Settings
	for _, column := range columns {
		kind := column.DefaultKind
		if all || column.InStar() || kind == parse.Alias && options.StarHasAliases || kind == parse.Materialized && options.StarHasComputed {
			names = append(names, column.Name)
		}
	}
	return names
}

// definition binds an expression of a table's definition, which sees only the table.
func (b *Binder) definition(env *function.Env, rows rowSource, e parse.Expr) (expr.Expr, error) {
	own := b.root()
	own.env, own.block.from = env, &table{rows: rows}
	own.declare(e)
	return own.expr(e)
}

// computed returns a column by its expression.
func (b *Binder) computed(env *function.Env, rows rowSource, column *catalog.Column, path []string) (expr.Expr, error) {
	if column.Default == nil {
		return member(env, defaultOf(column.Type), path)
	}
	value, err := b.definition(env, rows, column.Default)
	if err == nil {
		value, err = expr.Cast(env, value, column.Type)
	}
	if err != nil {
		return nil, within(fmt.Sprintf("%s column %s", column.DefaultKind, column.Name), err)
	}
	if b.aliasColumns == nil {
		b.aliasColumns = map[expr.Expr]bool{}
	}
	b.aliasColumns[value] = true
	return member(env, value, path)
}

// within says where an error arose. It leaves a limit alone, which a cycle reaches through a thousand places.
func within(place string, err error) error {
	if err == nil || errors.Is(err, errs.ErrLimit) {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}

func defaultOf(t *types.Type) expr.Expr { return expr.NewConst(t, vector.Default(t)) }

// nestedColumn puts the columns of a flattened Nested together again, as an array of tuples.
func nestedColumn(env *function.Env, rows rowSource, name string) (expr.Expr, error) {
	members := nestedMembers(rows.names(true), name)
	arrays, err := each(members, func(member string) (expr.Expr, error) { return rows.column(name+"."+member, nil) })
	if err != nil || len(arrays) == 0 || slices.ContainsFunc(arrays, func(e expr.Expr) bool { return e.Type().Kind != types.KindArray }) {
		return nil, err
	}
	zipped, err := expr.NewCall(env, "arrayZip", arrays...)
	if err != nil {
		return nil, err
	}
	return expr.Cast(env, zipped, types.Array(types.NamedTuple(members, zipped.Type().Elem().Elems)))
}

// nestedMembers returns the x of each name prefix.x.
func nestedMembers(names []string, prefix string) (members []string) {
	for _, name := range names {
		if member, ok := strings.CutPrefix(name, prefix+"."); ok {
			members = append(members, member)
		}
	}
	return members
}
