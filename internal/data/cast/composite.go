package cast

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

func isList(t *types.Type) bool {
	return t.Kind == types.KindArray || t.Kind == types.KindMap || t.Kind == types.KindQBit
}

func (p planner) composite(from, to *types.Type) (conversion, error) {
	switch {
	case isList(from) && isList(to):
		return p.list(from, to)
	case from.Kind == types.KindTuple && to.Kind == types.KindTuple:
		return p.tuple(from, to)
	case from.Kind == types.KindTuple && to.Kind == types.KindMap:
		return p.zip(from, to)
	case to.Kind == types.KindJSON && (from.Kind == types.KindJSON || from.Kind == types.KindMap || from.Names != nil):
		return p.through(from, text.JSON, to)
	case from.Kind == types.KindAggregateFunction && to.Kind == from.Kind && sameStates(from, to):
		return identity, nil
	}
	return impossible(from, to)
}

func (p planner) list(from, to *types.Type) (conversion, error) {
	source, target := from.Elem(), to.Elem()
	if from.Kind == types.KindMap {
		source = types.Tuple(from.Elems...) // its names must not count
	}
	if to.Kind == types.KindMap {
		target = types.Tuple(to.Elems...)
	}
	if (source.Kind == types.KindArray) != (target.Kind == types.KindArray) &&
		source.Kind != types.KindNothing && !source.IsVariant() && !target.IsVariant() {
		return impossible(from, to)
	}
	inner, err := p.plan(source, target)
	sized := to.Kind == types.KindQBit
	if inner.step == nil && !sized {
		return identity, err
	}
	return conversion{partial: inner.partial || sized, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		array := v.(*vector.Array)
		elems, bad := inner.apply(a, array.Elems)
		failed := marks{arena: a, rows: v.Len()}
		for row := 0; (bad != nil || sized) && row < v.Len(); row++ {
			start, end := array.Offsets[row], array.Offsets[row+1]
			if sized && end-start != to.Length || bad != nil && slices.Contains(bad[start:end], 1) {
				failed.mark(row)
			}
		}
		return &vector.Array{Offsets: array.Offsets, Elems: elems}, failed.bad
	}}, err
}

// tuple matches fields by name if both sides have names, and gives the unmatched ones their defaults.
func (p planner) tuple(from, to *types.Type) (conversion, error) {
	byName := from.Names != nil && to.Names != nil
	if !byName && len(from.Elems) != len(to.Elems) {
		return impossible(from, to)
	}
	sources, fields, partial := make([]int, len(to.Elems)), make([]conversion, len(to.Elems)), false
	for i, field := range to.Elems {
		if sources[i] = i; byName {
			sources[i] = slices.Index(from.Names, to.Names[i])
		}
		if sources[i] < 0 {
			continue
		}
		c, err := p.plan(from.Elems[sources[i]], field)
		if err != nil {
			return c, err
		}
		fields[i], partial = c, partial || c.partial
	}
	return conversion{partial: partial, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		result := &vector.Tuple{Fields: make([]vector.Vector, len(fields)), Rows: v.Len()}
		var failed, bad []uint8
		for i, source := range sources {
			if source < 0 {
				result.Fields[i] = vector.Repeat(vector.Default(to.Elems[i]), v.Len())
				continue
			}
			result.Fields[i], bad = fields[i].apply(a, v.(*vector.Tuple).Fields[source])
			failed = vector.UnionMask(a, failed, bad)
		}
		return result, failed
	}}, nil
}

// zip makes a map of a tuple of two arrays.
func (p planner) zip(from, to *types.Type) (conversion, error) {
	arrays, err := p.tuple(from, types.Tuple(types.Array(to.Elems[0]), types.Array(to.Elems[1])))
	return arrays.then(conversion{partial: true, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		pair := v.(*vector.Tuple).Fields
		keys, values := vector.Unwrap(a, pair[0]).(*vector.Array), vector.Unwrap(a, pair[1]).(*vector.Array)
		failed := marks{arena: a, rows: v.Len()}
		matching := vector.Sequence(a, v.Len())[:0]
		for row := range v.Len() {
			if keys.Offsets[row+1]-keys.Offsets[row] != values.Offsets[row+1]-values.Offsets[row] {
				failed.mark(row)
			} else {
				matching = append(matching, uint32(row))
			}
		}
		if len(matching) == 0 {
			return vector.Repeat(vector.Default(to), v.Len()), failed.bad
		}
		keys, values = keys.Take(a, matching).(*vector.Array), values.Take(a, matching).(*vector.Array)
		entries := &vector.Tuple{Fields: []vector.Vector{keys.Elems, values.Elems}, Rows: keys.Elems.Len()}
		return vector.Scatter(a, &vector.Array{Offsets: keys.Offsets, Elems: entries}, matching, v.Len()), failed.bad
	}}), err
}
