package str

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// orderDefs returns the functions that compare strings or put their parts in another order.
func orderDefs() []function.Def {
	return []function.Def{
		{Names: "compareSubstrings", Doc: "-1, 0 or 1 for so many bytes of two strings, each from an offset.", Arity: function.Arity{5, 5}, Flags: function.Total, Bind: bindCompareSubstrings},
		textual.AnyCase(textual.Total("naturalSortKey NATURAL_SORT_KEY", "A key that sorts runs of digits as numbers.", 1, types.String, textual.Rewrite(appendNaturalKey))),
		{Names: "reverseBySeparator", Doc: "Reverses the order of the parts between separators, or dots.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindReverseParts},
	}
}

func bindCompareSubstrings(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0, 1)
	b.Require(b.Type(2).IsUnsigned() && b.Type(3).IsUnsigned() && b.Type(4).IsUnsigned())
	textual.CastIntegers(b, 2, 3, 4)
	return &function.Impl{Type: types.Int8, Kernel: func(in *function.Input) (vector.Vector, error) {
		part := func(side, row int) []byte {
			s := vector.StringAt(in.Args[side], row)
			s = s[min(uint64(vector.At[int64](in.Args[2+side], row)), uint64(len(s))):]
			return s[:min(uint64(vector.At[int64](in.Args[4], row)), uint64(len(s)))]
		}
		results := function.Results[int8](in)
		for row := range results {
			results[row] = int8(bytes.Compare(part(0, row), part(1, row)))
		}
		return vector.Of(results...), nil
	}}, nil
}

// appendNaturalKey puts its length before each number, which loses its leading zeros.
func appendNaturalKey(dst, s []byte) []byte {
	for len(s) > 0 {
		end := len(s) - len(bytes.TrimLeft(s, "0123456789"))
		if end == 0 {
			dst, s = append(dst, s[0]), s[1:]
			continue
		}
		length := 1 + len(bytes.TrimLeft(s[:end-1], "0"))
		dst, s = append(appendLength(dst, length), s[end-length:end]...), s[end:]
	}
	return dst
}

// appendLength spells a length in digits that sort, with fewer for a short one.
func appendLength(dst []byte, n int) []byte {
	switch {
	case n <= 8:
		return strconv.AppendInt(dst, int64(n-1), 10)
	case n <= 20:
		return strconv.AppendInt(dst, int64(80+n-9), 10)
	case n < 100:
		return strconv.AppendInt(dst, int64(900+n-1), 10)
	}
	return fmt.Appendf(dst, "999%d%d", len(strconv.Itoa(n)), n)
}

func bindReverseParts(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0, 1)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, separator := in.Strings(0), []byte(".")
		return textual.Build(in, len(column.Data), func(dst []byte, row int) []byte {
			if len(in.Args) == 2 {
				separator = vector.StringAt(in.Args[1], row)
			}
			return appendReversedParts(dst, column.At(row), separator)
		}), nil
	}}, nil
}

// appendReversedParts finds the parts from the left, and so fills its result from the right.
func appendReversedParts(dst, s, separator []byte) []byte {
	dst = append(dst, s...)
	result := dst[len(dst)-len(s):]
	if len(separator) == 0 {
		slices.Reverse(result)
		return dst
	}
	for {
		part, rest, found := bytes.Cut(s, separator)
		if copy(result[len(s)-len(part):], part); !found {
			return dst
		}
		copy(result[len(rest):], separator)
		s = rest
	}
}
