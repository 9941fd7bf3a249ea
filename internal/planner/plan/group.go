package plan

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// Aggregate gives a row for each group: its Keys, then the result of each call.
// Without keys it gives one row even for no input, unless SkipEmpty is set.
type Aggregate struct {
	Unary
	Keys      []*expr.Column
	Calls     []AggregateCall
	SkipEmpty bool
	MaxGroups int64 // more are an error; 0 is no limit

	// Top, if its Limit is not 0, says that only the first Limit groups in that order of
	// the node's own columns are wanted, or with no keys any Limit groups. The node
	// may leave out the others.
	Top Top
}

// An AggregateCall is one aggregate function of a node.
type AggregateCall struct {
	Func   *aggregate.Func
	Args   []*expr.Column
	Output *expr.Column
}

// Call returns the result of an aggregate function without parameters, which it adds if need be.
func (a *Aggregate) Call(env *function.Env, name string, args ...*expr.Column) (*expr.Column, error) {
	for _, call := range a.Calls {
		if call.Func.Name == name && slices.Equal(call.Args, args) {
			return call.Output, nil
		}
	}
	var argTypes []*types.Type
	for _, arg := range args {
		argTypes = append(argTypes, arg.Type())
	}
	f, err := registry.Resolve(env, name, nil, argTypes)
	if err != nil {
		return nil, err
	}
	output := expr.NewColumn(name+"("+expr.Join(args)+")", f.Type)
	a.Calls = append(a.Calls, AggregateCall{Func: f, Args: args, Output: output})
	return output, nil
}

// OfNoRows returns the call's result for an empty group.
func (c AggregateCall) OfNoRows() (*expr.Const, error) {
	states := c.Func.New(nil)
	states.Resize(1)
	result, err := states.Results(nil, []uint32{0})
	if err != nil {
		return nil, err
	}
	return expr.NewConst(c.Output.Type(), result), nil
}

func (a *Aggregate) Columns() []*expr.Column {
	columns := slices.Clone(a.Keys)
	for _, call := range a.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

// Expand prepares for GROUPING SETS, ROLLUP and CUBE. It gives each row once for every set,
// with Masked and SetNumber after the input's columns. Masked[i] is Keys[i] if the set
// has i, and otherwise its type's default.
type Expand struct {
	Unary
	Keys, Masked []*expr.Column
	Sets         [][]int
	SetNumber    *expr.Column // UInt64
}

func (e *Expand) Columns() []*expr.Column {
	return slices.Concat(e.Input.Columns(), e.Masked, []*expr.Column{e.SetNumber})
}

// Distinct keeps the first row for each value of Keys. It keeps its input's order,
// and streams: under a Limit it stops early.
type Distinct struct {
	Unary
	Keys []*expr.Column
	// BestEffort lets rows through unchecked once the keys outgrow memory. It is for
	// readers that hold all rows, which should meet their limit before the disk is full.
	BestEffort bool
}

// LimitBy skips Offset rows and then keeps Count for each value of Keys, in its input's order.
type LimitBy struct {
	Unary
	Keys          []*expr.Column
	Offset, Count uint64
}
