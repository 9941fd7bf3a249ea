package cast

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
)

// sameStates reports whether two AggregateFunction types have states of the same form.
func sameStates(from, to *types.Type) bool {
	a, aArgs := stateOf(from)
	b, bArgs := stateOf(to)
	return a.Name == b.Name && a.Version == b.Version && slices.Equal(a.Params, b.Params) && slices.EqualFunc(aArgs, bArgs, sameArguments)
}

// stateOf returns the function and the arguments of a type, without what leaves no trace in its states.
func stateOf(t *types.Type) (types.Aggregate, []*types.Type) {
	f := *t.Aggregate
	name, args := withoutCombinators(f.Name, t.Elems)
	switch f.Name = strings.Replace(name, "quantiles", "quantile", 1); {
	case f.Name == "count":
		args = nil
	case strings.HasSuffix(f.Name, "Resample"): // whose parameters say how many states there are
	case strings.HasPrefix(f.Name, "quantileDD") || strings.HasPrefix(f.Name, "quantileGK"):
		f.Params = f.Params[:min(1, len(f.Params))] // the accuracy
	case strings.HasPrefix(f.Name, "quantile"):
		f.Params = nil
	}
	return f, args
}

// withoutCombinators takes off -If and -Array, which only choose the values that a function is given.
func withoutCombinators(name string, args []*types.Type) (string, []*types.Type) {
	isNoArray := func(t *types.Type) bool { return t.Kind != types.KindArray }
	switch {
	case len(args) == 0 || slices.ContainsFunc(args, (*types.Type).IsNullable):
	case strings.HasSuffix(name, "If"):
		return withoutCombinators(strings.TrimSuffix(name, "If"), args[:len(args)-1])
	case strings.HasSuffix(name, "Array") && !slices.ContainsFunc(args, isNoArray):
		elems := make([]*types.Type, len(args))
		for i, arg := range args {
			elems[i] = arg.Elem()
		}
		return withoutCombinators(strings.TrimSuffix(name, "Array"), elems)
	}
	return name, args
}

// sameArguments ignores time zones, and a precision that decimals are stored alike with.
func sameArguments(a, b *types.Type) bool {
	switch a, b = a.Plain(), b.Plain(); {
	case a.Kind != b.Kind:
		return false
	case a.IsDateTime() || a.Kind == types.KindDecimal:
		return a.Scale == b.Scale && a.Width() == b.Width()
	case a.Kind == types.KindNullable || a.Kind == types.KindArray || a.Kind == types.KindMap || a.Kind == types.KindTuple:
		return slices.Equal(a.Names, b.Names) && slices.EqualFunc(a.Elems, b.Elems, sameArguments)
	}
	return a.Equal(b)
}
