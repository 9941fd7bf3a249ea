package bind

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A subquery is an uncorrelated one, which a slot stands for.
type subquery struct {
	*plan.Subquery
	value *expr.Const // nil unless binding has needed it
}

// declaring binds a query, and puts on top of it the subqueries and tables that it has come to need.
func (b *Binder) declaring(bind func() (*Query, error)) (*Query, error) {
	outer, with := b.declared, &plan.With{}
	b.declared = with
	query, err := bind()
	if b.declared = outer; err == nil && len(with.Subqueries)+len(with.Tables) > 0 {
		with.Input, query.Node = query.Node, with
	}
	return query, err
}

// slot returns the constant of type t that a query gives. Queries of one SELECT that have
// the same text share it, so that GROUP BY can recognize its keys.
func (s *scope) slot(text string, kind plan.SubqueryKind, query plan.Node, t *types.Type) (expr.Expr, error) {
	b, key := s.binder, slotKey{text, kind, t.String()}
	if slot := s.block.slots[key]; slot != nil {
		return slot, nil
	}
	slot := expr.NewSlot(fmt.Sprintf("$%d", len(b.subqueries)+1), t)
	if b.subqueries == nil {
		b.subqueries = map[*expr.Slot]*subquery{}
	}
	if s.block.slots == nil {
		s.block.slots = map[slotKey]*expr.Slot{}
	}
	declared := &plan.Subquery{Slot: slot, Kind: kind, Query: query}
	b.subqueries[slot], s.block.slots[key] = &subquery{Subquery: declared}, slot
	if b.declared == nil { // an expression that stands alone has no plan to wait for
		return s.known(slot)
	}
	b.declared.Subqueries = append(b.declared.Subqueries, declared)
	return slot, nil
}

type slotKey struct {
	text string
	kind plan.SubqueryKind
	typ  string
}

// known runs the subqueries of an expression now, and returns it with their values.
func (s *scope) known(e expr.Expr) (expr.Expr, error) {
	return expr.FillSlots(s.env, e, func(slot *expr.Slot) (*expr.Const, error) {
		subquery := s.binder.subqueries[slot]
		if subquery.value != nil {
			return subquery.value, nil
		}
		columns := subquery.Query.Columns()
		batches, err := s.binder.Run(subquery.Query)
		if err != nil {
			return nil, err
		}
		subquery.Query = &plan.Values{Output: columns, Batches: batches} // other uses of the slot remain
		subquery.value, err = subquery.Value(s.env, concat(columns[0].Type(), batches))
		return subquery.value, err
	})
}

func concat(t *types.Type, batches []vector.Batch) vector.Vector {
	values := vector.New(t)
	for _, batch := range batches {
		values.Append(batch.Columns[0])
	}
	return values
}

// evaluate returns the value of an expression that must be a constant.
func (s *scope) evaluate(e expr.Expr) (*expr.Const, error) {
	e, err := s.known(e)
	if err != nil {
		return nil, err
	}
	return expr.Evaluate(s.env, e)
}

// apply calls a function. Slots among the arguments stay unless the call's type may depend on their values.
func (s *scope) apply(name string, args ...expr.Expr) (expr.Expr, error) {
	call, err := expr.NewCall(s.env, name, args...)
	if !slices.ContainsFunc(args, expr.IsLate) || err == nil && s.ignoresValues(call, name, args) {
		return call, err
	}
	if args, err = each(args, s.knownIfLate); err != nil {
		return nil, err
	}
	return expr.NewCall(s.env, name, args...)
}

func (s *scope) knownIfLate(e expr.Expr) (expr.Expr, error) {
	if expr.IsLate(e) {
		return s.known(e)
	}
	return e, nil
}

// ignoresValues reports whether a call that was bound without the values of its late arguments comes
// out the same when it is given some.
func (s *scope) ignoresValues(call expr.Expr, name string, args []expr.Expr) bool {
	samples := slices.Clone(args)
	for i, arg := range args {
		if !expr.IsLate(arg) {
			continue
		}
		if arg.Type().Bare().IsString() && call.Type().Contains((*types.Type).IsDateTime) {
			return false // it may name a zone
		}
		sample := vector.Default(arg.Type().Bare())
		if arg.Type().IsNullable() {
			sample = &vector.Nullable{Nulls: []uint8{0}, Values: sample}
		}
		samples[i] = expr.NewConst(arg.Type(), sample)
	}
	sampled, err := expr.NewCall(s.env, name, samples...)
	return err == nil && sampled.Type().Equal(call.Type()) && (!isConstant(call) || expr.Equal(call, sampled))
}

// isConstant reports whether e has one value for all rows, which is known now.
func isConstant(e expr.Expr) bool {
	_, ok := e.(*expr.Const)
	return ok
}

// isInvariant is isConstant for values that may be known only later.
func isInvariant(e expr.Expr) bool { return isConstant(e) || expr.IsLate(e) }
