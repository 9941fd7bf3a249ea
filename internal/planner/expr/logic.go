package expr

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function"
)

// And joins conditions. It is true for none.
func And(env *function.Env, conditions ...Expr) (Expr, error) {
	return connect(env, "and", conditions)
}

// Or joins conditions. It is false for none.
func Or(env *function.Env, conditions ...Expr) (Expr, error) { return connect(env, "or", conditions) }

func connect(env *function.Env, connective string, conditions []Expr) (Expr, error) {
	switch len(conditions) {
	case 0:
		return Bool(connective == "and"), nil
	case 1:
		return conditions[0], nil
	}
	return NewCall(env, connective, conditions...)
}

// Conjuncts splits a condition at its ANDs.
func Conjuncts(e Expr) []Expr { return operands(e, "and") }

// Disjuncts splits a condition at its ORs.
func Disjuncts(e Expr) []Expr { return operands(e, "or") }

func operands(e Expr, connective string) []Expr {
	args := CallOf(e, connective)
	if args == nil {
		return []Expr{e}
	}
	var all []Expr
	for _, arg := range args {
		all = append(all, operands(arg, connective)...)
	}
	return all
}

// Factor is Conjuncts that also takes out of each OR what all its branches demand:
// (a AND b) OR (a AND c) gives a, and b OR c. What can fail stays behind its guards.
func Factor(env *function.Env, condition Expr) (conjuncts []Expr, err error) {
	for _, conjunct := range Conjuncts(condition) {
		factors, err := factorOr(env, conjunct)
		if err != nil {
			return nil, err
		}
		conjuncts = append(conjuncts, factors...)
	}
	return conjuncts, nil
}

func factorOr(env *function.Env, e Expr) ([]Expr, error) {
	disjuncts := Disjuncts(e)
	if len(disjuncts) == 1 || IsVolatile(e) {
		return []Expr{e}, nil
	}
	common := slices.DeleteFunc(Conjuncts(disjuncts[0]), CanFail)
	for _, disjunct := range disjuncts[1:] {
		conjuncts := Conjuncts(disjunct)
		if common = slices.DeleteFunc(common, func(c Expr) bool { return !Contains(conjuncts, c) }); len(common) == 0 {
			return []Expr{e}, nil
		}
	}
	for i, disjunct := range disjuncts {
		rest := slices.DeleteFunc(Conjuncts(disjunct), func(c Expr) bool { return Contains(common, c) })
		if len(rest) == 0 {
			return common, nil
		}
		var err error
		if disjuncts[i], err = And(env, rest...); err != nil {
			return nil, err
		}
	}
	rest, err := Or(env, disjuncts...)
	return append(common, rest), err
}

// Contains reports whether a list has an expression that is Equal to e.
func Contains(list []Expr, e Expr) bool {
	return slices.ContainsFunc(list, func(other Expr) bool { return Equal(other, e) })
}

// UsesAny reports whether e uses one of the given columns.
func UsesAny(e Expr, columns []*Column) bool {
	return slices.ContainsFunc(Columns(e), func(c *Column) bool { return slices.Contains(columns, c) })
}

// IsFalse reports whether a condition is a constant that no row satisfies.
func IsFalse(condition Expr) bool {
	constant, ok := condition.(*Const)
	return ok && !constant.IsTrue()
}

// IsFoldable reports whether e is made of constants alone.
func IsFoldable(e Expr) bool {
	n := e.summary()
	return !n.varies && !n.volatile && !n.hasSlots
}
