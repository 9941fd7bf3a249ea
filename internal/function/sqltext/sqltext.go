// Package sqltext holds the functions that make similar queries equal, as for grouping a query log.
package sqltext

import (
	"iter"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Texts of queries", Defs: []function.Def{
		textual.Total("normalizeQuery", "A query with ? for its literals and its generated names.", 1, types.String, normalized(false)),
		textual.Total("normalizeQueryKeepNames", "A query with ? for its literals.", 1, types.String, normalized(true)),
		textual.Total("normalizedQueryHash", "A hash that ignores literals, generated names and spacing.", 1, types.UInt64, hashed(false)),
		textual.Total("normalizedQueryHashKeepNames", "A hash that ignores literals and spacing.", 1, types.UInt64, hashed(true)),
	}}
}

// A token is a word, literal or sign of a query, as it is written.
type token struct {
	kind      lex.Kind
	text      string
	spaced    bool // white space or a comment precedes it
	generated bool
}

func (t token) isLiteral() bool { return t.kind == lex.Number || t.kind == lex.String }

// tokens ends with an empty token at the end of the query, or at its first error.
func tokens(query string) iter.Seq[token] {
	return func(yield func(token) bool) {
		lexer, end := lex.New(query), 0
		for {
			next := lexer.Next()
			if next.Kind == lex.EOF || next.Kind == lex.Invalid {
				yield(token{kind: lex.EOF, spaced: next.Pos > end})
				return
			}
			t := token{kind: next.Kind, text: query[next.Pos:next.End], spaced: next.Pos > end}
			if t.kind == lex.Dot && next.Pos == 0 { // ClickHouse's lexer takes it so
				t.kind = lex.Number
			}
			isName := t.kind == lex.QuotedName || t.kind == lex.Word && !strings.HasPrefix(query[next.End:], "(")
			if t.generated, end = isName && looksGenerated(t.text), next.End; !yield(t) {
				return
			}
		}
	}
}

// looksGenerated reports whether a name has white space, over two digits, or the length of a UUID.
func looksGenerated(name string) bool {
	digits := 0
	for _, b := range []byte(name) {
		if digits += int(textual.Flag(textual.IsDigit(b))); textual.IsSpace(b) {
			return true
		}
	}
	return digits > 2 || len(name) >= 36
}

func normalized(keepNames bool) function.Kernel {
	return textual.Rewrite(func(dst, query []byte) []byte { return appendNormalized(dst, view.String(query), keepNames) })
}

// appendNormalized writes a list of literals as ?.., and holds back a comma or space until it is known not to be in the list.
func appendNormalized(dst []byte, query string, keepNames bool) []byte {
	start, literals, comma, space := len(dst), 0, false, false
	for t := range tokens(query) {
		if space = space || t.spaced && len(dst) > start; literals > 0 {
			switch {
			case t.isLiteral():
				literals, comma, space = literals+1, false, false
				continue
			case t.kind == lex.Comma || comma && (t.kind == lex.Plus || t.kind == lex.Minus):
				comma = true
				continue
			case literals > 1:
				dst = append(dst, ".."...)
			}
		}
		if comma {
			dst = append(dst, ',')
		}
		if space {
			dst = append(dst, ' ')
		}
		switch literals, comma, space = 0, false, false; {
		case t.isLiteral():
			dst, literals = append(dst, '?'), 1
		case t.generated && !keepNames:
			dst = append(dst, "`?`"...)
		default:
			dst = append(dst, t.text...)
		}
	}
	return dst
}

func hashed(keepNames bool) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		var outline []byte
		return textual.Measure(func(query []byte) uint64 {
			outline = appendOutline(outline[:0], view.String(query), keepNames)
			return siphash.Sum64(outline)
		})(in)
	}
}

// appendOutline joins the tokens, with the byte 0 for a literal, two for a list of them, and 1 for a generated name.
func appendOutline(dst []byte, query string, keepNames bool) []byte {
	literals, comma := 0, false
	for t := range tokens(query) {
		switch {
		case t.isLiteral():
			if literals, comma = literals+1, false; literals <= 2 {
				dst = append(dst, 0)
			}
			continue
		case t.kind == lex.Comma && literals > 0:
			comma = true
			continue
		case comma:
			dst = append(dst, ',')
		}
		if literals, comma = 0, false; t.generated && !keepNames {
			dst = append(dst, 1)
		} else {
			dst = append(dst, t.text...)
		}
	}
	return dst
}
