package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// largeSet is the number of rows from which a subquery of IN is joined. A join is built in parallel,
// can spill, and can have the other side build and filter the subquery. A set is quicker to ask, and prunes better.
const largeSet = 1 << 20

// roomPerMember is the free memory that a set must have for each row, or it counts as large too.
const roomPerMember = 512

// joinLargeSets turns x IN (subquery) into a join where the subquery is large.
func (o *optimizer) joinLargeSets(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, with *plan.With) error {
		for _, subquery := range slices.Clone(with.Subqueries) {
			place, call := onlyUse(root, subquery.Slot)
			if subquery.Kind != plan.Set || call == nil {
				continue
			}
			members := subquery.Query
			if distinct, ok := members.(*plan.Distinct); ok {
				members = distinct.Input
			}
			if o.estimator().Rows(members) < float64(min(largeSet, o.env.Budget.Room()/roomPerMember)) {
				continue
			}
			if err := o.joinSet(place, call, members); err != nil {
				return err
			}
			with.Subqueries = slices.DeleteFunc(with.Subqueries, func(other *plan.Subquery) bool { return other == subquery })
			o.forgetSlot(*root, subquery.Slot)
		}
		return nil
	})
}

// onlyUse returns the one IN that tests a slot, and the Filter or Project that has it, if a join can take its place.
func onlyUse(root *plan.Node, slot *expr.Slot) (place *plan.Node, call *expr.Call) {
	uses := 0
	_ = rewrite(root, func(at *plan.Node, node plan.Node) error {
		for _, e := range plan.Exprs(node) {
			expr.Walk(e, func(part expr.Expr) bool {
				if in, ok := part.(*expr.Call); ok && slices.Contains(in.Args, expr.Expr(slot)) && (at != place || !expr.Equal(in, call)) {
					place, call, uses = at, in, uses+1
				}
				return expr.HasSlots(part)
			})
		}
		return nil
	})
	if uses != 1 || call.Func.Name != "in" && call.Func.Name != "notIn" {
		return nil, nil
	}
	switch (*place).(type) {
	case *plan.Filter, *plan.Project:
		sought, input := call.Args[0], *(*place).Inputs()[0]
		fields := soughtFields(sought)
		isScalar := !slices.ContainsFunc(fields, func(e expr.Expr) bool { return !e.Type().Bare().CanBeNullable() || len(expr.Columns(e)) == 0 })
		if isScalar && !expr.CanFail(sought) && !expr.IsVolatile(sought) && expr.UsesOnly(sought, input.Columns()) && !plan.IsOrdered(input) {
			return place, call
		}
	}
	return nil, nil
}

func soughtFields(sought expr.Expr) []expr.Expr {
	if fields := expr.CallOf(sought, "tuple"); fields != nil {
		return fields
	}
	return []expr.Expr{sought}
}

func (o *optimizer) joinSet(place *plan.Node, call *expr.Call, members plan.Node) error {
	input := (*place).Inputs()[0]
	join := &plan.Join{Left: *input, Right: members, Kind: parse.LeftJoin, Strictness: parse.AnyMatch}
	on, err := o.memberEqualities(call.Args[0], members.Columns()[0])
	if err != nil {
		return err
	}
	found := plan.Compute(&join.Right, expr.Bool(true))
	if err := join.On(o.env, on); err != nil {
		return err
	}
	*input = join
	if filter, ok := (*place).(*plan.Filter); ok && (call.Func.Name == "in" || !call.Type().IsNullable()) {
		conjuncts := expr.Conjuncts(filter.Condition)
		rest := slices.DeleteFunc(slices.Clone(conjuncts), func(e expr.Expr) bool { return expr.Equal(e, call) })
		if len(rest) < len(conjuncts) && !slices.ContainsFunc(rest, expr.HasSlots) {
			join.Strictness = map[string]parse.Strictness{"in": parse.SemiMatch, "notIn": parse.AntiMatch}[call.Func.Name]
			return o.filterAround(place, join, rest)
		}
	}
	result, err := o.membership(call, found)
	if err != nil {
		return err
	}
	list := slices.Clone(plan.Exprs(*place))
	for i, e := range list {
		list[i] = expr.Replace(e, func(part expr.Expr) expr.Expr {
			if expr.Equal(part, call) {
				return result
			}
			return nil
		})
	}
	*place = plan.WithExprs(*place, list)
	return nil
}

// filterAround replaces a filter with a join that has taken one of its conditions, and tests the others as early as it can.
func (o *optimizer) filterAround(place *plan.Node, join *plan.Join, conditions []expr.Expr) error {
	columns := (*place).Columns()
	*place = join
	target := place
	if !slices.ContainsFunc(conditions, expr.CanFail) && !slices.ContainsFunc(conditions, expr.IsVolatile) {
		if target = &join.Left; !expr.UsesOnly(join.Keys[0].Left, columns) { // below the making of the key
			target = (*target).Inputs()[0]
		}
	}
	if err := addFilters(o.env, target, conditions); err != nil {
		return err
	}
	*place = plan.Select(*place, columns)
	return nil
}

func (o *optimizer) memberEqualities(sought expr.Expr, member *expr.Column) (on []expr.Expr, err error) {
	for i, field := range soughtFields(sought) {
		var other expr.Expr = member
		if field != sought {
			if other, err = expr.NewCall(o.env, "tupleElement", member, expr.Unsigned(uint64(i+1))); err != nil {
				return nil, err
			}
		}
		equal, err := expr.NewCall(o.env, "equals", field, other)
		if err != nil {
			return nil, err
		}
		on = append(on, equal)
	}
	return on, nil
}

// membership returns the value of an IN or NOT IN, given whether a member was found.
func (o *optimizer) membership(call *expr.Call, found expr.Expr) (_ expr.Expr, err error) {
	if call.Func.Name == "notIn" {
		if found, err = expr.NewCall(o.env, "not", found); err != nil {
			return nil, err
		}
	}
	if call.Type().IsNullable() {
		isNull, err := expr.NewCall(o.env, "isNull", call.Args[0])
		if err == nil {
			found, err = expr.NewCall(o.env, "if", isNull, expr.Null(), found)
		}
		if err != nil {
			return nil, err
		}
	}
	return expr.Cast(o.env, found, call.Type())
}

// forgetSlot drops the hints that use a slot which nothing will fill.
func (o *optimizer) forgetSlot(root plan.Node, slot *expr.Slot) {
	uses := func(condition expr.Expr) (found bool) {
		expr.Walk(condition, func(e expr.Expr) bool {
			found = found || e == slot
			return expr.HasSlots(e)
		})
		return found
	}
	for node := range plan.All(root) {
		switch node := node.(type) {
		case *plan.Scan:
			node.Conditions = slices.DeleteFunc(node.Conditions, uses)
		case *plan.Numbers:
			node.Conditions = slices.DeleteFunc(node.Conditions, uses)
		}
	}
	clear(o.scans)
}
