package plan

import (
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// Join pairs the rows of Left and Right that agree in all Keys and satisfy Residual.
// With neither it is a cross join. The missing side of an unmatched row holds its types'
// defaults: for join_use_nulls the binder has made those columns Nullable.
type Join struct {
	Left, Right Node
	Kind        parse.JoinKind   // InnerJoin, LeftJoin, RightJoin, FullJoin or PasteJoin
	Strictness  parse.Strictness // never DefaultStrictness
	Keys        []JoinKey
	Residual    expr.Expr // over the columns of both sides; may be nil
	Asof        *Asof
	Output      []*expr.Column // some of the columns of both sides

	// The rest is set by the last passes. It changes no result.

	Filters []*KeyFilter // of some of Keys, for scans below Left
	// LeftSorted says that the left rows tend to come in the order of the first key.
	LeftSorted bool
	// Alternatives are sets of keys, for a join that has none. Every match agrees in all of some set.
	Alternatives [][]Sides
	Band         *Band
}

// Sides is an expression of each side of a join. Their types differ at most in Nullable and LowCardinality.
type Sides struct{ Left, Right expr.Expr }

// A Band holds for every match: Right is at most, or at least, Left. One of the two may be nil.
type Band struct{ AtMost, AtLeast *Sides }

// A JoinKey is two columns whose types differ at most in Nullable and LowCardinality.
type JoinKey struct {
	Left, Right *expr.Column
	NullSafe    bool // NULL equals NULL; then both columns are Nullable or neither is
}

// Asof chooses the nearest of the right rows for which "Left Comparison Right" holds.
type Asof struct {
	JoinKey
	Comparison string // "less", "lessOrEquals", "greater" or "greaterOrEquals"
}

func (j *Join) Columns() []*expr.Column { return j.Output }
func (j *Join) Inputs() []*Node         { return []*Node{&j.Left, &j.Right} }

// KeepsLeft reports whether left rows without a match are in the result.
func (j *Join) KeepsLeft() bool {
	return (j.Kind == parse.LeftJoin || j.Kind == parse.FullJoin) && j.Strictness != parse.SemiMatch
}

// KeepsRight reports whether right rows without a match are in the result.
func (j *Join) KeepsRight() bool {
	return (j.Kind == parse.RightJoin || j.Kind == parse.FullJoin) && j.Strictness != parse.SemiMatch
}

// Swap has the sides change places, so that the other one builds. It is not for ASOF and PASTE joins.
func (j *Join) Swap() {
	j.Left, j.Right = j.Right, j.Left
	for i, key := range j.Keys {
		j.Keys[i].Left, j.Keys[i].Right = key.Right, key.Left
	}
	switch j.Kind {
	case parse.LeftJoin:
		j.Kind = parse.RightJoin
	case parse.RightJoin:
		j.Kind = parse.LeftJoin
	}
}
