package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Pattern is a compiled LIKE pattern or regular expression.
type Pattern interface {
	// Match reports whether s matches.
	Match(s []byte) bool
	// Mark sets mask[i] to whether row i matches.
	Mark(a *vector.Arena, mask []uint8, column *vector.Strings)
}

// Like compiles a LIKE pattern. Its escape character is usually a backslash.
func Like(like string, escape byte, anyCase bool) (Pattern, error) {
	trimmed := strings.TrimLeft(like, "%")
	parts, err := splitLike(trimmed, escape)
	if err != nil {
		return nil, fmt.Errorf("%w in the pattern %q", err, like)
	}
	plain := Plain{AtStart: len(trimmed) == len(like), AtEnd: true}
	for n := len(parts); n > 0 && parts[n-1].wildcard == '%'; n-- {
		parts, plain.AtEnd = parts[:n-1], false
	}
	for _, part := range parts {
		plain.Text = append(plain.Text, part.literal)
	}
	wild := slices.ContainsFunc(parts, func(part likePart) bool { return part.wildcard != 0 })
	ascii := !slices.ContainsFunc(plain.Text, func(b byte) bool { return b >= utf8.RuneSelf })
	switch {
	case wild || anyCase && (plain.AtStart || plain.AtEnd || !utf8.Valid(plain.Text)):
		return Compile(likeToRegexp(parts, plain.AtStart, plain.AtEnd, anyCase))
	case anyCase && ascii:
		plain.Case = ASCIICase
	case anyCase:
		plain.Case = UnicodeCase
	}
	plain.Text = plain.Case.Lower(nil, vector.OfStrings(string(plain.Text))).Data
	return &plain, nil
}

// A likePart is one wildcard or else one literal byte.
type likePart struct{ wildcard, literal byte }

func splitLike(like string, escape byte) (parts []likePart, err error) {
	for i := 0; i < len(like); i++ {
		switch b := like[i]; {
		case b == escape && i+1 == len(like):
			return nil, errors.New("nothing follows the escape character")
		case b == escape && (like[i+1] == '%' || like[i+1] == '_' || like[i+1] == escape):
			i++
			parts = append(parts, likePart{literal: like[i]})
		case b == escape && b != '\\':
			return nil, fmt.Errorf("invalid escape sequence %q", like[i:i+2])
		case b == '%' || b == '_':
			parts = append(parts, likePart{wildcard: b})
		default:
			parts = append(parts, likePart{literal: b})
		}
	}
	return parts, nil
}

func likeToRegexp(parts []likePart, atStart, atEnd, anyCase bool) string {
	var expr []byte
	if anyCase {
		expr = append(expr, "(?i)"...)
	}
	if atStart {
		expr = append(expr, '^')
	}
	for _, part := range parts {
		switch part.wildcard {
		case '%':
			expr = append(expr, ".*?"...)
		case '_':
			expr = append(expr, '.')
		default:
			expr = append(expr, regexp.QuoteMeta(string([]byte{part.literal}))...)
		}
	}
	if atEnd {
		expr = append(expr, '$')
	}
	return string(expr)
}
