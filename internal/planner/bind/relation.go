package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A relation is a FROM clause, or a part of one.
type relation interface {
	// resolve finds a dotted name. The field has no Expr if there is no such column.
	resolve(parts []string) (field, error)
	// star returns the columns of *, or of one table's if only is not nil.
	star(only *table) ([]field, error)
	tables() []*table
	// names lists columns for suggestions.
	names() []string
	// build makes the plan, once all names are resolved.
	build() (plan.Node, error)
}

// A field is a value that a relation offers.
type field struct {
	named
	table     *table // nil if it belongs to no one table
	qualifier string // the table's name, if it was written before the column's
}

// A table is one named source of rows in FROM.
type table struct {
	alias  string
	name   parse.TableName
	rows   rowSource
	filter expr.Expr // from additional_table_filters; may be nil
}

// A rowSource is what a table reads: parts, a subquery or generated rows.
type rowSource interface {
	// column returns a column or a subcolumn of it, or nil.
	column(name string, path []string) (expr.Expr, error)
	// names lists the columns of *, or all but the virtual ones.
	names(all bool) []string
	build() (plan.Node, error)
}

func (t *table) tables() []*table { return []*table{t} }
func (t *table) names() []string  { return t.rows.names(true) }

func (t *table) build() (plan.Node, error) {
	node, err := t.rows.build()
	if err != nil || t.filter == nil {
		return node, err
	}
	return plan.NewFilter(node, t.filter), nil
}

// qualifier returns the shortest name that the table goes by.
func (t *table) qualifier() string {
	if t.alias != "" {
		return t.alias
	}
	return t.name.Table
}

// matches reports whether a qualifier names the table.
func (t *table) matches(qualifier []string) bool {
	switch len(qualifier) {
	case 1:
		return qualifier[0] == t.alias || qualifier[0] == t.name.Table
	case 2:
		return qualifier[0] == t.name.Database && qualifier[1] == t.name.Table
	}
	return false
}

func (t *table) resolve(parts []string) (field, error) {
	for skip := range min(len(parts), 3) {
		if skip > 0 && !t.matches(parts[:skip]) {
			continue
		}
		for name, path := range splits(parts[skip:]) {
			if value, err := t.rows.column(name, path); value != nil || err != nil {
				found := field{named: named{value, strings.Join(parts[skip:], ".")}, table: t}
				if skip > 0 {
					found.qualifier = parts[skip-1]
				}
				return found, err
			}
		}
	}
	return field{}, nil
}

func (t *table) star(only *table) ([]field, error) {
	if only != nil && only != t {
		return nil, nil
	}
	if query, ok := t.rows.(*subqueryRows); ok { // its names may repeat
		return each(query.results, func(result named) (field, error) { return field{named: result, table: t}, nil })
	}
	return each(t.rows.names(false), func(name string) (field, error) {
		value, err := t.rows.column(name, nil)
		return field{named: named{value, name}, table: t}, err
	})
}

// noTable is the FROM of expressions that stand alone.
type noTable struct{}

func (noTable) resolve([]string) (field, error) { return field{}, nil }
func (noTable) star(*table) ([]field, error)    { return nil, nil }
func (noTable) tables() []*table                { return nil }
func (noTable) names() []string                 { return nil }
func (noTable) build() (plan.Node, error) {
	return &plan.Values{Batches: []vector.Batch{{Rows: 1}}}, nil
}

// resultName names a result column as ClickHouse does: with its table's name only if it
// could be taken for an alias or another table's column. Of two tables the left has first claim.
func (s *scope) resultName(f field) string {
	if f.table == nil || f.table.qualifier() == "" {
		return f.name
	}
	tables := s.block.from.tables()
	clashes := s.block.aliases[f.name] != nil || slices.Contains(s.block.taken, f.name) && f.qualifier != ""
	if len(tables) > 2 || len(tables) == 2 && f.table != tables[0] {
		clashes = clashes || slices.ContainsFunc(tables, func(other *table) bool {
			return other != f.table && slices.Contains(other.names(), f.name)
		})
	}
	if clashes {
		return s.block.qualifyName(cmp.Or(f.qualifier, f.table.qualifier()), f.name)
	}
	return f.name
}

// source binds a FROM clause. Each part becomes the block's relation in turn, since
// ON and ARRAY JOIN see only what precedes them.
func (s *scope) source(source parse.Source) (err error) {
	defer s.binder.ascend()
	if err := s.binder.descend(); err != nil {
		return err
	}
	switch source := source.(type) {
	case nil:
		s.block.from = &table{rows: s.oneRow()}
	case *parse.Table:
		s.block.from, err = s.table(source)
	case *parse.Join:
		if err = s.source(source.Left); err == nil {
			err = s.join(source)
		}
	case *parse.ArrayJoin:
		if err = s.source(source.Source); err == nil {
			err = s.arrayJoin(source)
		}
	default:
		err = errors.New("FROM holds nothing that has rows")
	}
	return err
}

// declareSource records the aliases that a FROM clause defines for the whole SELECT.
func (s *scope) declareSource(source parse.Source) {
	switch source := source.(type) {
	case *parse.Join:
		s.declareSource(source.Left)
		s.declare(source.On)
	case *parse.ArrayJoin:
		s.declareSource(source.Source)
		for _, array := range source.Arrays {
			if aliased, ok := array.(*parse.Aliased); ok {
				array = aliased.Expr
			}
			s.declare(array)
		}
	}
}

// elementOf returns a column for the elements of an array or the pairs of a map.
func elementOf(array expr.Expr, name string) (*expr.Column, error) {
	t := array.Type()
	if t.Kind != types.KindArray && t.Kind != types.KindMap {
		return nil, fmt.Errorf("ARRAY JOIN and arrayJoin take an array or a map, and %s is %s", array, t)
	}
	return expr.NewColumn(name, t.Elem()), nil
}

// qualifyName puts a table's name before a column's, and remembers the latter.
func (b *block) qualifyName(table, column string) string {
	if b.unqualified == nil {
		b.unqualified = make(map[string]string)
	}
	name := table + "." + column
	b.unqualified[name] = column
	return name
}

// nameAsMySQL takes tables' names out of those of result columns, by which ORMs fill structs.
// A subquery keeps them where its columns could otherwise not be told apart.
func (b *block) nameAsMySQL() {
	for i, column := range b.selected {
		short, ok := b.unqualified[column.name]
		if ok && (b.syntax == b.binder.outermost || !slices.ContainsFunc(b.selected, func(other named) bool { return other.name == short })) {
			b.selected[i].name = short
		}
	}
}

func firstSelect(query parse.Query) *parse.Select {
	for {
		set, ok := query.(*parse.SetOperation)
		if !ok {
			return query.(*parse.Select)
		}
		query = set.Queries[0]
	}
}
