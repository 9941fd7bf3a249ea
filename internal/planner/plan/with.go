package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// With gives the rows of its input, and declares the plans that they may depend on.
// Each of those runs once, when it is first needed.
type With struct {
	Unary
	Subqueries []*Subquery
	Tables     []*Materialized // each reads only those before it
}

func (w *With) Inputs() []*Node {
	inputs := []*Node{&w.Input}
	for _, subquery := range w.Subqueries {
		inputs = append(inputs, &subquery.Query)
	}
	for _, table := range slices.Backward(w.Tables) { // so that a table comes after all its readers
		inputs = append(inputs, &table.Query)
	}
	return inputs
}

// A Subquery fills a slot from the rows of a query.
type Subquery struct {
	Slot  *expr.Slot
	Kind  SubqueryKind
	Query Node
}

// Value returns what fills the slot, given the values of the query's one column.
func (s *Subquery) Value(env *function.Env, values vector.Vector) (*expr.Const, error) {
	switch t := s.Slot.Type(); {
	case s.Kind == Set:
		return expr.NewConst(t, vector.ArrayOf(values)), nil
	case values.Len() > 1:
		return nil, errors.New(ManyRows)
	case values.Len() == 1:
		value, err := expr.Cast(env, expr.NewConst(s.Query.Columns()[0].Type(), values), t)
		if err != nil {
			return nil, err
		}
		return expr.Evaluate(env, value)
	case !t.IsNullable():
		return nil, fmt.Errorf("a scalar subquery gave no row, and %s cannot be NULL", t)
	default:
		return expr.NewConst(t, vector.Default(t)), nil
	}
}

// A SubqueryKind says how rows become a slot's value.
type SubqueryKind uint8

const (
	// Scalar is the value of the one column in the only row, or NULL if there is no row.
	Scalar SubqueryKind = iota
	// Set is the array of the one column's values.
	Set
)

// ManyRows is the message for a scalar subquery that has several values.
const ManyRows = "a scalar subquery gave more than one row"

// Materialized is rows that are computed once and kept, for several readers.
type Materialized struct {
	Name  string
	Query Node
	// IsWork marks the table of a Recursive. Its Query only names the columns.
	IsWork bool
}

// Read returns a reader of all the table's columns, under new ones.
func (m *Materialized) Read() *Reread {
	read := &Reread{Table: m, Sources: m.Query.Columns()}
	for _, column := range read.Sources {
		read.Output = append(read.Output, expr.ColumnFor(column))
	}
	return read
}

// Reread gives the rows of a materialized table. Output[i] is its column Sources[i].
type Reread struct {
	Table           *Materialized
	Sources, Output []*expr.Column
}

func (r *Reread) Columns() []*expr.Column { return r.Output }
func (r *Reread) Inputs() []*Node         { return nil }

// CTE marks one use of a query that WITH has named. Uses of one Definition have the same rows.
type CTE struct {
	Unary
	Definition *parse.With
}

// Recursive gives the rows of Start, and then those of Step until a round has none.
// Both match Output by position. In each round, Work holds the rows of the one before.
type Recursive struct {
	Start, Step Node
	Work        *Materialized
	MaxDepth    int
	Output      []*expr.Column
}

func (r *Recursive) Columns() []*expr.Column { return r.Output }
func (r *Recursive) Inputs() []*Node         { return []*Node{&r.Start, &r.Step} }
