package writer

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/internal/writer/values"
	"github.com/mergetree/mergetree/parse"
)

// A block is rows on their way into a table. It computes each column when that is first needed,
// and only once, so that all that uses a DEFAULT such as rand() sees the same values.
type block struct {
	binder *bind.Binder
	table  *plan.Table
	rows   int
	given  map[string]*values.Column
	known  map[string]vector.Vector // flat; nil for a column that is being computed
}

func (r *run) newBlock(table *catalog.Table, rows int, given map[string]*values.Column) *block {
	return &block{r.definitionBinder(), &plan.Table{Table: table}, rows, given, map[string]vector.Vector{}}
}

// holding returns a block of the same table that has the given stored columns.
func (b *block) holding(rows vector.Batch) *block {
	other := &block{binder: b.binder, table: b.table, rows: rows.Rows, known: map[string]vector.Vector{}}
	for i, name := range storedNames(b.table.Table) {
		other.known[name] = vector.Flatten(nil, rows.Columns[i])
	}
	return other
}

func storedNames(table *catalog.Table) (names []string) {
	for _, column := range table.Columns {
		if column.DefaultKind != parse.Alias && column.DefaultKind != parse.Ephemeral {
			names = append(names, column.Name)
		}
	}
	return names
}

// find returns a column of the table, whose values are then known, or nil.
func (b *block) find(name string) (expr.Expr, error) {
	column := b.table.Column(name)
	if column == nil {
		return nil, nil
	}
	switch known, met := b.known[name]; {
	case !met:
		b.known[name] = nil
		computed, err := b.compute(column)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", name, err)
		}
		b.known[name] = vector.Flatten(nil, computed)
	case known == nil:
		return nil, circular(name)
	}
	return b.table.ColumnOf(plan.Origin{Name: name}, column.Type), nil
}

func (b *block) compute(column *catalog.Column) (vector.Vector, error) {
	given := b.given[column.Name]
	if given != nil && given.Values.Len() == b.rows {
		return given.Values, nil
	}
	defaults, err := b.defaults(column)
	if given == nil || err != nil {
		return defaults, err
	}
	all, next := vector.New(column.Type), 0
	for row, isGiven := range given.Given {
		if isGiven {
			all.AppendRow(given.Values, next)
			next++
		} else {
			all.AppendRow(defaults, row)
		}
	}
	return all, nil
}

// defaults returns what each row has if it is given nothing.
func (b *block) defaults(column *catalog.Column) (vector.Vector, error) {
	if column.Default != nil {
		computed, err := b.evaluate(column.Default, column.Type)
		return computed.Values, err
	}
	if owner, ok := encode.NestedOwner(column.Name, column.Type); ok && column.Type.Kind == types.KindArray {
		isSibling := func(other *catalog.Column) bool {
			given := b.given[other.Name]
			return other != column && isMemberOf(owner)(other) && given != nil && !slices.Contains(given.Given, false)
		}
		if at := slices.IndexFunc(b.table.Columns, isSibling); at >= 0 {
			offsets := offsetsOf(b.given[b.table.Columns[at].Name].Values)
			elems, err := b.zeros(column.Type.Elem(), offsets[b.rows])
			return &vector.Array{Offsets: offsets, Elems: elems}, err
		}
	}
	if b.given[column.Name] == nil && column.Type.Kind != types.KindAggregateFunction {
		return vector.Repeat(scan.TypeDefault(column.Type), b.rows), nil
	}
	return b.zeros(column.Type, b.rows)
}

// zeros repeats a type's default. That of an aggregate's state is the state of no rows.
func (b *block) zeros(t *types.Type, rows int) (vector.Vector, error) {
	if t.Kind != types.KindAggregateFunction || rows == 0 {
		return vector.Repeat(vector.Default(t), rows), nil
	}
	merging, err := aggregate.Merging(b.binder.Env, t)
	if err != nil {
		return nil, err
	}
	states := merging.New(nil)
	states.Resize(rows)
	return states.Results(nil, vector.Sequence(nil, rows))
}

// evaluate computes an expression over the table's columns, as the given type unless that is nil.
func (b *block) evaluate(syntax parse.Expr, as *types.Type) (pack.Column, error) {
	e, err := b.binder.Over(syntax, b.table.ColumnNames(), b.find)
	if err == nil && as != nil {
		e, err = expr.Cast(b.binder.Env, e, as)
	}
	if err != nil {
		return pack.Column{}, err
	}
	result := pack.Column{Name: parse.Format(syntax), Type: e.Type(), Values: vector.New(e.Type())}
	if b.rows == 0 {
		return result, nil
	}
	used, input := expr.Columns(e), vector.Batch{Rows: b.rows}
	for _, column := range used {
		input.Columns = append(input.Columns, b.known[column.Name])
	}
	output, err := expr.Compile(used, e).Run(nil, input)
	if err == nil {
		result.Values = vector.Flatten(nil, output[0])
	}
	return result, err
}

func (b *block) evaluateAll(list []parse.Expr) (columns []pack.Column, err error) {
	columns = make([]pack.Column, len(list))
	for i, e := range list {
		if columns[i], err = b.evaluate(e, nil); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// columns returns the named columns of the table.
func (b *block) columns(names []string) ([]pack.Column, error) {
	columns := make([]pack.Column, len(names))
	for i, name := range names {
		e, err := b.find(name)
		if err != nil {
			return nil, err
		}
		columns[i] = pack.Column{Name: name, Type: e.Type(), Values: b.known[name]}
	}
	return columns, nil
}

func (b *block) batch(columns []pack.Column) vector.Batch {
	batch := vector.Batch{Rows: b.rows}
	for _, column := range columns {
		batch.Columns = append(batch.Columns, column.Values)
	}
	return batch
}
