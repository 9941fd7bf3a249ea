package extract

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

var keyValuePairs = function.Def{
	Names: "extractKeyValuePairs str_to_map mapFromString", Doc: "The map of the key:value pairs in a noisy text.",
	Arity: function.Arity{1, 4}, Flags: function.AnyCase, Bind: bindPairs,
}

// mostPairs is ClickHouse's limit for one row.
const mostPairs = 1000

// A pairSyntax is the bytes that structure a text of pairs.
type pairSyntax struct {
	assign, separators, quote string
	keyStops, valueStops      string
}

func bindPairs(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	p := pairSyntax{assign: ":", separators: " ,;", quote: `"`}
	for i, part := range []*string{&p.assign, &p.separators, &p.quote}[:len(b.Args)-1] {
		*part = cmp.Or(b.ConstString(i+1), *part)
	}
	p.keyStops, p.valueStops = p.assign+p.separators+p.quote, p.separators+p.quote
	if len(p.assign) != 1 || len(p.quote) != 1 || len(p.separators) > 8 || p.assign == p.quote || strings.ContainsAny(p.separators, p.assign+p.quote) ||
		strings.ContainsFunc(p.keyStops, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return nil, errors.New("the delimiter and the quote must be one ASCII character each, the separators up to 8, and all different")
	}
	return &function.Impl{Type: types.Map(types.String, types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
		column, offsets := in.Strings(0), vector.Zeros[int](in.Arena, in.Rows+1)
		keys, values := vector.NewStrings(in.Arena, 4*in.Rows, len(column.Data)), vector.NewStrings(in.Arena, 4*in.Rows, len(column.Data))
		for row := range in.Rows {
			p.addPairs(keys, values, view.String(column.At(row)))
			if offsets[row+1] = keys.Len(); offsets[row+1]-offsets[row] > mostPairs {
				return nil, errs.Limit("extractKeyValuePairs takes at most %d pairs from a text", mostPairs)
			}
		}
		return &vector.Array{Offsets: offsets, Elems: &vector.Tuple{Fields: []vector.Vector{keys, values}, Rows: keys.Len()}}, nil
	}}, nil
}

// cutField reads up to one of the stops. If that is a quote, the field is what it encloses instead.
func (p pairSyntax) cutField(s, stops string) (field, rest string, closed bool) {
	end := strings.IndexAny(s, stops)
	switch {
	case end < 0:
		return s, "", true
	case s[end] == p.quote[0]:
		return strings.Cut(s[end+1:], p.quote)
	}
	return s[:end], s[end:], true
}

func (p pairSyntax) addPairs(keys, values *vector.Strings, s string) {
	for s != "" {
		key, rest, _ := p.cutField(strings.TrimLeft(s, p.keyStops[:len(p.keyStops)-1]), p.keyStops)
		if s = rest; key == "" || !strings.HasPrefix(s, p.assign) {
			continue
		}
		value, rest, closed := p.cutField(s[1:], p.valueStops)
		if closed {
			keys.AddString(key)
			values.AddString(value)
		}
		end := strings.IndexAny(rest, p.separators)
		if end < 0 {
			return
		}
		s = rest[end:]
	}
}
