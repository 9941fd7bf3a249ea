package similarity

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

var paddedNgrams = function.Def{
	Names: "naiveBayesNgrams", Doc: "The n-grams of bytes, code points or words, perhaps padded at either end.",
	Arity: function.Arity{3, 5}, Bind: bindPaddedNgrams,
}

// padding returns the unit that a text names: a word as it is, and a byte or code point by its number.
func padding(name, mode string) ([]byte, error) {
	if mode == "token" {
		return []byte(name), nil
	}
	digits, base := name, 10
	if rest, ok := strings.CutPrefix(strings.ToLower(name), "0x"); ok {
		digits, base = rest, 16
	}
	switch code, err := strconv.ParseUint(digits, base, 31); {
	case err == nil && mode == "byte" && code <= math.MaxUint8:
		return []byte{byte(code)}, nil
	case err == nil && mode == "codepoint" && utf8.ValidRune(rune(code)):
		return utf8.AppendRune(nil, rune(code)), nil
	}
	return nil, fmt.Errorf("%q is not the number of a %s", name, mode)
}

func bindPaddedNgrams(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	n, mode := int(b.ConstInt(1)), b.ConstString(2)
	if n < 1 || n > 1024 || mode != "byte" && mode != "codepoint" && mode != "token" {
		return nil, errors.New("n must be from 1 to 1024, and the mode 'byte', 'codepoint' or 'token'")
	}
	var pads [2][][]byte
	for i := 3; i < len(b.Args); i++ {
		if name := b.ConstString(i); name != "" {
			unit, err := padding(name, mode)
			if err != nil {
				return nil, err
			}
			pads[i-3] = slices.Repeat([][]byte{unit}, n-1)
		}
	}
	return &function.Impl{Type: types.Array(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
		var units [][]byte
		return textual.Lists(in.Arena, in.Strings(0), func(grams *vector.Strings, s []byte) {
			units = append(appendUnits(append(units[:0], pads[0]...), s, mode), pads[1]...)
			for end := n; end <= len(units); end++ {
				for i, unit := range units[end-n : end] {
					if i > 0 && mode == "token" {
						grams.Data = append(grams.Data, ' ')
					}
					grams.Data = append(grams.Data, unit...)
				}
				grams.EndRow()
				textual.Guard(in.Arena, grams.Data)
			}
		}), nil
	}}, nil
}

func appendUnits(units [][]byte, s []byte, mode string) [][]byte {
	if mode == "token" {
		return slices.AppendSeq(units, bytes.FieldsFuncSeq(s, func(r rune) bool { return r < utf8.RuneSelf && textual.IsSpace(byte(r)) }))
	}
	for size := 1; len(s) > 0; s = s[size:] {
		if mode == "codepoint" {
			size = textual.SkipSequences(s, 1)
		}
		units = append(units, s[:size])
	}
	return units
}
