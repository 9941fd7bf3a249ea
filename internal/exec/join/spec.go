package join

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A spec is a plan.Join made ready to run. It never changes.
type spec struct {
	node *plan.Join
	team *workers.Team
	out  workers.Sink

	keepsLeft, keepsRight bool // rows without a match are in the result
	takesFirst            bool // a probe row is done after one match
	claims                bool // a build row is done after one match
	anti                  bool // matches are not in the result

	leftTypes, rightTypes []*types.Type
	output                []int // positions in left, then right
	// keys is the join's own. keySets is that, or else its alternatives.
	keys     keySet
	keySets  []keySet
	residual *expr.Program
	tested   []int // the positions of the residual's columns
}

// A keySet computes keys on either side, as newKeyBatch takes them.
type keySet struct {
	left, right *expr.Program
	nullSafe    []bool
}

func newSpec(node *plan.Join, team *workers.Team, out workers.Sink) *spec {
	all := node.Strictness == parse.AllMatches
	s := &spec{
		node: node, team: team, out: out, keepsLeft: node.KeepsLeft(), keepsRight: node.KeepsRight(),
		takesFirst: !all && node.Kind != parse.RightJoin,
		claims:     !all && node.Kind != parse.LeftJoin && node.Asof == nil,
		anti:       node.Strictness == parse.AntiMatch,
		leftTypes:  typesOf(node.Left.Columns()), rightTypes: typesOf(node.Right.Columns()),
	}
	both := slices.Concat(node.Left.Columns(), node.Right.Columns())
	s.output = positions(both, s.withLeftKeys(node.Output))
	if node.Residual != nil {
		columns := expr.Columns(node.Residual)
		s.residual, s.tested = expr.Compile(columns, node.Residual), positions(both, columns)
	}
	var keys []plan.Sides
	var nullSafe []bool
	for _, key := range node.Keys {
		keys, nullSafe = append(keys, plan.Sides{Left: key.Left, Right: key.Right}), append(nullSafe, key.NullSafe)
	}
	if node.Asof != nil {
		keys = append(keys, plan.Sides{Left: node.Asof.Left, Right: node.Asof.Right})
	}
	s.keys = s.newKeySet(keys, nullSafe)
	for _, keys := range node.Alternatives {
		s.keySets = append(s.keySets, s.newKeySet(keys, make([]bool, len(keys))))
	}
	if s.keySets == nil {
		s.keySets = []keySet{s.keys}
	}
	return s
}

func (s *spec) newKeySet(keys []plan.Sides, nullSafe []bool) keySet {
	var left, right []expr.Expr
	for _, key := range keys {
		left, right = append(left, key.Left), append(right, key.Right)
	}
	return keySet{expr.Compile(s.node.Left.Columns(), left...), expr.Compile(s.node.Right.Columns(), right...), nullSafe}
}

// withLeftKeys replaces right keys by the left ones where those have the same values, and are nearer.
func (s *spec) withLeftKeys(columns []*expr.Column) []*expr.Column {
	columns = slices.Clone(columns)
	for _, key := range s.node.Keys {
		if at := slices.Index(columns, key.Right); at >= 0 && !s.keepsLeft && !s.keepsRight && key.Left.Type().Equal(key.Right.Type()) {
			columns[at] = key.Left
		}
	}
	return columns
}

// firstOnly reports whether only the first build row with a key can ever be given.
func (s *spec) firstOnly() bool { return s.takesFirst && s.residual == nil && s.node.Asof == nil }

// keysOf returns the join's own keys for rows of one side.
func (s *spec) keysOf(a *vector.Arena, side *expr.Program, batch vector.Batch) (keyBatch, error) {
	columns, err := side.Run(a, batch)
	return newKeyBatch(a, vector.Batch{Columns: columns, Rows: batch.Rows}, s.keys.nullSafe), err
}

func positions(all, some []*expr.Column) []int {
	found := make([]int, len(some))
	for i, column := range some {
		found[i] = slices.Index(all, column)
	}
	return found
}

func typesOf(columns []*expr.Column) []*types.Type {
	list := make([]*types.Type, len(columns))
	for i, column := range columns {
		list[i] = column.Type()
	}
	return list
}

func defaultsOf(list []*types.Type, rows int) vector.Batch {
	batch := vector.Batch{Rows: rows}
	for _, t := range list {
		batch.Columns = append(batch.Columns, vector.Repeat(vector.Default(t), rows))
	}
	return batch
}
