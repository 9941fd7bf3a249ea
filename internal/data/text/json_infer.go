package text

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
)

// PathTypes remembers the types that the paths of a JSON column have had. ClickHouse prefers
// them to inferring new ones, so that a date stays a String where a path has held other strings.
type PathTypes map[string][]*types.Type

func (seen PathTypes) choose(path string, n node, limits *types.Limits) *types.Type {
	known := seen[path]
	if at := slices.IndexFunc(known, func(t *types.Type) bool { return n.kind >= stringNode && holds(t, n) }); at >= 0 {
		return known[at]
	}
	t := inferType(n, limits)
	if seen != nil && !slices.ContainsFunc(known, t.Equal) {
		seen[path] = byGenerality(append(known, t))
	}
	return t
}

// holds reports whether an inferred type has a JSON value without converting it.
func holds(t *types.Type, n node) bool {
	switch t = t.Bare(); {
	case n.kind == nullNode || t.Kind == types.KindDynamic:
		return true
	case n.kind == arrayNode:
		return t.Kind == types.KindArray && !slices.ContainsFunc(n.items, func(item node) bool { return !holds(t.Elem(), item) })
	case n.kind == objectNode:
		return t.Kind == types.KindJSON
	case n.kind == stringNode && t.Kind == types.KindString, n.kind == numberNode && t.IsFloat():
		return true
	}
	return inferType(n, nil).Equal(t)
}

// inferType returns the type that a Dynamic gives a JSON value other than null.
// limits are those of the object that holds it.
func inferType(n node, limits *types.Limits) *types.Type {
	switch n.kind {
	case boolNode:
		return types.Bool
	case numberNode:
		for _, integer := range [...]*types.Type{types.Int64, types.UInt64} {
			if _, err := parseInteger(n.text, integer); err == nil {
				return integer
			}
		}
		return types.Float64
	case arrayNode:
		return types.Array(inferElements(n.items, limits))
	case objectNode:
		return types.JSONOf(types.Limits{MaxTypes: limits.MaxTypes / 2, MaxPaths: limits.MaxPaths / 4}, nil, nil)
	default:
		return InferString(n.text)
	}
}

// InferString returns the type that a string suggests. It knows a date, or a date and a time, only if it is written out in full.
func InferString(s []byte) *types.Type {
	in := cursor{s}
	date, ok := in.date()
	if !ok || isDigit(s[4]) || s[4] != '-' && s[4] != '/' || !date.valid() {
		return types.String
	}
	if in.done() && 0 <= date.days() && date.days() <= calendar.MaxDate {
		return types.Date
	}
	moment, err := parseBestEffort(s, calendar.UTC, BestEffort)
	if _, tooFar := moment.Ticks(9); err != nil || tooFar != nil || !in.done() && bytes.IndexByte(in.rest, ':') < 0 {
		return types.String
	}
	if moment.DateTime() == moment.Seconds && bytes.IndexByte(in.rest, '.') < 0 {
		return types.DateTime
	}
	return types.DateTime64(9, "")
}

// inferElements returns the type that holds all elements of an array.
func inferElements(items []node, limits *types.Limits) *types.Type {
	var kinds uint // a bit for each nodeKind
	for _, item := range items {
		kinds |= 1 << item.kind
	}
	switch {
	case kinds == 1<<objectNode:
		return inferType(items[0], limits)
	case kinds == 1<<objectNode|1<<nullNode:
		return types.Nullable(inferType(node{kind: objectNode}, limits))
	case kinds&^(1<<nullNode) == 1<<arrayNode:
		var inner []node
		for _, item := range items {
			inner = append(inner, item.items...)
		}
		uniform := func(item node) bool { return inferElements(item.items, limits).Kind != types.KindDynamic }
		if elem := inferElements(inner, limits); elem.Kind != types.KindDynamic || !slices.ContainsFunc(items, uniform) {
			return types.Array(elem)
		}
	case kinds&^(1<<nullNode|1<<stringNode) == 0:
		return types.Nullable(widest(items, types.KindDate, types.KindDateTime, types.KindDateTime64, types.KindString))
	case kinds&^(1<<nullNode|1<<boolNode|1<<numberNode) == 0:
		elem := widest(items, types.KindBool, types.KindInt64, types.KindUInt64, types.KindFloat64)
		if elem != types.UInt64 || !slices.ContainsFunc(items, func(n node) bool { return n.text[0] == '-' }) {
			return types.Nullable(elem)
		}
	}
	return types.Dynamic
}

// widest returns the type, among those of some scalars, that comes last in an order.
func widest(items []node, order ...types.Kind) *types.Type {
	result, rank := types.String, -1
	for _, item := range items {
		if item.kind == nullNode {
			continue
		}
		if t := inferType(item, nil); slices.Index(order, t.Kind) > rank {
			result, rank = t, slices.Index(order, t.Kind)
		}
	}
	return result
}
