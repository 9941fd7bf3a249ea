package encoding

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/mr-tron/base58"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// longestBase58 bounds a conversion whose time is quadratic.
const longestBase58 = 10_000

func baseDefs() []function.Def {
	return []function.Def{
		textual.Fallible("base58Encode", "Encodes a string as Bitcoin's base58.", 1, types.String, encodeBase58),
		{Names: "base58Decode", Doc: "Decodes base58.", Arity: function.Arity{1, 2}, Bind: bindDecodeBase58},
		{Names: "tryBase58Decode", Doc: "Decodes base58, or gives an empty string.", Arity: function.Arity{1, 2}, Bind: bindDecodeBase58},
		{Names: "conv", Doc: "Respells a 64-bit number from one base to another.", Arity: function.Arity{3, 3}, Bind: bindConv},
	}
}

func errLongBase58() error { return errs.Limit("base58 takes at most %d bytes", longestBase58) }

func encodeBase58(in *function.Input) (vector.Vector, error) {
	column := in.Strings(0)
	return textual.TryBuild(in, 2*len(column.Data), func(dst []byte, row int) ([]byte, error) {
		if len(column.At(row)) > longestBase58 {
			return nil, errLongBase58()
		}
		return append(dst, base58.Encode(column.At(row))...), nil
	})
}

func bindDecodeBase58(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	strict, size := b.Name == "base58Decode", 0
	if len(b.Args) == 2 {
		size = int(b.ConstInt(1))
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		column := in.Strings(0)
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			s := column.At(row)
			if len(s) > longestBase58 && strict {
				return nil, errLongBase58()
			} else if len(s) > longestBase58 || len(s) == 0 {
				return dst, nil
			}
			decoded, err := base58.Decode(view.String(s))
			if err == nil && (size != 32 && size != 64 || len(decoded) == size) { // other sizes are only hints
				return append(dst, decoded...), nil
			} else if strict {
				return nil, fmt.Errorf("base58Decode: cannot decode %.60q", s)
			}
			return dst, nil
		})
	}}, nil
}

func bindConv(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).IsString() || b.Type(0).IsNumber())
	b.Cast(0, types.String)
	textual.CastIntegers(b, 1, 2)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, from, to := in.Strings(0), function.Values[int64](in, 1), function.Values[int64](in, 2)
		return textual.TryBuild(in, len(column.Data), func(dst []byte, row int) ([]byte, error) {
			if min(from[row], to[row]) < 2 || max(from[row], to[row]) > 36 || len(column.At(row)) == 0 {
				return nil, errors.New("conv: the number must not be empty, and the bases must be from 2 to 36")
			}
			start := len(dst)
			dst = strconv.AppendUint(dst, leadingNumber(column.At(row), uint64(from[row])), int(to[row]))
			pattern.SwapCase(dst[start:], dst[start:], 'a')
			return dst, nil
		})
	}}, nil
}

// leadingNumber reads as many digits as there are. Too many give the greatest number, and a negative one wraps around.
func leadingNumber(s []byte, base uint64) (n uint64) {
	s = bytes.TrimLeft(s, " \t\n\v\f\r")
	s, negative := bytes.CutPrefix(s, []byte("-"))
	if !negative {
		s = bytes.TrimPrefix(s, []byte("+"))
	}
	for _, b := range s {
		digit := uint64(b - '0')
		if textual.IsLetter(b) {
			digit = uint64(b | 0x20 - 'a' + 10)
		}
		if !textual.IsAlphanumeric(b) || digit >= base {
			break
		}
		if n > (math.MaxUint64-digit)/base {
			n = math.MaxUint64
			break
		}
		n = n*base + digit
	}
	if negative {
		return -n
	}
	return n
}
