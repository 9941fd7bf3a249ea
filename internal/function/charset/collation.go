package charset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// A collation makes the keys of one locale. It serves one goroutine.
//
// Package collate has older tables than ClickHouse's ICU, and does not move a language's own script ahead
// of Latin. So texts are respelled and keys rewritten to make up for that, and where that is not
// enough the locale or the character is refused.
type collation struct {
	locale
	numeric  bool
	collator *collate.Collator
	buffer   collate.Buffer
	text     []byte
	// The primary weights of the first letter, and those within which the language's own script lies.
	firstLetter, ownFrom, ownTo uint32
}

func newCollation(name string) (*collation, error) {
	plain, numeric := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(name, "_", "-")), "-true"), "-u-kn")
	l, known := localeNamed(plain)
	if !known {
		return nil, errs.Unsupported("the collation %q", name)
	}
	c := &collation{locale: l, numeric: numeric, collator: collate.New(language.Make(l.tables))}
	if l.script != [2]rune{} {
		c.firstLetter, c.ownFrom, c.ownTo = c.primaryOf('a'), c.primaryOf(l.script[0]), c.primaryOf(l.script[1])
	}
	return c, nil
}

func (c *collation) primaryOf(r rune) uint32 {
	weight, _ := cutPrimary(c.collator.KeyFromString(&c.buffer, string(r)))
	return weight
}

// cutPrimary reads a weight of two bytes, or of three if the top bit is set. 0 ends the primary weights.
func cutPrimary(key []byte) (weight uint32, rest []byte) {
	switch {
	case len(key) < 2:
		return 0, nil
	case key[0] < 0x80:
		return uint32(binary.BigEndian.Uint16(key)), key[2:]
	}
	return uint32(key[0]&0x7f)<<16 | uint32(binary.BigEndian.Uint16(key[1:])), key[3:]
}

// respell rewrites a text so that the older tables order it as today's do.
func (c *collation) respell(s []byte) ([]byte, error) {
	const joiner = "\u034f" // has no weight, and keeps an accent from making another letter
	c.text = c.text[:0]
	for s = norm.NFC.Bytes(s); len(s) > 0; {
		r, size := utf8.DecodeRune(s)
		switch parts := norm.NFD.Properties(s).Decomposition(); {
		case c.numeric && textual.IsDigit(s[0]): // a number's length comes first
			size = len(s) - len(bytes.TrimLeft(s, "0123456789"))
			digits := bytes.TrimLeft(s[:size], "0")
			c.text = append(text.AppendPadded(c.text, int64(len(digits)), 10), digits...)
		case r < utf8.RuneSelf:
			c.text = append(c.text, s[0])
		case !isSettled(r) || strings.ContainsRune(c.unsettled, r):
			return nil, errs.Unsupported("COLLATE of the character %U, which we might sort otherwise than ClickHouse", r)
		case '‘' <= r && r <= '‟': // are now ' and " with an accent
			c.text = utf8.AppendRune(append(c.text, `'"`[(r-'‘')/4]), '\u20d4'+(r-'‘')%4)
		case unicode.Is(unicode.Cyrillic, r) && len(parts) > 2 && !strings.ContainsRune(c.letters, r):
			c.text = append(append(append(c.text, parts[:2]...), joiner...), parts[2:]...)
		default:
			c.text = append(c.text, s[:size]...)
		}
		s = s[size:]
	}
	return c.text, nil
}

func (c *collation) appendKey(dst, s []byte) ([]byte, error) {
	s, err := c.respell(s)
	if err != nil {
		return nil, err
	}
	c.buffer.Reset()
	for key := c.collator.Key(&c.buffer, s); ; {
		weight, rest := cutPrimary(key)
		if weight == 0 {
			return append(append(dst, 0), rest...), nil
		}
		group := byte(3)
		if weight < c.firstLetter {
			group = 1
		} else if c.ownFrom <= weight && weight < c.ownTo {
			group = 2
		}
		dst, key = append(dst, group<<6|byte(weight>>16), byte(weight>>8), byte(weight)), rest
	}
}

// keys replaces the strings in a flat vector of type t with their keys.
func (c *collation) keys(a *vector.Arena, t *types.Type, v vector.Vector) (_ vector.Vector, err error) {
	if !t.Contains(types.String.Equal) {
		return v, nil
	}
	switch v := v.(type) {
	case *vector.Strings:
		return textual.TryBuild(&function.Input{Arena: a, Rows: v.Len()}, 6*len(v.Data), func(dst []byte, row int) ([]byte, error) { return c.appendKey(dst, v.At(row)) })
	case *vector.Nullable:
		values, err := c.keys(a, t.Elem(), v.Values)
		return &vector.Nullable{Nulls: v.Nulls, Values: values}, err
	case *vector.Array:
		elems, err := c.keys(a, t.Elem(), v.Elems)
		return &vector.Array{Offsets: v.Offsets, Elems: elems}, err
	case *vector.Tuple:
		fields := slices.Clone(v.Fields)
		for i := 0; i < len(fields) && err == nil; i++ {
			fields[i], err = c.keys(a, t.Elems[i], fields[i])
		}
		return &vector.Tuple{Fields: fields, Rows: v.Rows}, err
	}
	return v, nil
}

func bindCollationKey(b *function.Binding) (*function.Impl, error) {
	t, name := b.Type(0), b.ConstString(1)
	if !t.Contains(types.String.Equal) || t.Contains(func(t *types.Type) bool { return t.Kind > types.KindArray && t.Kind != types.KindTuple }) {
		return nil, fmt.Errorf("COLLATE takes a String, or arrays and tuples that hold one, not %s", t)
	}
	_, err := newCollation(name)
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		c, err := newCollation(name)
		if err != nil {
			return nil, err
		}
		return c.keys(in.Arena, t, in.Flat(0))
	}}, err
}
