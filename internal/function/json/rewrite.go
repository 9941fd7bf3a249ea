package json

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// rewriteDefs returns the functions that write JSON anew.
func rewriteDefs() []function.Def {
	return []function.Def{
		{Names: "JSONMergePatch jsonMergePatch", Doc: "Merges objects at every depth; later values win.", Arity: function.Arity{1, function.Many}, Bind: bindMerge},
		{Names: "prettyPrintJSON", Doc: "JSON with a line for each item, indented by so many spaces.", Arity: function.Arity{1, 2}, Bind: bindPretty},
	}
}

func bindMerge(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, b.Positions(0, 1)...)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		var scanner jsonscan.Scanner
		var merged, spare []byte
		return textual.TryBuild(in, 64*in.Rows, func(dst []byte, row int) ([]byte, error) {
			for i, arg := range in.Args {
				patch := scanner.Parse(vector.StringAt(arg, row))
				if patch.Kind() != jsonscan.Object {
					return nil, fmt.Errorf("JSONMergePatch: argument %d is not a JSON object", i+1)
				}
				if i == 0 {
					merged = append(merged[:0], patch...)
				} else {
					merged, spare = appendMerged(spare[:0], merged, patch), merged
				}
			}
			return layout{}.append(dst, merged, 0), nil
		})
	}}, nil
}

// appendMerged keeps the order of the old keys, and adds new ones after them.
func appendMerged(dst []byte, old, patch jsonscan.Value) []byte {
	if old.Kind() != jsonscan.Object || patch.Kind() != jsonscan.Object {
		return append(dst, patch...)
	}
	var keys, items []jsonscan.Value
	places := map[string]int{}
	for key, item := range old.Items {
		if _, seen := places[string(key.Text())]; !seen {
			places[string(key.Text())] = len(keys)
		}
		keys, items = append(keys, key), append(items, item)
	}
	for key, item := range patch.Items {
		if i, seen := places[string(key.Text())]; seen {
			items[i] = appendMerged(nil, items[i], item)
		} else {
			places[string(key.Text())] = len(keys)
			keys, items = append(keys, key), append(items, item)
		}
	}
	dst = append(dst, '{')
	for i, key := range keys {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, key...), ':'), items[i]...)
	}
	return append(dst, '}')
}

func bindPretty(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	indent := int64(4)
	if len(b.Args) == 2 {
		if indent = b.ConstInt(1); indent < 0 || indent > 32 {
			return nil, errors.New("the indent must be from 0 to 32")
		}
	}
	pretty := layout{newline: "\n", indent: strings.Repeat(" ", int(indent)), afterColon: " "}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		var scanner jsonscan.Scanner
		documents := in.Strings(0)
		pretty := pretty
		pretty.arena = in.Arena
		return textual.TryBuild(in, 2*len(documents.Data), func(dst []byte, row int) ([]byte, error) {
			v := scanner.Parse(documents.At(row))
			if v == nil {
				return nil, fmt.Errorf("prettyPrintJSON: %.60q is not JSON", documents.At(row))
			}
			return pretty.append(dst, v, 0), nil
		})
	}}, nil
}

// A layout is the white space with which JSON is written. Floats and escapes are spelled otherwise than by JSONExtractRaw.
type layout struct {
	newline, indent, afterColon string
	arena                       *vector.Arena // pays for indents, which can far outgrow the text
}

func (l layout) appendBreak(dst []byte, depth int) []byte {
	dst = append(dst, l.newline...)
	for range depth {
		dst = append(dst, l.indent...)
	}
	textual.Guard(l.arena, dst)
	return dst
}

func (l layout) append(dst []byte, v jsonscan.Value, depth int) []byte {
	switch kind := v.Kind(); {
	case kind == jsonscan.String:
		return appendQuoted(dst, v.Text())
	case kind == jsonscan.Double:
		start := len(dst)
		if dst = v.Append(dst); !bytes.ContainsAny(dst[start:], ".e") {
			dst = append(dst, ".0"...)
		}
		return dst
	case kind != jsonscan.Array && kind != jsonscan.Object || v.Len() == 0:
		return v.Append(dst)
	}
	separator := v[0]
	for key, item := range v.Items {
		if dst, separator = l.appendBreak(append(dst, separator), depth+1), ','; key != nil {
			dst = append(append(appendQuoted(dst, key.Text()), ':'), l.afterColon...)
		}
		dst = l.append(dst, item, depth+1)
	}
	return append(l.appendBreak(dst, depth), v[len(v)-1])
}

// appendQuoted escapes only what JSON demands.
func appendQuoted(dst, s []byte) []byte {
	dst = append(dst, '"')
	for _, b := range s {
		if b >= ' ' && b != '"' && b != '\\' {
			dst = append(dst, b)
		} else if i := strings.IndexByte("\"\\\b\f\n\r\t", b); i >= 0 {
			dst = append(dst, '\\', `"\bfnrt`[i])
		} else {
			dst = fmt.Appendf(dst, `\u%04X`, b)
		}
	}
	return append(dst, '"')
}
