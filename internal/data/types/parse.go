package types

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
)

const (
	maxDepth       = 1000
	maxFixedString = 1<<24 - 1
	maxTimeScale   = 9
)

// Parse reads a type's name, in any spelling that ClickHouse accepts.
func Parse(text string) (*Type, error) {
	if t := plainNames[text]; t != nil {
		return t, nil
	}
	p := parser{source: text, lexer: lex.New(text)}
	p.advance()
	t := p.typeName()
	if p.token.Kind != lex.EOF {
		p.failf("unexpected %q", p.token.Text)
	}
	if p.err != nil {
		return nil, fmt.Errorf("type %.200s: %w", text, p.err)
	}
	return t, nil
}

// parser keeps its first error and from then on sees the end of the text, so that
// the rules need no checks between their steps.
type parser struct {
	source string
	lexer  lex.Lexer
	token  lex.Token
	depth  int
	err    error
}

func (p *parser) advance() lex.Token {
	taken := p.token
	if p.err == nil {
		p.token = p.lexer.Next()
	}
	return taken
}

func (p *parser) fail(err error) *Type {
	if p.err == nil {
		p.err, p.token = err, lex.Token{Kind: lex.EOF, Pos: p.token.End, End: p.token.End}
	}
	return Nothing
}

func (p *parser) failf(format string, args ...any) *Type { return p.fail(fmt.Errorf(format, args...)) }

func (p *parser) accept(kind lex.Kind) bool {
	if p.token.Kind != kind {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(kind lex.Kind, what string) string {
	if p.token.Kind != kind {
		p.failf("expected %s", what)
	}
	return p.advance().Text
}

func (p *parser) peek() lex.Token {
	ahead := p.lexer
	return ahead.Next()
}

func (p *parser) integer(least, most int) int {
	text := ""
	if p.accept(lex.Minus) {
		text = "-"
	}
	text += p.expect(lex.Number, "a number")
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		p.failf("%s is not an integer from %d to %d", text, least, most)
		return least
	}
	return n
}

// arguments calls each for every item of a list in parentheses, if there is one.
func (p *parser) arguments(each func(position int)) {
	if !p.accept(lex.LeftParen) {
		return
	}
	for position := 0; p.token.Kind != lex.RightParen && p.err == nil; position++ {
		if each(position); !p.accept(lex.Comma) {
			break
		}
	}
	p.expect(lex.RightParen, "a closing parenthesis")
}

func (p *parser) typeName() *Type {
	if p.depth++; p.depth > maxDepth {
		return p.fail(errs.Limit("types nest deeper than %d", maxDepth))
	}
	defer func() { p.depth-- }()
	if !p.token.IsName() {
		return p.failf("expected a type")
	}
	family := p.advance().Text
	for p.token.Kind == lex.Word && slices.Contains(nameSuffixes, strings.ToUpper(p.token.Text)) {
		family += " " + p.advance().Text
	}
	family = canonicalFamily(family)
	if t := p.scalar(family); t != nil {
		return t
	}
	if t := p.composite(family); t != nil {
		return t
	}
	return p.fail(errs.Unsupported("%w", errs.Unknown("type", family, families())))
}

func (p *parser) scalar(family string) *Type {
	switch family {
	case "Decimal":
		return p.decimal(0)
	case "Decimal32", "Decimal64", "Decimal128", "Decimal256":
		bits, _ := strconv.Atoi(strings.TrimPrefix(family, "Decimal"))
		return p.decimal(MaxPrecision(bits / 8))
	case "FixedString":
		p.expect(lex.LeftParen, "a length")
		defer p.expect(lex.RightParen, "a closing parenthesis")
		return FixedString(p.integer(1, maxFixedString))
	case "DateTime":
		scale, zone := p.scaleAndZone(0)
		if scale > 0 {
			return DateTime64(scale, zone)
		}
		return DateTimeIn(zone)
	case "DateTime64":
		return DateTime64(p.scaleAndZone(3))
	case "Time64":
		scale, _ := p.scaleAndZone(3)
		return Time64(scale)
	case "Enum", "Enum8", "Enum16":
		return p.enum(family)
	}
	if unit, ok := ParseUnit(strings.TrimPrefix(family, "Interval")); ok && strings.HasPrefix(family, "Interval") {
		return Interval(unit)
	}
	if t := plainNames[family]; t != nil {
		p.arguments(func(int) { p.advance() }) // as in VARCHAR(255), which means nothing
		return t
	}
	return nil
}

// decimal reads (precision, scale), or (scale) for a family that fixes the precision.
func (p *parser) decimal(fixedPrecision int) *Type {
	precision, scale := fixedPrecision, 0
	p.arguments(func(position int) {
		if position == 0 && fixedPrecision == 0 {
			precision = p.integer(1, MaxPrecision(32))
		} else {
			scale = p.integer(0, precision)
		}
	})
	if precision == 0 {
		precision = 10
	}
	return Decimal(precision, scale)
}

func (p *parser) scaleAndZone(usualScale int) (scale int, zone string) {
	scale = usualScale
	p.arguments(func(int) {
		if p.token.Kind == lex.String {
			zone = p.advance().Text
		} else {
			scale = p.integer(0, maxTimeScale)
		}
	})
	return scale, zone
}

func (p *parser) enum(family string) *Type {
	var members []Member
	next := int16(1)
	p.arguments(func(int) {
		name := p.expect(lex.String, "a member's name")
		if p.accept(lex.Equal) {
			next = int16(p.integer(-1<<15, 1<<15-1))
		}
		members = append(members, Member{name, next})
		next++
	})
	kind := KindEnum8
	if family == "Enum16" || family == "Enum" && slices.ContainsFunc(members, func(m Member) bool { return !fitsEnum8(m) }) {
		kind = KindEnum16
	}
	t, err := NewEnum(kind, members)
	if err != nil {
		return p.fail(err)
	}
	return t
}
