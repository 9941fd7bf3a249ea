package text

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A literalParser reads values in the Quoted style.
type literalParser struct {
	Parser
	cursor
}

func (p *literalParser) value(dst vector.Builder, t *types.Type) error {
	p.while(isSpace)
	defer p.while(isSpace)
	if p.acceptWord("NULL") {
		dst.AppendRow(vector.Default(t), 0)
		return nil
	}
	switch t.Kind {
	case types.KindLowCardinality:
		return p.value(dst, t.Elem())
	case types.KindNullable:
		return appendPresent(dst, func(values vector.Builder) error { return p.value(values, t.Elem()) })
	case types.KindArray, types.KindQBit:
		return p.array(dst, "[]", func(elems vector.Builder) error { return p.value(elems, t.Elem()) })
	case types.KindMap:
		return p.array(dst, "{}", func(entries vector.Builder) error { return p.fields(entries, t.Elems, ':') })
	case types.KindTuple:
		return p.tuple(dst, t)
	case types.KindVariant:
		return firstMember(dst.(*vector.Variant), t, func(trial vector.Builder, member *types.Type) error {
			attempt := *p
			attempt.Checked = true
			err := attempt.value(trial, member)
			if err == nil {
				p.cursor = attempt.cursor
			}
			return err
		})
	}
	return p.scalar(dst, t)
}

func (p *literalParser) scalar(dst vector.Builder, t *types.Type) error {
	bare := t.IsNumber() || t.Kind == types.KindInterval
	if p.peek() != '\'' {
		if !bare && !t.IsDateTime() && !t.IsEnum() {
			return ErrSyntax
		}
		return p.Parse(dst, t, p.while(func(c byte) bool { return !isSpace(c) && strings.IndexByte(",:])}", c) < 0 }))
	}
	s, ok := p.quoted()
	if !ok || bare && t.Kind != types.KindBool {
		return ErrSyntax
	}
	return p.Parse(dst, t, s)
}

func (p *literalParser) array(dst vector.Builder, brackets string, each func(elems vector.Builder) error) error {
	array := dst.(*vector.Array)
	if !p.accept(brackets[0]) {
		return ErrSyntax
	}
	for more := true; ; more = p.accept(',') {
		if p.while(isSpace); p.accept(brackets[1]) {
			array.Offsets = append(array.Offsets, array.Elems.Len())
			return nil
		}
		if !more {
			return ErrSyntax
		}
		if err := each(array.Elems.(vector.Builder)); err != nil {
			return err
		}
	}
}

func (p *literalParser) tuple(dst vector.Builder, t *types.Type) error {
	if !p.accept('(') {
		return ErrSyntax
	}
	if err := p.fields(dst, t.Elems, ','); err != nil {
		return err
	}
	if len(t.Elems) == 1 {
		p.accept(',')
	}
	if p.while(isSpace); !p.accept(')') {
		return ErrSyntax
	}
	return nil
}

func (p *literalParser) fields(dst vector.Builder, fields []*types.Type, separator byte) error {
	tuple := dst.(*vector.Tuple)
	for i, field := range fields {
		if i > 0 && !p.accept(separator) {
			return ErrSyntax
		}
		if err := p.value(tuple.Fields[i].(vector.Builder), field); err != nil {
			return err
		}
	}
	tuple.Rows++
	return nil
}

// quoted reads a string literal.
func (c *cursor) quoted() (s []byte, ok bool) {
	c.take(1)
	for {
		s = append(s, c.while(func(b byte) bool { return b != '\'' && b != '\\' })...)
		if c.accept('\'') {
			if !c.accept('\'') {
				return s, true
			}
			s = append(s, '\'')
		} else if len(c.rest) < 2 {
			return nil, false
		} else {
			s = c.unescape(s)
		}
	}
}

// AppendUnescaped appends the string that a field of TSV spells.
func AppendUnescaped(dst, field []byte) []byte {
	for in := (cursor{field}); ; {
		dst = append(dst, in.while(func(b byte) bool { return b != '\\' })...)
		switch {
		case len(in.rest) < 2:
			return append(dst, in.rest...)
		case in.rest[1] == 'N':
			in.take(2)
		case in.rest[1] < ' ': // a tab or a line end stands for itself
			dst = append(dst, in.take(2)[1])
		default:
			dst = in.unescape(dst)
		}
	}
}

// unescape reads a backslash and what follows it. An unknown escape keeps its backslash.
func (c *cursor) unescape(dst []byte) []byte {
	escape := c.take(2)
	if at := strings.IndexByte("0abefnrtv\\'\"`/=", escape[1]); at >= 0 {
		return append(dst, "\x00\a\b\x1b\f\n\r\t\v\\'\"`/="[at])
	}
	if escape[1] == 'x' && len(c.rest) >= 2 {
		if decoded, err := hex.AppendDecode(dst, c.rest[:2]); err == nil {
			c.take(2)
			return decoded
		}
	}
	return append(dst, escape...)
}

func (p Parser) variant(dst *vector.Variant, t *types.Type, s []byte) error {
	if bytes.EqualFold(s, []byte("NULL")) {
		dst.AppendZeros(1)
		return nil
	}
	p.Checked = true
	return firstMember(dst, t, func(trial vector.Builder, member *types.Type) error { return p.Parse(trial, member, s) })
}

// firstMember appends the value of the most particular member that read accepts.
func firstMember(dst *vector.Variant, t *types.Type, read func(trial vector.Builder, member *types.Type) error) error {
	for _, member := range byGenerality(t.Elems) {
		if trial := vector.New(member); read(trial, member) == nil {
			dst.Add(member, trial, 0)
			return nil
		}
	}
	return ErrSyntax
}

func byGenerality(list []*types.Type) []*types.Type {
	return slices.SortedStableFunc(slices.Values(list), func(a, b *types.Type) int { return cmp.Compare(generality(a), generality(b)) })
}

// generality ranks a type by how much text it accepts.
func generality(t *types.Type) int {
	const class = 1 << 8
	switch t = t.Bare(); {
	case t.Kind == types.KindArray:
		return generality(t.Elem()) - 8*class
	case t.Kind == types.KindDynamic:
		return 7 * class
	case t.Kind == types.KindString:
		return 6 * class
	case t.Kind == types.KindFixedString:
		return 5 * class
	case t.IsFloat():
		return 4*class - t.Width()
	case t.Kind == types.KindDecimal:
		return 3*class + t.Width()
	case t.IsDate() || t.IsDateTime() || t.IsTime():
		return 2*class + int(t.Kind)
	case t.IsInteger() && t.Kind != types.KindBool:
		return class + t.Width()
	}
	return 0
}
