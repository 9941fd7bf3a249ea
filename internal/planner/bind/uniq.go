package bind

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
)

var (
	estimatingCounts = []string{"uniq", "uniqHLL12", "uniqCombined", "uniqCombined64", "uniqTheta"}
	injectiveCalls   = []string{
		"toString", "concat", "negate", "bitNot", "hex", "bin", "tuple", "reverse", "reverseUTF8", "arrayReverse", "IPv4NumToString",
		"IPv6NumToString", "UUIDNumToString", "MACNumToString", "bitmaskToList", "bitmaskToArray", "bitPositionsToArray",
	}
)

// withoutInjective has uniq(toString(x)) count x, and likewise for other calls that keep values apart.
//
// ClickHouse does so by default, and it is part of the meaning: an estimate depends on what is hashed.
func (s *scope) withoutInjective(name string, args []expr.Expr) []expr.Expr {
	if !s.env.Settings.InjectiveInUniq || !slices.Contains(estimatingCounts, name) {
		return args
	}
	args = slices.Clone(args)
	for i := range args {
		for s.isInjective(args[i]) {
			args[i] = args[i].(*expr.Call).Args[0]
		}
	}
	return args
}

func (s *scope) isInjective(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	if !ok || len(call.Args) != 1 || s.binder.aliasColumns[e] || !slices.Contains(injectiveCalls, call.Func.Name) {
		return false
	}
	return call.Args[0].Type().HoldsNull() == call.Type().HoldsNull() && !call.Args[0].Type().IsVariant()
}
