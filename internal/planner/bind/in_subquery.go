package bind

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A comparison is the two sides of x IN (subquery), as they are brought to one type.
//
// ClickHouse converts x to the members' type, and finds nothing where that fails. So a DateTime is
// among the Dates that it falls on, but a Date only among the DateTimes of its midnight. Where no
// value changes on the way, the members are converted instead, and indexes on x can serve.
type comparison struct {
	*scope
	matchesNull bool
	converted   []expr.Expr // for the outer row: its value has a counterpart among the members' type
	usable      []expr.Expr // for a member: it can equal a value
}

func (s *scope) inSubquery(kind inKind, left expr.Expr, syntax parse.Query) (expr.Expr, error) {
	query, err := s.nested(syntax)
	if err != nil {
		return nil, err
	}
	member, err := s.memberOf(query.Query, left.Type().Bare())
	if err != nil {
		return nil, err
	}
	// One column of tuples is compared whole, and NULL in it is a value like any other.
	if len(query.Names) == 1 && query.Node.Columns()[0].Type().Kind == types.KindTuple && !left.Type().IsNullable() {
		kind.matchesNull = true
	}
	c := &comparison{scope: s, matchesNull: kind.matchesNull}
	sought, alike, err := c.align(left, member)
	if err != nil {
		return nil, fmt.Errorf("%s IN a subquery of %s: %w", left.Type(), member.Type(), err)
	}
	members, err := c.members(query.Node, alike, sought.Type())
	switch {
	case err != nil:
		return nil, err
	case query.isCorrelated():
		return c.correlated(kind, query, left, sought, members)
	}
	set, err := s.slot(query.text, plan.Set, distinctMembers(members), types.Array(members.Columns()[0].Type()))
	if err != nil {
		return nil, err
	}
	if c.converted == nil {
		return expr.NewCall(s.env, kind.function(), sought, set)
	}
	found, err := expr.NewCall(s.env, inKind{matchesNull: kind.matchesNull}.function(), sought, set)
	if err != nil {
		return nil, err
	}
	return c.result(kind, left, found)
}

// memberOf returns what each row of a query adds to the set: its values, or the elements of its one array.
func (s *scope) memberOf(query *Query, sought *types.Type) (expr.Expr, error) {
	columns := query.Node.Columns()
	if t := columns[0].Type(); len(columns) == 1 && t.Kind == types.KindArray && nesting(t) > nesting(sought) {
		elements := []*expr.Column{expr.NewColumn("member", t.Elem())}
		query.Node = &plan.ArrayJoin{Unary: plan.Unary{Input: query.Node}, Arrays: columns, Elements: elements, Output: elements}
	}
	member, err := s.rowOf(query)
	if err == nil && sought.Kind == types.KindTuple && len(sought.Elems) == 1 && member.Type().Bare().Kind != types.KindTuple {
		return s.apply("tuple", member)
	}
	return member, err
}

// align returns a value and a member in types that differ at most in Nullable and LowCardinality.
func (c *comparison) align(left, member expr.Expr) (_, _ expr.Expr, err error) {
	from, to := left.Type().Plain().Bare(), member.Type().Plain().Bare()
	if isErratic(from, to) || c.matchesNull && member.Type().IsNullable() && from.IsString() && !to.IsString() && to.Kind != types.KindNothing {
		return nil, nil, errs.Unsupported("a search for %s among %s; cast one to the other", from, member.Type())
	}
	if member.Type().IsNullable() && (!c.matchesNull || !left.Type().IsNullable()) {
		if member, err = c.present(&c.usable, member, nil); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case from.Kind == types.KindTuple && to.Kind == types.KindTuple && len(to.Elems) > 0 && !left.Type().IsNullable():
		return c.alignFields(left, member)
	case from.Equal(to):
		return left, member, nil
	case from.Kind == types.KindNothing:
		left, err = expr.Cast(c.env, left, to.OrNull())
		return left, member, err
	case to.Kind == types.KindNothing || comparesExactly(from, to):
		member, err = c.convert(&c.usable, member, from)
		return left, member, err
	}
	left, err = c.convert(&c.converted, left, to)
	return left, member, err
}

// isErratic reports whether what ClickHouse finds for a pair of types follows no rule that it states.
func isErratic(from, to *types.Type) bool {
	return from.IsNumber() && (to.Kind == types.KindIPv4 || to.IsEnum() && from.Width() > to.Width()) ||
		to.Kind == types.KindBool && !from.IsNumber() ||
		from.Kind == types.KindDateTime64 && to.IsNumber() ||
		from.IsInteger() && from.Width() > 8 && to.Kind == types.KindDecimal
}

// comparesExactly reports whether values of two types meet in the same way in either of them.
func comparesExactly(a, b *types.Type) bool {
	whole := func(t *types.Type) bool { return t.IsInteger() && t.Kind != types.KindBool }
	return whole(a) && whole(b) || a.IsDateTime() && a.Kind == b.Kind && a.Scale == b.Scale ||
		a.Kind == types.KindDecimal && b.Kind == a.Kind && a.Scale == b.Scale
}

func (c *comparison) alignFields(left, member expr.Expr) (_, _ expr.Expr, err error) {
	count := len(left.Type().Bare().Elems)
	if have := len(member.Type().Bare().Elems); have != count {
		return nil, nil, fmt.Errorf("%d values are sought among rows of %d", count, have)
	}
	lefts, members, changed := make([]expr.Expr, count), make([]expr.Expr, count), false
	for i := range count {
		own, err := c.field(left, i)
		if err == nil {
			members[i], err = c.field(member, i)
		}
		if err == nil {
			lefts[i], members[i], err = c.align(own, members[i])
		}
		if err != nil {
			return nil, nil, err
		}
		changed = changed || lefts[i] != own
	}
	if changed {
		if left, err = c.apply("tuple", lefts...); err != nil {
			return nil, nil, err
		}
	}
	member, err = c.apply("tuple", members...)
	return left, member, err
}

func (c *comparison) field(tuple expr.Expr, i int) (expr.Expr, error) {
	if fields := expr.CallOf(tuple, "tuple"); fields != nil {
		return fields[i], nil
	}
	return c.apply("tupleElement", tuple, expr.Unsigned(uint64(i+1)))
}

// convert casts a value, and adds the condition that this succeeds.
func (c *comparison) convert(conditions *[]expr.Expr, value expr.Expr, to *types.Type) (expr.Expr, error) {
	if value.Type().Bare().Kind == types.KindNothing {
		return expr.NewConst(to.OrNull(), vector.Default(to.OrNull())), nil
	}
	if !to.CanBeNullable() {
		return c.apply("accurateCast", value, expr.Text(to.String()))
	}
	converted, err := c.apply("accurateCastOrNull", value, expr.Text(to.String()))
	if err != nil {
		return nil, err
	}
	if from := value.Type().Bare(); from.Kind == types.KindDateTime64 && (to.IsDate() || to.Kind == types.KindDateTime) {
		second, err := c.apply("toStartOfSecond", value) // a fraction of a second finds nothing
		if err == nil {
			second, err = c.apply("isNotDistinctFrom", value, second)
		}
		if *conditions = append(*conditions, second); err != nil {
			return nil, err
		}
	}
	if c.matchesNull && value.Type().IsNullable() {
		_, err = c.present(conditions, converted, value)
		return converted, err
	}
	return c.present(conditions, converted, nil)
}

// present strips Nullable from a value, and adds the condition that it is not NULL, or that its original was too.
func (c *comparison) present(conditions *[]expr.Expr, value, original expr.Expr) (expr.Expr, error) {
	condition, err := c.apply("isNotNull", value)
	if err == nil && original != nil {
		if original, err = c.apply("isNull", original); err == nil {
			condition, err = c.apply("or", condition, original)
		}
	}
	if *conditions = append(*conditions, condition); err != nil || value.Type().IsNull() {
		return value, err
	}
	return c.apply("assumeNotNull", value)
}

// members returns the plan of the set's one column.
func (c *comparison) members(rows plan.Node, member expr.Expr, sought *types.Type) (plan.Node, error) {
	t := sought.Plain()
	if !c.matchesNull {
		t = t.Bare()
	}
	usable, err := expr.And(c.env, c.usable...)
	if constant, ok := usable.(*expr.Const); err != nil || ok && !constant.IsTrue() || t.Kind == types.KindNothing {
		return &plan.Values{Output: []*expr.Column{expr.NewColumn("member", t)}}, err
	}
	if member, err = expr.Cast(c.env, member, t); err != nil {
		return nil, err
	}
	return project(plan.NewFilter(rows, usable), member), nil
}

func (c *comparison) correlated(kind inKind, query *nested, left, sought expr.Expr, members plan.Node) (expr.Expr, error) {
	equality := "equals"
	if kind.matchesNull {
		equality = "isNotDistinctFrom"
	}
	condition, err := c.apply(equality, query.param(c.binder, sought), members.Columns()[0])
	if err != nil {
		return nil, err
	}
	found, err := c.mark(query, members, condition)
	if err != nil {
		return nil, err
	}
	return c.result(kind, left, found)
}

// result completes an IN from whether the converted value was found.
func (c *comparison) result(kind inKind, left, found expr.Expr) (expr.Expr, error) {
	found, err := expr.And(c.env, append(c.converted, found)...)
	if err == nil && found.Type().IsNullable() {
		found, err = c.apply("ifNull", found, expr.Bool(false))
	}
	if err != nil {
		return nil, err
	}
	return c.finishIn(kind, left, found)
}

// distinctMembers keeps a set as small as its distinct members, and lets the workers find those.
// It leaves alone a query that has grouped its rows already.
func distinctMembers(query plan.Node) plan.Node {
	for node := query; ; node = *node.Inputs()[0] {
		switch node.(type) {
		case *plan.Project, *plan.Filter, *plan.Sort, *plan.With:
		case *plan.Distinct, *plan.Aggregate, *plan.Limit, *plan.Values:
			return query
		default:
			return &plan.Distinct{Unary: plan.Unary{Input: query}, Keys: query.Columns(), BestEffort: true}
		}
	}
}
