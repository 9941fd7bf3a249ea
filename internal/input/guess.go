package input

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
)

// The types here are incomplete: Nothing stands where only NULLs or no elements were met, and none is Nullable.

// maxNesting is the depth below which a value is taken as a string.
const maxNesting = 64

var (
	decimalNumber = pattern(`^[-+]?(\d+\.?\d*|\.\d+|inf|nan)$`)
	paddedInteger = pattern(`^0\d+$`)
	yearLast      = pattern(`^"?(\d\d?)[-/](\d\d?)[-/]\d{4}\b`)
	namedMonth    = pattern(`^(\w{3,9},? )?(\d\d?[- ][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,?)[- ]\d{4}\b`)
)

// delimitedType guesses the type of a field of CSV or TSV.
func (p *parser) delimitedType(f field) *types.Type {
	s := p.scanner
	switch {
	case len(f.text) == 0 && !f.quoted || s.isNull(f):
		return types.Nothing
	case len(f.text) == 0 || s.syntax != csv && paddedInteger().Match(f.text):
		return types.String
	case f.quoted && (f.text[0] == '[' || f.text[0] == '{'), s.syntax != csv && bytes.IndexByte([]byte("[{("), f.text[0]) >= 0:
		return p.compositeType(f)
	case f.quoted:
		return p.stringType(f.text)
	case string(f.text) == "true" || string(f.text) == "false":
		return types.Bool
	case decimalNumber().Match(f.text):
		return numberType(string(f.text))
	}
	return p.stringType(f.text)
}

func numberType(number string) *types.Type {
	if _, err := strconv.ParseInt(number, 10, 64); err == nil {
		return types.Int64
	}
	if _, err := strconv.ParseUint(number, 10, 64); err == nil {
		return types.UInt64
	}
	return types.Float64
}

// stringType knows a date only if it has a year, a month and a day.
func (p *parser) stringType(spelled []byte) *types.Type {
	if p.Dates == text.Basic || !yearLast().Match(spelled) && !namedMonth().Match(spelled) {
		return text.InferString(spelled)
	}
	precise := types.DateTime64(9, "")
	ticks := &vector.Fixed[int64]{}
	if p.Parse(ticks, precise, spelled) != nil {
		return types.String
	}
	if seconds := ticks.Values[0] / 1e9; seconds != int64(uint32(seconds)) || bytes.IndexByte(spelled, '.') >= 0 {
		return precise
	}
	return types.DateTime
}

func isAmbiguousDate(spelled []byte) bool {
	parts := yearLast().FindSubmatch(spelled)
	if parts == nil {
		return false
	}
	first, _ := strconv.Atoi(string(parts[1])) // they are digits
	second, _ := strconv.Atoi(string(parts[2]))
	return first != second && max(first, second) <= 12
}

// compositeType guesses the type of an array, a map or a tuple. Anything else in brackets is a string.
func (p *parser) compositeType(f field) *types.Type {
	spelled := f.text
	if f.quoted {
		spelled = p.scanner.unescaped(f)
	}
	in := literals{parser: p, lexer: lex.New(string(spelled))}
	in.advance()
	t := in.value(0)
	if t == nil || p.Parse(vector.New(completed(t, true)), completed(t, true), spelled) != nil {
		return types.String
	}
	return t
}

// literals guesses the types of values that are spelled as in SQL. Its methods return nil if there is none.
type literals struct {
	*parser
	lexer lex.Lexer
	token lex.Token
}

func (l *literals) advance() (passed lex.Token) {
	passed, l.token = l.token, l.lexer.Next()
	return passed
}

func (l *literals) value(depth int) *types.Type {
	switch token := l.advance(); {
	case depth == maxNesting:
	case token.Kind == lex.Minus:
		return l.value(depth + 1)
	case token.Kind == lex.String:
		return l.stringType([]byte(token.Text))
	case token.Kind == lex.Number || token.Is("nan") || token.Is("inf"):
		return numberType(token.Text)
	case token.Is("true") || token.Is("false"):
		return types.Bool
	case token.Is("NULL"):
		return types.Nothing
	case token.Kind == lex.LeftBracket:
		if elem := l.commonOf(l.items(lex.RightBracket, depth), 0, 1); elem != nil {
			return types.Array(elem)
		}
	case token.Kind == lex.LeftParen:
		if items := l.items(lex.RightParen, depth); len(items) > 0 && !slices.Contains(items, nil) {
			return types.Tuple(items...)
		}
	case token.Kind == lex.LeftBrace:
		items := l.items(lex.RightBrace, depth)
		if key, value := l.commonOf(items, 0, 2), l.commonOf(items, 1, 2); key != nil && value != nil && !isComposite(key) {
			return types.Map(key, value)
		}
	}
	return nil
}

// items reads up to a closing bracket. It leaves checking the separators to the parser of the type.
func (l *literals) items(closing lex.Kind, depth int) (items []*types.Type) {
	for l.token.Kind != closing {
		item := l.value(depth + 1)
		if items = append(items, item); item == nil {
			return []*types.Type{nil, nil}
		}
		if l.token.Kind == lex.Comma || l.token.Kind == lex.Colon {
			l.advance()
		}
	}
	l.advance()
	return items
}

// commonOf returns the type that holds every step-th of some, from the first on.
func (l *literals) commonOf(items []*types.Type, first, step int) *types.Type {
	t := types.Nothing
	for i := first; i < len(items); i += step {
		t = l.common(t, items[i])
	}
	return t
}

// jsonType guesses the type of a JSON value. An object is a tuple with sorted names.
func (p *parser) jsonType(v jsonscan.Value, depth int) *types.Type {
	switch {
	case v[0] == 'n':
		return types.Nothing
	case v[0] == 't' || v[0] == 'f':
		return types.Bool
	case v[0] == '"':
		return p.stringType(v.Text())
	case v[0] != '[' && v[0] != '{':
		return numberType(string(v))
	case depth == maxNesting || v[0] == '{' && v.Len() > maxInferredColumns:
		return types.String
	case v[0] == '[':
		return types.Array(p.jsonElemType(v, depth))
	}
	var object members
	for key, item := range v.Items {
		if !object.add(p, string(key.Text()), p.jsonType(item, depth+1)) {
			return types.String
		}
	}
	return object.tuple()
}

// jsonElemType makes a Dynamic of elements that only differ, where rows that differ so make a String.
func (p *parser) jsonElemType(array jsonscan.Value, depth int) *types.Type {
	all := types.Nothing
	for _, item := range array.Items {
		t := p.jsonType(item, depth+1)
		both := p.common(all, t)
		if both == nil || isNumeric(all) != isNumeric(t) && innermost(both) == types.String && innermost(all) != types.Nothing && innermost(t) != types.Nothing {
			return types.Dynamic
		}
		all = both
	}
	return all
}

func innermost(t *types.Type) *types.Type {
	for t.Kind == types.KindArray {
		t = t.Elem()
	}
	return t
}

func isNumeric(t *types.Type) bool { return innermost(t).IsNumber() && innermost(t) != types.Bool }
