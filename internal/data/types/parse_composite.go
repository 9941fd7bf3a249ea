package types

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/lex"
)

func (p *parser) composite(family string) *Type {
	switch family {
	case "Nullable":
		inner := p.elems(1)[0]
		if !inner.CanBeNullable() && inner.Kind != KindTuple && inner.Kind != KindJSON && inner.Kind != KindQBit {
			return p.failf("%s cannot be inside Nullable", inner)
		}
		return Nullable(inner)
	case "LowCardinality":
		inner := p.elems(1)[0]
		if inner.Bare().Kind > KindFixedString || inner.Kind == KindLowCardinality {
			return p.failf("%s cannot be inside LowCardinality", inner)
		}
		return LowCardinality(inner)
	case "Array":
		return Array(p.elems(1)[0])
	case "Map":
		elems := p.elems(2)
		return Map(elems[0], elems[1])
	case "Tuple":
		return NamedTuple(p.fields())
	case labelNested:
		tuple := NamedTuple(p.fields())
		nested := Array(tuple)
		nested.Label, nested.name = labelNested, call(labelNested, tuple.fields()...)
		return nested
	case "Variant":
		_, members := p.fields()
		if len(members) > maxMembers+1 {
			return p.failf("a Variant has at most %d members", maxMembers+1)
		}
		return Variant(members...)
	case "Dynamic":
		return p.dynamic()
	case "JSON":
		return p.json()
	case "QBit":
		return p.qbit()
	case "AggregateFunction":
		function, args := p.aggregate()
		return AggregateFunction(function, args...)
	case labelSimpleAggregate:
		function, args := p.aggregate()
		if len(args) != 1 {
			return p.failf("%s takes a function and a type", family)
		}
		return SimpleAggregateFunction(function, args[0])
	}
	return geometry(family)
}

// elems reads exactly count types.
func (p *parser) elems(count int) []*Type {
	names, elems := p.fields()
	if len(elems) != count || names != nil {
		p.failf("expected %d inner types", count)
		return slices.Repeat([]*Type{Nothing}, count)
	}
	return elems
}

// fields reads types that all have a name before them, or none.
func (p *parser) fields() (names []string, elems []*Type) {
	p.arguments(func(int) {
		if next := p.peek(); p.token.IsName() && next.IsName() && !isMultiwordName(p.token.Text, next.Text) {
			names = append(names, p.advance().Text)
		}
		elems = append(elems, p.typeName())
	})
	if names != nil && len(names) != len(elems) {
		p.failf("either every field has a name or none")
		return nil, nil
	}
	return names, elems
}

func (p *parser) qbit() *Type {
	p.expect(lex.LeftParen, "a float type")
	elem := p.typeName()
	p.expect(lex.Comma, "a dimension")
	length := p.integer(1, maxFixedString)
	p.expect(lex.RightParen, "a closing parenthesis")
	if !elem.IsFloat() && elem.Kind != KindInt8 {
		return p.failf("%s cannot be inside QBit", elem)
	}
	return named(Type{Kind: KindQBit, Elems: []*Type{elem}, Length: length})
}

func (p *parser) aggregate() (function Aggregate, args []*Type) {
	p.arguments(func(position int) {
		switch {
		case position == 0 && p.token.Kind == lex.Number:
			function.Version = p.integer(0, 255)
		case function.Name == "":
			function.Name = p.expect(lex.Word, "an aggregate function")
			p.arguments(func(int) { function.Params = append(function.Params, p.literal()) })
		default:
			args = append(args, p.typeName())
		}
	})
	if function.Name == "" {
		p.failf("expected an aggregate function")
	}
	return function, args
}

// literal returns the text up to the next comma or parenthesis that is not nested.
func (p *parser) literal() string {
	start, end := p.token.Pos, p.token.Pos
	for depth := 0; p.token.Kind != lex.EOF && p.token.Kind != lex.Invalid; end = p.advance().End {
		switch kind := p.token.Kind; {
		case depth == 0 && (kind == lex.Comma || kind == lex.RightParen):
			return p.source[start:end]
		case kind == lex.LeftParen || kind == lex.LeftBracket:
			depth++
		case kind == lex.RightParen || kind == lex.RightBracket:
			depth--
		}
	}
	return ""
}
