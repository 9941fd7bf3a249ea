package json

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func pathDefs() []function.Def {
	return []function.Def{
		withPath("JSON_EXISTS", "Whether a JSONPath leads to a value.", types.UInt8, func(dst vector.Builder, found []jsonscan.Value) {
			push(dst, textual.Flag(len(found) > 0))
		}),
		{Names: "JSON_VALUE", Doc: "The first scalar that a JSONPath leads to.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: bindValue},
		withPath("JSON_QUERY", "All that a JSONPath leads to, as a JSON array.", types.String, addAll),
	}
}

func withPath(name, doc string, result *types.Type, add func(dst vector.Builder, found []jsonscan.Value)) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		path, err := parsePath(b.ConstString(1))
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			var scanner jsonscan.Scanner
			documents, results := in.Strings(0), newBuilder(in, result)
			var found []jsonscan.Value
			for row := range in.Rows {
				found = follow(found[:0], scanner.Parse(documents.At(row)), path)
				add(results, found)
			}
			return results, nil
		}}, err
	}}
}

func bindValue(b *function.Binding) (*function.Impl, error) {
	result, takesAny := types.String, b.Settings.JSONValueComplex
	if b.Settings.JSONValueNullable {
		result = types.Nullable(result)
	}
	return withPath(b.Name, "", result, func(dst vector.Builder, found []jsonscan.Value) {
		i := slices.IndexFunc(found, func(v jsonscan.Value) bool {
			return takesAny || v.Kind() != jsonscan.Array && v.Kind() != jsonscan.Object
		})
		if i < 0 {
			dst.AppendZeros(1)
			return
		}
		if nullable, ok := dst.(*vector.Nullable); ok {
			nullable.Nulls, dst = append(nullable.Nulls, 0), nullable.Values.(vector.Builder)
		}
		if !readString(dst, found[i]) {
			readRaw(dst, found[i])
		}
	}).Bind(b)
}

func addAll(dst vector.Builder, found []jsonscan.Value) {
	column, separator := dst.(*vector.Strings), "["
	for _, v := range found {
		column.Data, separator = v.Append(append(column.Data, separator...)), ", "
	}
	if len(found) > 0 {
		column.Data = append(column.Data, ']')
	}
	column.EndRow()
}

// A selector is one step of a JSONPath: ranges of an array's indexes, or else a member's name.
type selector struct {
	name   []byte
	ranges []indexRange
}

type indexRange struct{ from, to uint64 } // to is excluded

func follow(found []jsonscan.Value, v jsonscan.Value, path []selector) []jsonscan.Value {
	switch {
	case v == nil:
		return found
	case len(path) == 0:
		return append(found, v)
	case path[0].ranges == nil:
		_, item := v.Member(path[0].name)
		return follow(found, item, path[1:])
	}
	for _, r := range path[0].ranges {
		var index uint64
		for key, item := range v.Items {
			if key == nil && r.from <= index && index < r.to {
				found = follow(found, item, path[1:])
			}
			index++
		}
	}
	return found
}

// parsePath reads $ followed by any of .name, ."name", ['name'], [*] and [0, 2 to 4].
func parsePath(source string) (path []selector, err error) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(source), "$")
	for ok && rest != "" {
		var s selector
		s, rest, ok = cutSelector(rest)
		path = append(path, s)
	}
	if !ok {
		return nil, fmt.Errorf("invalid JSONPath %q", source)
	}
	return path, nil
}

func cutSelector(source string) (s selector, rest string, ok bool) {
	opening, rest := source[0], source[1:]
	var inside string
	switch {
	case rest == "" || opening != '.' && opening != '[':
		return s, "", false
	case rest[0] == '"' || rest[0] == '\'' || rest[0] == '`':
		if inside, rest, ok = strings.Cut(rest[1:], rest[:1]); ok && opening == '[' {
			rest, ok = strings.CutPrefix(rest, "]")
		}
		return selector{name: []byte(inside)}, rest, ok
	case opening == '.':
		end := strings.IndexAny(rest+".", ".[")
		return selector{name: []byte(rest[:end])}, rest[end:], end > 0 && !strings.ContainsAny(rest[:end], "*- ]")
	}
	if inside, rest, ok = strings.Cut(rest, "]"); inside == "*" {
		return selector{ranges: []indexRange{{0, math.MaxUint64}}}, rest, ok
	}
	for item := range strings.SplitSeq(inside, ",") {
		first, last, isRange := strings.Cut(strings.ToLower(item), "to")
		from, err := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
		to := from + 1
		if isRange && err == nil {
			to, err = strconv.ParseUint(strings.TrimSpace(last), 10, 32)
		}
		s.ranges, ok = append(s.ranges, indexRange{from, to}), ok && err == nil && from < to
	}
	return s, rest, ok
}
