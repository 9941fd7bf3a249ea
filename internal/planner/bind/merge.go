package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// mergeTable reads the tables that a Merge table matches, apart from itself.
func (s *scope) mergeTable(t *catalog.Table, final bool) (rowSource, error) {
	link := t.Link
	link.Database = cmp.Or(link.Database, s.env.Database)
	tables, err := s.binder.Catalog.Matching(s.binder.Context, link)
	if err != nil {
		return nil, within("table "+t.String(), err)
	}
	tables = slices.DeleteFunc(tables, func(other *catalog.Table) bool { return other.Database == t.Database && other.Name == t.Name })
	if len(tables) == 0 {
		return s.emptyRows(t), nil
	}
	rows, err := s.mergedRows(tables, t.Columns, final)
	return rows, within("table "+t.String(), err)
}

// mergeFunction binds merge([database | REGEXP(pattern),] pattern).
func (s *scope) mergeFunction(args []parse.Expr, final bool) (_ rowSource, err error) {
	if len(args) != 1 && len(args) != 2 {
		return nil, errors.New("merge takes a pattern for the names of tables, and before it a database")
	}
	var link catalog.Link
	if database := args[0]; len(args) == 2 {
		if call, ok := database.(*parse.Call); ok && call.Name == "REGEXP" && len(call.Args) == 1 {
			database, link.DatabasePattern = call.Args[0], true
		}
		if link.Database, err = s.nameArgument(database); err != nil {
			return nil, err
		}
	}
	if link.Table, err = s.nameArgument(args[len(args)-1]); err != nil {
		return nil, err
	}
	if !link.DatabasePattern {
		link.Database = cmp.Or(link.Database, s.env.Database)
	}
	tables, err := s.binder.Catalog.Matching(s.binder.Context, link)
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return nil, fmt.Errorf("merge: no table of %q matches %q", link.Database, link.Table)
	}
	return s.mergedRows(tables, commonColumns(tables), final)
}

// commonColumns returns the columns that any of the tables has, in types that hold the values of all.
func commonColumns(tables []*catalog.Table) (columns []*catalog.Column) {
	byName := map[string]*catalog.Column{}
	for _, t := range slices.Backward(tables) { // as ClickHouse orders them
		for _, own := range t.Columns {
			common := byName[own.Name]
			switch {
			case common == nil:
				byName[own.Name] = new(*own)
				columns = append(columns, byName[own.Name])
			case common.Err != nil || own.Err != nil:
				common.Type, common.Err = nil, cmp.Or(common.Err, own.Err)
			case !common.Type.Equal(own.Type):
				common.Type = types.CommonOrVariant(common.Type, own.Type)
			}
			if common != nil && (common.DefaultKind != own.DefaultKind || parse.Format(common.Default) != parse.Format(own.Default)) {
				common.DefaultKind, common.Default = "", nil
			}
		}
	}
	return columns
}

func (s *scope) mergedRows(tables []*catalog.Table, columns []*catalog.Column, final bool) (rowSource, error) {
	members, err := each(tables, func(t *catalog.Table) (rowSource, error) {
		own, err := s.catalogRows(t, final && takesFinal(t))
		if err != nil {
			return nil, err
		}
		rows := &linkedRows{rowSource: own, env: s.env, label: t.String(), columns: columns}
		rows.absent = func(column *catalog.Column) (expr.Expr, error) { return defaultOf(column.Type), nil }
		if t.Kind != catalog.Merge { // whose own tables give their names
			rows.constants = namesOfTable(t)
		}
		return rows, nil
	})
	if err != nil {
		return nil, err
	}
	return s.declaredRows(columns, s.unionRows(members)), nil
}

// namesOfTable returns the virtual columns _database and _table.
func namesOfTable(t *catalog.Table) map[string]expr.Expr {
	text := func(name string) expr.Expr {
		return expr.NewConst(types.LowCardinality(types.String), vector.OfStrings(name))
	}
	return map[string]expr.Expr{"_database": text(t.Database), "_table": text(t.Name)}
}
