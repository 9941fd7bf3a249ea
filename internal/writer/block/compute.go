package block

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/encode"
	"github.com/mergetree/mergetree/internal/writer/pack"
	"github.com/mergetree/mergetree/parse"
)

// find returns a column of the table, whose values are then known, or nil.
func (b *Block) find(name string) (expr.Expr, error) {
	column := b.Table.Column(name)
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
		return nil, Circular(name)
	}
	return b.plan.ColumnOf(plan.Origin{Name: name}, column.Type), nil
}

func (b *Block) compute(column *catalog.Column) (vector.Vector, error) {
	given := b.given[column.Name]
	if given.Values != nil && given.Values.Len() == b.Rows {
		return given.Values, nil
	}
	defaults, err := b.defaults(column)
	if given.Values == nil || err != nil {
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
func (b *Block) defaults(column *catalog.Column) (vector.Vector, error) {
	if column.Default != nil {
		computed, err := b.Evaluate(column.Default, column.Type)
		return computed.Values, err
	}
	if owner, ok := encode.NestedOwner(column.Name, column.Type); ok && column.Type.Kind == types.KindArray {
		isSibling := func(other *catalog.Column) bool {
			given := b.given[other.Name]
			return other != column && IsMemberOf(owner)(other) && given.Values != nil && given.Values.Len() == b.Rows
		}
		if at := slices.IndexFunc(b.Table.Columns, isSibling); at >= 0 {
			offsets := offsetsOf(b.given[b.Table.Columns[at].Name].Values)
			elems, err := Zeros(column.Type.Elem(), offsets[b.Rows])
			return &vector.Array{Offsets: offsets, Elems: elems}, err
		}
	}
	if b.given[column.Name].Values == nil {
		return registry.FillDefaults(nil, column.Type, vector.Repeat(scan.TypeDefault(column.Type), b.Rows))
	}
	return Zeros(column.Type, b.Rows)
}

// Zeros repeats a type's default. That of an aggregate's state is the state of no rows.
func Zeros(t *types.Type, rows int) (vector.Vector, error) {
	return registry.FillDefaults(nil, t, vector.Repeat(vector.Default(t), rows))
}

// Bind binds an expression over the table's columns.
func (b *Block) Bind(syntax parse.Expr) (expr.Expr, error) {
	return b.binder.Over(syntax, b.Table.ColumnNames(), b.find)
}

// Evaluate computes an expression over the table's columns, as the given type unless that is nil.
func (b *Block) Evaluate(syntax parse.Expr, as *types.Type) (pack.Column, error) {
	e, err := b.Bind(syntax)
	if err == nil && as != nil {
		e, err = expr.Cast(b.binder.Env, e, as)
	}
	if err != nil {
		return pack.Column{}, err
	}
	result := pack.Column{Name: parse.Format(syntax), Type: e.Type(), Values: vector.New(e.Type())}
	if b.Rows == 0 {
		return result, nil
	}
	used, input := expr.Columns(e), vector.Batch{Rows: b.Rows}
	for _, column := range used {
		input.Columns = append(input.Columns, b.known[column.Name])
	}
	output, err := expr.Compile(used, e).Run(nil, input)
	if err == nil {
		result.Values = vector.Flatten(nil, output[0])
	}
	return result, err
}

// EvaluateAll computes each expression in its own type.
func (b *Block) EvaluateAll(list []parse.Expr) (columns []pack.Column, err error) {
	columns = make([]pack.Column, len(list))
	for i, e := range list {
		if columns[i], err = b.Evaluate(e, nil); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// Columns returns the named columns of the table.
func (b *Block) Columns(names []string) ([]pack.Column, error) {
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

// Batch returns the values of columns that have the block's rows.
func (b *Block) Batch(columns []pack.Column) vector.Batch {
	batch := vector.Batch{Rows: b.Rows}
	for _, column := range columns {
		batch.Columns = append(batch.Columns, column.Values)
	}
	return batch
}

// Circular is the error for a column whose expression leads back to it.
func Circular(column string) error {
	return fmt.Errorf("the expression of %s depends on itself", column)
}

// IsMemberOf returns the test for the members of a Nested.
func IsMemberOf(nested string) func(*catalog.Column) bool {
	return func(column *catalog.Column) bool {
		owner, ok := encode.NestedOwner(column.Name, column.Type)
		return ok && owner == nested
	}
}

func offsetsOf(arrays vector.Vector) []int { return vector.Unwrap(nil, arrays).(*vector.Array).Offsets }
