package input

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
)

// widenings are runs of kinds in which each holds the values of those before it.
var widenings = [][]types.Kind{
	{types.KindInt64, types.KindUInt64, types.KindFloat64},
	{types.KindDate, types.KindDateTime, types.KindDateTime64, types.KindString},
}

// common returns the guess that holds the values of two others, or nil. Either may be nil.
func (p *parser) common(a, b *types.Type) *types.Type {
	switch {
	case a == nil || b == nil:
		return nil
	case a == types.Nothing || b == types.Dynamic:
		return b
	case b == types.Nothing || a == types.Dynamic || a.Equal(b):
		return a
	case isComposite(a) || isComposite(b):
		return p.commonComposite(a, b)
	}
	for _, run := range widenings {
		if i, j := slices.Index(run, a.Kind), slices.Index(run, b.Kind); i >= 0 && j >= 0 {
			if i < j {
				return b
			}
			return a
		}
	}
	switch {
	case !p.scanner.syntax.isJSON():
		return nil
	case a == types.Bool && b.IsNumber():
		return b
	case b == types.Bool && a.IsNumber():
		return a
	}
	return types.String
}

func (p *parser) commonComposite(a, b *types.Type) *types.Type {
	if a.Kind != b.Kind {
		return nil
	}
	if a.Kind == types.KindTuple && p.scanner.syntax.isJSON() {
		object := members{slices.Clone(a.Names), slices.Clone(a.Elems)}
		for i, name := range b.Names {
			if !object.add(p, name, b.Elems[i]) {
				return nil
			}
		}
		return object.tuple()
	}
	if len(a.Elems) != len(b.Elems) {
		return nil
	}
	elems := make([]*types.Type, len(a.Elems))
	for i := range elems {
		if elems[i] = p.common(a.Elems[i], b.Elems[i]); elems[i] == nil {
			return nil
		}
	}
	return a.WithElems(elems...)
}

// members are those of JSON objects, sorted by name.
type members struct {
	names []string
	types []*types.Type
}

// add reports false if a member's types have none in common, or there are too many members.
func (m *members) add(p *parser, name string, t *types.Type) bool {
	at, known := slices.BinarySearch(m.names, name)
	if !known {
		m.names, m.types = slices.Insert(m.names, at, name), slices.Insert(m.types, at, types.Nothing)
	}
	m.types[at] = p.common(m.types[at], t)
	return m.types[at] != nil && len(m.names) <= maxInferredColumns
}

func (m *members) tuple() *types.Type { return types.NamedTuple(m.names, m.types) }

// completed makes a type of a guess: what no value has shown is a String, and scalars may be made Nullable.
func completed(t *types.Type, nullable bool) *types.Type {
	switch {
	case t == types.Nothing || t.Kind == types.KindTuple && len(t.Elems) == 0:
		t = types.String
	case t == types.Dynamic:
		return t
	case isComposite(t):
		elems := make([]*types.Type, len(t.Elems))
		for i, elem := range t.Elems {
			elems[i] = completed(elem, nullable && (t.Kind != types.KindMap || i > 0))
		}
		return t.WithElems(elems...)
	}
	if nullable {
		return types.Nullable(t)
	}
	return t
}
