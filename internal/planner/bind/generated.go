package bind

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// A Generated is a table that is not on disk. It is either a Query, or Columns and Load.
type Generated struct {
	Query parse.Query
	// FormerEnums gives the types of Query's text columns that were enums in older releases of
	// ClickHouse, and that clients therefore still compare with numbers.
	FormerEnums map[string]*types.Type
	Columns     []*expr.Column
	// Aliases names those of Columns that SELECT * leaves out.
	Aliases []string
	// Load returns the rows, in only the given ones of Columns.
	Load func(columns []*expr.Column) (vector.Batch, error)
}

// generatedRows loads only the columns that a query names, since some cost a look at every part.
type generatedRows struct {
	subqueryRows
	table   *Generated
	used    []*expr.Column
	binder  *Binder
	catalog *catalog.Catalog // that the table describes, which may be one shard's
}

func (s *scope) generatedRows(name parse.TableName) (rowSource, error) {
	if name.Database == "system" {
		switch name.Table {
		case "one":
			return s.oneRow(), nil
		case "numbers", "numbers_mt":
			return s.numbers("number", 0, math.MaxUint64, 1), nil
		}
	}
	table, err := s.binder.generated(name)
	s.binder.reads.generated = s.binder.reads.generated || table != nil
	switch {
	case table == nil || err != nil:
		return nil, err
	case table.Query != nil:
		return s.generatedView(table)
	}
	return &generatedRows{subqueryRows: *s.rowsIn(&plan.Values{Output: table.Columns}), table: table, binder: s.binder, catalog: s.binder.Catalog}, nil
}

func (b *Binder) generated(name parse.TableName) (*Generated, error) {
	if b.Given != nil {
		if table := b.Given(name); table != nil {
			return table, nil
		}
	}
	if b.Generated == nil {
		return nil, nil
	}
	return b.Generated(name)
}

func (s *scope) generatedView(table *Generated) (rowSource, error) {
	rows, err := s.subqueryRows(s.binder.root().query(table.Query))
	if err != nil {
		return nil, err
	}
	for name, enum := range table.FormerEnums {
		column, _ := rows.column(name, nil)
		s.block.formerEnums.Put(column, enum)
	}
	return rows, nil
}

func (s *scope) asFormerEnum(function string, args []expr.Expr) (_ []expr.Expr, err error) {
	if function == "equals" && len(args) == 2 && args[1].Type().IsInteger() {
		if enum, ok := s.block.formerEnums.Get(args[0]); ok {
			args[0], err = expr.Cast(s.env, args[0], enum)
		}
	}
	return args, err
}

func (r *generatedRows) names(all bool) []string {
	return slices.DeleteFunc(r.subqueryRows.names(all), func(name string) bool { return !all && slices.Contains(r.table.Aliases, name) })
}

func (r *generatedRows) column(name string, path []string) (expr.Expr, error) {
	value, err := r.subqueryRows.column(name, path)
	if value != nil {
		r.used = expr.Columns(append(expr.List(r.used), value)...)
	}
	return value, err
}

func (r *generatedRows) build() (plan.Node, error) {
	defer r.binder.use(r.catalog)()
	batch, err := r.table.Load(r.used)
	return &plan.Values{Output: r.used, Batches: []vector.Batch{batch}}, err
}

// rowsIn offers a node's columns under their own names.
func (s *scope) rowsIn(node plan.Node) *subqueryRows {
	rows := &subqueryRows{env: s.env, node: node}
	for _, column := range node.Columns() {
		rows.results = append(rows.results, named{column, column.Name})
	}
	return rows
}

// oneRow is system.one, which a SELECT without FROM reads.
func (s *scope) oneRow() rowSource {
	row := vector.Batch{Columns: []vector.Vector{vector.Of[uint8](0)}, Rows: 1}
	return s.rowsIn(&plan.Values{Output: []*expr.Column{expr.NewColumn("dummy", types.UInt8)}, Batches: []vector.Batch{row}})
}

func (s *scope) numbers(name string, start, count, step uint64) rowSource {
	return s.rowsIn(&plan.Numbers{Column: expr.NewColumn(name, types.UInt64), Start: start, Count: count, Step: step})
}

func (s *scope) tableFunction(call *parse.Call, final bool) (rowSource, error) {
	switch name := strings.ToLower(call.Name); name {
	case "numbers", "numbers_mt", "generate_series", "generateseries":
		return s.series(call, strings.HasPrefix(name, "generate"))
	case "values":
		return s.values(call.Args)
	case "file":
		return s.fileFunction(call)
	case "format":
		return s.formatFunction(call)
	case "merge":
		return s.mergeFunction(call.Args, final)
	case "cluster", "clusterallreplicas":
		return s.clusterFunction(call, name != "cluster", final)
	case "dictionary":
		return s.dictionaryFunction(call.Args)
	case "view":
		if len(call.Args) == 1 {
			if subquery, ok := call.Args[0].(*parse.Subquery); ok {
				return s.subqueryRows(s.query(subquery.Query))
			}
		}
	}
	return nil, errs.Unsupported("table function %s", call.Name)
}

// series binds numbers([start,] length[, step]) and generate_series(first, last[, step]).
func (s *scope) series(call *parse.Call, inclusive bool) (rowSource, error) {
	args, err := each(call.Args, func(arg parse.Expr) (uint64, error) { return s.count(arg, call.Name, 0) })
	if err != nil {
		return nil, err
	}
	switch {
	case len(args) == 0 && !inclusive:
		args = []uint64{0, math.MaxUint64, 1}
	case len(args) == 1 && !inclusive:
		args = []uint64{0, args[0], 1}
	case len(args) == 2:
		args = append(args, 1)
	case len(args) != 3 || args[2] == 0:
		return nil, fmt.Errorf("%s takes a start, an extent and a step that is not 0", call.Name)
	}
	start, extent, step := args[0], args[1], args[2]
	switch {
	case inclusive && extent < start:
		return s.numbers("generate_series", start, 0, step), nil
	case inclusive:
		return s.numbers("generate_series", start, (extent-start)/step+1, step), nil
	}
	return s.numbers("number", start, extent/step+min(extent%step, 1), step), nil
}

// values binds values(['name Type, ...',] row, ...).
func (s *scope) values(args []parse.Expr) (rowSource, error) {
	if len(args) == 0 {
		return nil, errors.New("values takes at least one row")
	}
	rows, err := each(args, s.constant)
	if err != nil {
		return nil, err
	}
	var rowType *types.Type
	if rows[0].Type() == types.String && len(rows) > 1 {
		if t, err := types.Parse("Tuple(" + string(vector.StringAt(rows[0].Value, 0)) + ")"); err == nil && t.Names != nil {
			rowType, rows = t, rows[1:]
		}
	}
	for i, row := range rows {
		if row.Type().Kind != types.KindTuple || rowType != nil && len(rowType.Elems) != len(row.Type().Elems) {
			rows[i] = expr.NewConst(types.Tuple(row.Type()), &vector.Tuple{Fields: []vector.Vector{row.Value}, Rows: 1})
		}
	}
	if rowType == nil {
		if rowType, err = types.Common(typesOf(rows)...); err != nil {
			return nil, err
		}
	}
	return s.constantRows(rowType, rows)
}

func (s *scope) constantRows(rowType *types.Type, rows []*expr.Const) (rowSource, error) {
	all := vector.New(rowType)
	for _, row := range rows {
		converted, err := expr.Cast(s.env, row, rowType)
		if err == nil {
			row, err = expr.Evaluate(s.env, converted)
		}
		if err != nil {
			return nil, err
		}
		all.Append(row.Value)
	}
	node := &plan.Values{Batches: []vector.Batch{all.(*vector.Tuple).Batch()}}
	for i, t := range rowType.Elems {
		name := "c" + strconv.Itoa(i+1)
		if rowType.Names != nil {
			name = rowType.Names[i]
		}
		node.Output = append(node.Output, expr.NewColumn(name, t))
	}
	return s.rowsIn(node), nil
}
