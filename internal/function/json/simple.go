package json

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// simpleDefs are the functions that take the first "name": anywhere in a string, valid JSON or not.
func simpleDefs() []function.Def {
	return []function.Def{
		simple("Has", "Whether a field occurs.", types.UInt8, func(dst vector.Builder, _ []byte) { push(dst, uint8(1)) }),
		simple("ExtractUInt", "The digits that a field starts with.", types.UInt64, func(dst vector.Builder, s []byte) { push(dst, leadingInteger(s, false)) }),
		simple("ExtractInt", "The integer that a field starts with.", types.Int64, func(dst vector.Builder, s []byte) { push(dst, int64(leadingInteger(s, true))) }),
		simple("ExtractFloat", "The number that a field starts with.", types.Float64, func(dst vector.Builder, s []byte) { push(dst, leadingFloat(s)) }),
		simple("ExtractBool", "Whether a field is true.", types.UInt8, func(dst vector.Builder, s []byte) { push(dst, textual.Flag(bytes.HasPrefix(s, []byte("true")))) }),
		simple("ExtractRaw", "A field as it is written.", types.String, func(dst vector.Builder, s []byte) { dst.(*vector.Strings).Add(leadingField(s)) }),
		simple("ExtractString", "A field that is a string.", types.String, addLeadingString),
	}
}

// simple defines a function for which read appends a row, given what follows the field's colon.
func simple(name, doc string, result *types.Type, read func(dst vector.Builder, s []byte)) function.Def {
	return function.Def{Names: "simpleJSON" + name + " visitParam" + name, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.RequireStrings(b, 0)
			label := `"` + b.ConstString(1) + `":`
			needle := simd.NewNeedle([]byte(label))
			return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
				documents, results := in.Strings(0), newBuilder(in, result)
				for row := range in.Rows {
					if at := needle.Index(documents.At(row)); at >= 0 {
						read(results, documents.At(row)[at+len(label):])
					} else {
						results.AppendZeros(1)
					}
				}
				return results, nil
			}}, nil
		}}
}

func leadingInteger(s []byte, signed bool) (n uint64) {
	s = bytes.TrimPrefix(s, []byte(`"`))
	negative := signed && len(s) > 0 && s[0] == '-'
	if negative || len(s) > 0 && s[0] == '+' {
		s = s[1:]
	}
	for ; len(s) > 0 && textual.IsDigit(s[0]); s = s[1:] {
		n = 10*n + uint64(s[0]-'0')
	}
	if negative {
		return -n
	}
	return n
}

func leadingFloat(s []byte) float64 {
	s = bytes.TrimPrefix(s, []byte(`"`))
	x, err := text.ParseFloat(s[:len(s)-len(bytes.TrimLeft(s, "0123456789+-.eE"))], 64)
	if err != nil {
		return 0
	}
	return x
}

// leadingField returns s up to the comma or brace that ends a field, or nothing if none does.
func leadingField(s []byte) []byte {
	depth, quoted := 0, false
	for at := 0; at < len(s); at++ {
		switch b := s[at]; {
		case b == '"':
			quoted = !quoted
		case quoted:
			at += int(textual.Flag(b == '\\'))
		case depth == 0 && (b == ',' || b == '}'):
			return s[:at]
		case b == '[' || b == '{':
			depth++
		case depth > 0 && (b == ']' || b == '}'):
			depth--
		}
	}
	return nil
}

func addLeadingString(dst vector.Builder, s []byte) {
	column := dst.(*vector.Strings)
	if len(s) > 0 && s[0] == '"' {
		if data, ok := jsonscan.AppendUnquoted(column.Data, s[1:]); ok {
			column.Data = data
		}
	}
	column.EndRow()
}
