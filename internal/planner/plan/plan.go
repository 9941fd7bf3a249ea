// Package plan is the tree of operators that answers a query. The binder makes it, the
// optimizer changes it in place, and the engine runs it.
//
// Nodes refer to values by *expr.Column. A node that passes a value on unchanged keeps
// its column. Only Project, Filter, Scan and a join's residual evaluate expressions.
package plan

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A Node is one operator.
type Node interface {
	// Columns returns the columns of the node's batches, in order.
	Columns() []*expr.Column
	// Inputs returns the places that hold the nodes below, so that a pass can replace them.
	Inputs() []*Node
}

// Unary is the part of a node that has one input and, unless it says otherwise, that input's columns.
type Unary struct{ Input Node }

func (u *Unary) Columns() []*expr.Column { return u.Input.Columns() }
func (u *Unary) Inputs() []*Node         { return []*Node{&u.Input} }

// Values gives rows that are in memory, in order.
type Values struct {
	Output  []*expr.Column
	Batches []vector.Batch
}

func (v *Values) Columns() []*expr.Column { return v.Output }
func (v *Values) Inputs() []*Node         { return nil }

// Numbers gives Count UInt64 values from Start, Step apart and in order.
type Numbers struct {
	Column             *expr.Column
	Start, Count, Step uint64
	// Conditions hold for every number that the query goes on to use. Others may be left out.
	Conditions []expr.Expr
}

func (n *Numbers) Columns() []*expr.Column { return []*expr.Column{n.Column} }
func (n *Numbers) Inputs() []*Node         { return nil }

// Stream gives rows that can only be read from front to back, such as those of a Log table.
type Stream struct {
	Name   string // of the table
	Output []*expr.Column
	Rows   float64 // an estimate
	// Read gives emit the rows in some of the columns, as borrowed batches of any size.
	Read func(a *vector.Arena, columns []*expr.Column, emit func(vector.Batch) error) error
}

func (s *Stream) Columns() []*expr.Column { return s.Output }
func (s *Stream) Inputs() []*Node         { return nil }

// Filter keeps the rows for which Condition is neither zero nor NULL.
type Filter struct {
	Unary
	Condition expr.Expr
	Output    []*expr.Column // those of the input that are still needed
}

func (f *Filter) Columns() []*expr.Column { return f.Output }

// NewFilter filters input and keeps all its columns.
func NewFilter(input Node, condition expr.Expr) *Filter {
	return &Filter{Unary{input}, condition, input.Columns()}
}

// Project computes Output[i] as Exprs[i], which may be that same column. A column may
// occur more than once.
type Project struct {
	Unary
	Output []*expr.Column
	Exprs  []expr.Expr
}

func (p *Project) Columns() []*expr.Column { return p.Output }

// PassThrough returns a Project that gives its input's columns.
func PassThrough(input Node) *Project {
	return Select(input, input.Columns())
}

// Add appends a new column with e's value.
func (p *Project) Add(e expr.Expr) *expr.Column {
	column := expr.ColumnFor(e)
	p.Output, p.Exprs = append(p.Output, column), append(p.Exprs, e)
	return column
}

// Compute returns a column of *node that holds e's value, and puts a Project on top if it needs one.
func Compute(node *Node, e expr.Expr) *expr.Column {
	if column, ok := e.(*expr.Column); ok {
		return column
	}
	project := PassThrough(*node)
	*node = project
	return project.Add(e)
}

// ArrayJoin repeats each row for every element of its arrays, which must be equally long.
type ArrayJoin struct {
	Unary
	Arrays   []*expr.Column // arrays or maps, of the input
	Elements []*expr.Column // one for each of Arrays
	Left     bool           // an empty array counts as one default element
	Output   []*expr.Column // some of the input's columns and Elements
}

func (a *ArrayJoin) Columns() []*expr.Column { return a.Output }

// Union gives the rows of all its branches, whose columns match Output by position and type.
// With one thread, or little work, branches come in order.
type Union struct {
	Branches []Node
	Output   []*expr.Column
}

func (u *Union) Columns() []*expr.Column { return u.Output }

func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range u.Branches {
		inputs[i] = &u.Branches[i]
	}
	return inputs
}

// Intersect gives the rows of Left that have, or with Except lack, an equal partner in Right,
// whose columns match by position and type. Each row of Right is a partner once. NULL equals NULL.
type Intersect struct {
	Left, Right Node
	Except      bool
}

func (i *Intersect) Columns() []*expr.Column { return i.Left.Columns() }
func (i *Intersect) Inputs() []*Node         { return []*Node{&i.Left, &i.Right} }
