// Package encoding holds the functions that spell bytes as text and read them back.
package encoding

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// Family returns the encoding functions.
func Family() function.Family {
	return function.Family{Name: "Encodings", Defs: slices.Concat(digitDefs(), uuidDefs(), bitDefs(), curveDefs(), baseDefs(),
		radix("base64", " TO_BASE64", " FROM_BASE64", appendBase64, func(dst, s []byte) ([]byte, error) {
			return base64.StdEncoding.AppendDecode(dst, withoutSpace(s))
		}),
		radix("base64URL", "", "", base64.RawURLEncoding.AppendEncode, decodeURL),
		radix("base32", "", "", base32.StdEncoding.AppendEncode, func(dst, s []byte) ([]byte, error) {
			return base32.StdEncoding.AppendDecode(dst, bytes.ToUpper(s))
		}),
	)}
}

func withoutSpace(s []byte) []byte {
	if slices.ContainsFunc(s, textual.IsSpace) {
		return slices.DeleteFunc(slices.Clone(s), textual.IsSpace)
	}
	return s
}

// decodeURL takes either alphabet, and supplies missing padding.
func decodeURL(dst, s []byte) ([]byte, error) {
	standard := append(slices.Clone(withoutSpace(s)), "=="...)
	for i, b := range standard {
		if n := strings.IndexByte("-_", b); n >= 0 {
			standard[i] = "+/"[n]
		}
	}
	if len(standard)%4 == 3 {
		return nil, base64.CorruptInputError(len(s))
	}
	return base64.StdEncoding.AppendDecode(dst, standard[:len(standard)&^3])
}

// radix defines the three functions of an encoding such as base64.
func radix(name, encodeAlias, decodeAlias string, encode func(dst, s []byte) []byte, decode func(dst, s []byte) ([]byte, error)) []function.Def {
	strictly := func(in *function.Input) (vector.Vector, error) {
		column := in.Strings(0)
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			dst, err := decode(dst, column.At(row))
			if err != nil {
				return nil, fmt.Errorf("%sDecode: cannot decode %.60q", name, column.At(row))
			}
			return dst, nil
		})
	}
	orEmpty := func(dst, s []byte) []byte {
		if decoded, err := decode(dst, s); err == nil {
			return decoded
		}
		return dst
	}
	return []function.Def{
		textual.AnyCase(textual.Total(name+"Encode"+encodeAlias, "Encodes a string as "+name+".", 1, types.String, textual.Rewrite(encode))),
		textual.AnyCase(textual.Fallible(name+"Decode"+decodeAlias, "Decodes "+name+".", 1, types.String, strictly)),
		textual.Total("tryB"+name[1:]+"Decode", "Decodes "+name+", or gives an empty string.", 1, types.String, textual.Rewrite(orEmpty)),
	}
}
