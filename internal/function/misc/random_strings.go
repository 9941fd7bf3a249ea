package misc

import (
	"errors"
	"math/rand/v2"
	"unicode"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func randomStringFunctions() []function.Def {
	return []function.Def{
		define("randomString", 1, 2, function.Volatile, randomText(appendRandomByte), "So many random bytes."),
		define("randomPrintableASCII", 1, 2, function.Volatile, randomText(func(dst []byte) []byte { return append(dst, ' '+rand.N[byte](95)) }), "So many random printable characters."),
		define("randomStringUTF8", 1, 1, function.Volatile, randomText(appendRandomCharacter), "So many random code points."),
		define("randomFixedString", 1, 2, function.Volatile, bindRandomFixed, "A FixedString of so many random bytes."),
		define("fuzzBits", 2, 2, function.Volatile, bindFuzzBits, "A string whose bits are each flipped with a probability."),
	}
}

func appendRandomByte(dst []byte) []byte { return append(dst, byte(rand.Uint32())) }

// appendRandomCharacter leaves out the planes from 4 to 13, which are empty.
func appendRandomCharacter(dst []byte) []byte {
	for {
		if r := rand.N[rune](unicode.MaxRune + 1); utf8.ValidRune(r) && (r < 4<<16 || r >= 14<<16) {
			return utf8.AppendRune(dst, r)
		}
	}
}

func randomText(appendOne func(dst []byte) []byte) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Require(b.Type(0).IsNative()) {
			b.Cast(0, types.UInt64)
		}
		return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
			lengths, size := function.Values[uint64](in, 0), int64(0)
			for _, length := range lengths {
				size += int64(min(length, textual.MaxBatchBytes+1))
			}
			if err := textual.CheckSize(size); err != nil {
				return nil, err
			}
			return textual.TryBuild(in, int(size), func(dst []byte, row int) ([]byte, error) {
				for range lengths[row] {
					dst = appendOne(dst)
				}
				return dst, nil
			})
		}}, nil
	}
}

func bindRandomFixed(b *function.Binding) (*function.Impl, error) {
	length := b.ConstInt(0)
	if length < 1 || length >= 1<<24 {
		return nil, errors.New("the length must be positive and below 2^24")
	}
	impl, err := randomText(appendRandomByte)(b)
	impl.Type = types.FixedString(int(length))
	return impl, err
}

func bindFuzzBits(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	p := b.ConstFloat(1)
	if !(0 <= p && p <= 1) {
		return nil, errors.New("the probability must be from 0 to 1")
	}
	return &function.Impl{Type: b.Type(0), Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		for _, b := range s {
			for bit := range 8 {
				b ^= numeric.Flag(rand.Float64() < p) << bit
			}
			dst = append(dst, b)
		}
		return dst
	})}, nil
}
