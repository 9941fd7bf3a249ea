package condition

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A comparison is subject operator constant, where the constant has the subject's type and is
// neither NULL nor NaN.
type comparison struct {
	subject  expr.Expr
	operator string
	constant value
}

// mirrored returns the operator that compares the sides in the other order, or "" for another function.
func mirrored(operator string) string {
	switch operator {
	case "equals", "notEquals":
		return operator
	case "less":
		return "greater"
	case "greater":
		return "less"
	case "lessOrEquals":
		return "greaterOrEquals"
	case "greaterOrEquals":
		return "lessOrEquals"
	}
	return ""
}

func comparisonOf(call *expr.Call) (comparison, bool) {
	operator, side := call.Func.Name, 0
	if mirrored(operator) == "" {
		return comparison{}, false
	}
	if call.Func.Args[0].Const != nil {
		operator, side = mirrored(operator), 1
	}
	subject, seen, constant := call.Args[side], call.Func.Args[side], call.Func.Args[1-side]
	t := subject.Type()
	if constant.Const == nil || seen.Const != nil || !ordered(t) || !sameValues(seen.Type, t) || !sameValues(constant.Type, t) {
		return comparison{}, false
	}
	column := NewColumn(constant.Type, constant.Const)
	return comparison{subject, operator, column.at(0)}, column.rank(0) == ordinary
}

// A membership is subject IN set, where the set has the subject's type.
type membership struct {
	subject     expr.Expr
	set         vector.Vector
	negated     bool
	matchesNull bool // a NULL subject is looked up like any value
}

func membershipOf(call *expr.Call) (membership, bool) {
	switch name := call.Func.Name; name {
	case "in", "notIn", "nullIn", "notNullIn":
		set, _, ok := constantArray(call.Args[1])
		return membership{call.Args[0], set, name == "notIn" || name == "notNullIn", name == "nullIn" || name == "notNullIn"}, ok
	case "has":
		set, t, ok := constantArray(call.Args[0])
		if ok {
			set, ok = conform(set, t, call.Args[1].Type())
		}
		return membership{subject: call.Args[1], set: set, matchesNull: true}, ok
	}
	return membership{}, false
}

func constantArray(e expr.Expr) (elements vector.Vector, t *types.Type, ok bool) {
	constant, ok := e.(*expr.Const)
	if !ok || e.Type().Kind != types.KindArray {
		return nil, nil, false
	}
	return constant.Value.(*vector.Array).Elems, e.Type().Elem(), true
}

// patternOf reads a call of a string and a constant String.
func patternOf(call *expr.Call) (subject expr.Expr, pattern string, ok bool) {
	if len(call.Args) != 2 || !call.Args[0].Type().Bare().IsString() {
		return nil, "", false
	}
	pattern, ok = constantString(call.Args[1])
	return call.Args[0], pattern, ok
}

func constantString(e expr.Expr) (string, bool) {
	constant, ok := e.(*expr.Const)
	if !ok || !isString(constant) || vector.IsNull(constant.Value, 0) {
		return "", false
	}
	text, _ := vector.SplitNulls(nil, constant.Value)
	return string(vector.StringAt(text, 0)), true
}

// constantStrings returns the elements of a constant Array(String), or nil for anything else.
func constantStrings(e expr.Expr) (list []string) {
	if texts, t, ok := constantArray(e); ok && t.Kind == types.KindString {
		for row := range texts.Len() {
			list = append(list, string(vector.StringAt(texts, row)))
		}
	}
	return list
}

func isString(e expr.Expr) bool { return e.Type().Bare().Kind == types.KindString }

func isNaN(v value) bool {
	x, _ := v.float()
	return math.IsNaN(x)
}
