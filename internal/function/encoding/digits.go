package encoding

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func digitDefs() []function.Def {
	return []function.Def{
		speller("hex", "A value's bytes in hexadecimal.", 4),
		speller("bin", "A value's bytes in binary.", 1),
		textual.AnyCase(textual.Total("unhex", "The bytes that hexadecimal digits spell.", 1, types.String, textual.Rewrite(appendUnhexed))),
		textual.AnyCase(textual.Total("unbin", "The bytes that binary digits spell.", 1, types.String, textual.Rewrite(appendUnbinned))),
	}
}

// speller defines a function that writes a digit for so many bits.
func speller(name, doc string, bits int) function.Def {
	digits := 8 / bits
	spell := func(dst, s []byte) []byte {
		if bits == 4 {
			return appendHex(dst, s)
		}
		for _, b := range s {
			dst = binary.LittleEndian.AppendUint64(dst, spread(b))
		}
		return dst
	}
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{1, 1}, Flags: function.AnyCase | function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			t := b.Type(0)
			if t.Kind == types.KindAggregateFunction {
				return b.Apply(name, b.Apply("toString", b.Term(0))).Impl(), nil
			}
			if t.IsString() {
				return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
					column := in.Strings(0)
					return textual.Build(in, digits*len(column.Data), func(dst []byte, row int) []byte { return spell(dst, column.At(row)) }), nil
				}}, nil
			}
			b.Require(t.IsNumber() && t.Kind != types.KindBFloat16 ||
				slices.Contains([]types.Kind{types.KindDecimal, types.KindDate, types.KindDateTime, types.KindUUID, types.KindIPv4, types.KindIPv6}, t.Kind))
			return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
				column := in.Flat(0).(vector.Raw)
				data, value := column.Data(), make([]byte, column.Width())
				return textual.Build(in, len(data)*8/bits, func(dst []byte, row int) []byte {
					copy(value, data[row*len(value):])
					return spell(dst, inReadingOrder(t, value))
				}), nil
			}}, nil
		}}
}

// spread returns the characters of a byte's binary digits, with the first lowest.
func spread(b byte) uint64 {
	const ones = 0x0101010101010101
	return uint64(b)*0x8040201008040201>>7&ones | '0'*ones
}

// appendHex spells four bytes at a time, in upper case.
func appendHex(dst, s []byte) []byte {
	const hexDigits, ones = "0123456789ABCDEF", 0x0101010101010101
	for ; len(s) >= 4; s = s[4:] {
		x := uint64(binary.LittleEndian.Uint32(s))
		x = (x | x<<16) & 0x0000ffff0000ffff
		x = (x | x<<8) & 0x00ff00ff00ff00ff
		x = (x>>4 | x<<8) & (15 * ones)
		letters := (x + 6*ones) >> 4 & ones
		dst = binary.LittleEndian.AppendUint64(dst, x+'0'*ones+letters*('A'-'9'-1))
	}
	for _, b := range s {
		dst = append(dst, hexDigits[b>>4], hexDigits[b&15])
	}
	return dst
}

// inReadingOrder rearranges a little-endian value as it is to be spelled.
func inReadingOrder(t *types.Type, value []byte) []byte {
	switch {
	case t.IsFloat() || t.Kind == types.KindDecimal:
	case t.Kind == types.KindUUID:
		slices.Reverse(value[:8])
		slices.Reverse(value[8:])
	default:
		slices.Reverse(value)
		for t.Kind != types.KindIPv6 && len(value) > 1 && value[0] == 0 {
			value = value[1:]
		}
	}
	return value
}

// hexValues counts what is no digit as 255, which gives ClickHouse's bytes for it.
var hexValues = func() (values [256]byte) {
	for b := range values {
		values[b] = byte(strings.IndexByte("0123456789abcdef", byte(unicode.ToLower(rune(b)))))
	}
	return values
}()

func appendUnhexed(dst, s []byte) []byte {
	if len(s)%2 == 1 {
		dst, s = append(dst, hexValues[s[0]]), s[1:]
	}
	start := len(dst)
	dst = slices.Grow(dst, len(s)/2)[:start+len(s)/2]
	for i, out := 0, dst[start:]; i < len(out); i++ {
		out[i] = hexValues[s[2*i]]<<4 + hexValues[s[2*i+1]]
	}
	return dst
}

func appendUnbinned(dst, s []byte) []byte {
	var b byte
	for i, digit := range s {
		if b = b<<1 | textual.Flag(digit != '0'); (len(s)-i)%8 == 1 {
			dst, b = append(dst, b), 0
		}
	}
	return dst
}
