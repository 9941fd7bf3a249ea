package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A join is two relations side by side.
type join struct {
	block       *block
	left, right side
	kind        parse.JoinKind
	strictness  parse.Strictness
	conditions  []expr.Expr
	using       []usingKey
	// joined is false while ON is bound, which sees the values from before the join.
	joined bool
}

// A side is one input of a join.
type side struct {
	relation
	optional bool // the result has rows that this side has no part in
	useNulls bool
	// What such rows hold is the default of a value's type, not the value of its columns'
	// defaults. So ALIAS columns, constants and Nullable forms are computed before the join.
	before  plan.Project
	columns expr.Map[*expr.Column]
}

// A usingKey is one name of USING.
type usingKey struct {
	name        string
	left, right expr.Expr // as the sides have them
	common      *types.Type
}

func (s *scope) join(syntax *parse.Join) error {
	right, err := s.table(syntax.Right)
	if err != nil {
		return err
	}
	j := &join{block: s.block, left: side{relation: s.block.from}, right: side{relation: right}, kind: syntax.Kind, strictness: syntax.Strictness}
	switch {
	case j.kind == parse.CrossJoin || j.kind == parse.CommaJoin:
		j.kind, j.strictness = parse.InnerJoin, parse.AllMatches
	case j.strictness == parse.DefaultStrictness && s.env.Settings.JoinStrictness == "ANY":
		j.strictness = parse.AnyMatch
	case j.strictness == parse.DefaultStrictness:
		j.strictness = parse.AllMatches
	}
	j.left.optional = j.kind == parse.RightJoin || j.kind == parse.FullJoin
	j.right.optional = j.kind == parse.LeftJoin || j.kind == parse.FullJoin
	j.left.useNulls, j.right.useNulls = s.env.Settings.JoinUseNulls, s.env.Settings.JoinUseNulls
	s.block.from = j
	defer func() { j.joined = true; s.forgetAliases() }()
	if syntax.On == nil {
		return s.using(j, syntax)
	}
	on, err := s.condition(syntax.On, "ON")
	if err == nil {
		j.conditions = expr.Conjuncts(on)
	}
	return err
}

func (s *scope) using(j *join, syntax *parse.Join) error {
	keys := syntax.Using
	if syntax.Natural {
		for _, name := range j.right.names() {
			if slices.Contains(j.left.names(), name) {
				keys = append(keys, &parse.Ident{Parts: []string{name}})
			}
		}
	}
	for i, e := range keys {
		key, err := s.usingKey(j, e)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(j.using, func(other usingKey) bool { return other.name == key.name }) {
			continue
		}
		comparison := "equals"
		if j.strictness == parse.AsofMatch && i == len(keys)-1 {
			comparison = "greaterOrEquals"
		}
		condition, err := s.apply(comparison, key.left, key.right)
		if err != nil {
			return err
		}
		if j.kind == parse.RightJoin {
			s.block.taken = append(s.block.taken, key.name)
		}
		j.using, j.conditions = append(j.using, key), append(j.conditions, condition)
	}
	return nil
}

func (s *scope) usingKey(j *join, e parse.Expr) (key usingKey, err error) {
	leftName, rightName := e, e
	if aliased, ok := e.(*parse.Aliased); ok {
		leftName, rightName = aliased.Expr, &parse.Ident{Parts: []string{aliased.Name}}
	}
	ident, ok := rightName.(*parse.Ident)
	if !ok {
		return key, errors.New("USING takes the names of columns")
	}
	key.name = strings.Join(ident.Parts, ".")
	right, err := j.right.resolve(ident.Parts)
	if err != nil {
		return key, err
	}
	left, err := j.left.resolve(ident.Parts)
	if err == nil && leftName != rightName {
		s.block.from = j.left.relation
		left.Expr, err = s.expr(leftName)
		s.block.from = j
	}
	if err != nil {
		return key, err
	}
	if key.left, key.right = left.Expr, right.Expr; key.left == nil || key.right == nil {
		return key, fmt.Errorf("unknown column %q: USING needs it on both sides of the join", key.name)
	}
	key.common, err = types.Common(key.left.Type(), key.right.Type())
	return key, err
}

// lift returns what a value of this side is after the join.
func (s *side) lift(env *function.Env, value expr.Expr) (expr.Expr, error) {
	if !s.optional {
		return value, nil
	}
	if s.useNulls {
		var err error
		if value, err = expr.Cast(env, value, value.Type().OrNull()); err != nil {
			return nil, err
		}
	}
	if column, ok := value.(*expr.Column); ok {
		return column, nil
	}
	column, ok := s.columns.Get(value)
	if !ok {
		column = s.before.Add(value)
		s.columns.Put(value, column)
	}
	return column, nil
}

// through is lift for a field. A key of USING has the type that both sides share.
func (j *join) through(from *side, f field) (field, error) {
	if !j.joined || f.Expr == nil {
		return f, nil
	}
	var err error
	if key := j.keyOf(f); key != nil {
		if f.Expr, err = expr.Cast(j.block.env, f.Expr, key.common); err != nil {
			return f, err
		}
	}
	f.Expr, err = from.lift(j.block.env, f.Expr)
	return f, err
}

func (j *join) keyOf(f field) *usingKey {
	for i, key := range j.using {
		if key.name == f.name && (expr.Equal(key.left, f.Expr) || expr.Equal(key.right, f.Expr)) {
			return &j.using[i]
		}
	}
	return nil
}

// merged returns the one column that USING makes of two.
func (j *join) merged(key usingKey) (field, error) {
	left, err := j.through(&j.left, field{named: named{key.left, key.name}})
	if err != nil || !j.left.optional {
		return left, err
	}
	right, err := j.through(&j.right, field{named: named{key.right, key.name}})
	if err != nil || !j.right.optional {
		return right, err
	}
	hasLeft, err := j.left.lift(j.block.env, expr.Bool(true))
	if err == nil {
		left.Expr, err = j.block.apply("if", hasLeft, left.Expr, right.Expr)
	}
	if err == nil {
		left.Expr, err = expr.Cast(j.block.env, left.Expr, right.Type())
	}
	return left, err
}

func (j *join) resolve(parts []string) (field, error) {
	name := strings.Join(parts, ".")
	for _, key := range j.using {
		if key.name == name {
			return j.merged(key)
		}
	}
	left, err := j.left.resolve(parts)
	if err != nil {
		return left, err
	}
	right, err := j.right.resolve(parts)
	switch {
	case err != nil:
		return right, err
	case left.Expr == nil || right.Expr != nil && byAlias(right) && !byAlias(left):
		return j.through(&j.right, right)
	case right.Expr != nil && left.qualifier == "" && j.block.joins > 1 && !j.equates(left.Expr, right.Expr):
		return field{}, fmt.Errorf("column %s is ambiguous: several of the joined tables have it", name)
	}
	return j.through(&j.left, left)
}

// byAlias reports whether a name begins with the one that its table goes by. In
// FROM t AS a JOIN t, the name t.x means the second.
func byAlias(f field) bool { return f.qualifier != "" && f.qualifier == f.table.qualifier() }

// equates reports whether two values are the same in every row of the result.
func (j *join) equates(left, right expr.Expr) bool {
	return j.kind == parse.InnerJoin && slices.ContainsFunc(j.conditions, func(condition expr.Expr) bool {
		sides := expr.CallOf(condition, "equals")
		return slices.Contains(sides, left) && slices.Contains(sides, right)
	})
}

func (j *join) star(only *table) (fields []field, err error) {
	if only == nil {
		if fields, err = each(j.using, j.merged); err != nil {
			return nil, err
		}
	}
	for _, from := range []*side{&j.left, &j.right} {
		own, err := from.star(only)
		if err != nil {
			return nil, err
		}
		for _, f := range own {
			if only == nil && j.keyOf(f) != nil {
				continue
			}
			if f, err = j.through(from, f); err != nil {
				return nil, err
			}
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func (j *join) tables() []*table { return slices.Concat(j.left.tables(), j.right.tables()) }
func (j *join) names() []string  { return slices.Concat(j.left.names(), j.right.names()) }

func (j *join) build() (plan.Node, error) {
	node := &plan.Join{Kind: j.kind, Strictness: j.strictness}
	var err error
	if node.Left, err = j.left.build(); err != nil {
		return nil, err
	}
	if node.Right, err = j.right.build(); err != nil {
		return nil, err
	}
	columns := slices.Concat(node.Left.Columns(), node.Right.Columns())
	for _, condition := range j.conditions {
		if slices.ContainsFunc(expr.Columns(condition), func(c *expr.Column) bool { return !slices.Contains(columns, c) && !j.block.binder.params[c] }) {
			return nil, fmt.Errorf("the condition %s of ON must use only columns of the joined tables", condition)
		}
	}
	return node, node.OnWritten(j.block.env, j.conditions)
}

func (s *side) build() (plan.Node, error) {
	node, err := s.relation.build()
	if err != nil || len(s.before.Output) == 0 {
		return node, err
	}
	project := plan.PassThrough(node)
	project.Output, project.Exprs = append(project.Output, s.before.Output...), append(project.Exprs, s.before.Exprs...)
	return project, nil
}
