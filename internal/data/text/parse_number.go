package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// parseInteger reads an integer of type t, of up to 64 bits. With ErrRange it returns the wrapped value.
func parseInteger(s []byte, t *types.Type) (int64, error) {
	in := cursor{s}
	negative := in.sign()
	if in.done() || negative && t.IsUnsigned() {
		return 0, ErrSyntax
	}
	var size, overflow uint64
	for range 2 { // sixteen digits cannot overflow
		if eight, ok := readEight(in.rest); ok {
			size = size*1e8 + eight
			in.take(8)
		}
	}
	for _, c := range in.rest {
		if !isDigit(c) {
			return 0, ErrSyntax
		}
		high, low := bits.Mul64(size, 10)
		size = low + uint64(c-'0')
		if overflow |= high; size < low {
			overflow = 1
		}
	}
	value, most := int64(size), uint64(math.MaxUint64)>>(64-8*t.Width())
	if t.IsSigned() {
		most /= 2
	}
	if negative {
		value, most = -value, most+1
	}
	if overflow != 0 || size > most {
		return value, ErrRange
	}
	return value, nil
}

// readEight returns the value of the eight digits that s starts with, joining neighbours in all lanes at once.
func readEight(s []byte) (value uint64, ok bool) {
	if len(s) < 8 {
		return 0, false
	}
	digits := binary.LittleEndian.Uint64(s) ^ asciiZeros
	pairs := (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
	fours := (pairs*100 + pairs>>16) & 0x0000ffff0000ffff
	return (fours*10000 + fours>>32) & math.MaxUint32, (digits|(digits+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
}

// parseWide reads an integer of 128 or 256 bits, which always wraps.
func parseWide(s []byte, t *types.Type) (value wide.Int256, err error) {
	in := cursor{s}
	negative := in.sign()
	digits := in.while(isDigit)
	if len(digits) == 0 || negative && t.IsUnsigned() {
		return value, ErrSyntax
	}
	for _, c := range digits {
		value, _ = wide.PushDigit(value, uint64(c-'0'))
	}
	if negative {
		value = wide.Neg(value)
	}
	return value, in.end()
}

// NaN returns ClickHouse's NaN. Go's has other bits, and sets, groups and hashes go by the bits.
func NaN() float64 { return math.Float64frombits(0x7ff8 << 48) }

// ParseFloat reads a float of 32 or 64 bits. One that is too large is an infinity.
func ParseFloat(s []byte, bits int) (float64, error) {
	if value, ok := shortFloat(s); ok && bits == 64 {
		return value, nil
	}
	switch {
	case len(s) == 0 || !isDigit(s[0]) && !strings.Contains("+-.iInN", string(s[:1])): // spares strconv's error, which is slow
		return 0, ErrSyntax
	case len(s) > len("+nan"):
	case bytes.EqualFold(s, []byte("nan")), bytes.EqualFold(s, []byte("+nan")):
		return NaN(), nil
	case bytes.EqualFold(s, []byte("-nan")):
		return -NaN(), nil
	}
	for _, c := range s {
		if c|0x20 == 'x' || c == '_' {
			return 0, ErrSyntax
		}
	}
	value, err := strconv.ParseFloat(view.String(s), bits)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, ErrSyntax
	}
	return value, nil
}

// shortFloat reads up to 15 digits with a point among them or not. Both they and the power of ten
// are exact in a Float64, so that their quotient is rounded right.
func shortFloat(s []byte) (value float64, ok bool) {
	if len(s) == 0 || len(s) > 15 || !isDigit(s[0]) {
		return 0, false
	}
	var digits int64
	point := -1
	for at, c := range s {
		switch {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = at
		default:
			return 0, false
		}
	}
	if point < 0 {
		return float64(digits), true
	}
	return float64(digits) / math.Pow10(len(s)-1-point), true
}

// ToBFloat16 cuts a float down to the precision of BFloat16.
func ToBFloat16(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ 0xffff) }

// ParseDecimal reads a number as a multiple of 10^-scale with at most the given digits. Finer ones are cut off.
func ParseDecimal(s []byte, precision, scale int) (value wide.Int256, err error) {
	in := cursor{s}
	if in.done() {
		return value, ErrSyntax
	}
	negative := in.sign()
	whole := in.while(isDigit)
	var fraction []byte
	if in.accept('.') {
		fraction = in.while(isDigit)
	}
	for in.accept('.') { // ClickHouse passes over further points
		fraction = slices.Concat(fraction, in.while(isDigit))
	}
	kept := len(whole) + scale
	if in.acceptWord("e") {
		down := in.sign()
		exponent, digits := in.number(9)
		if digits == 0 {
			return value, ErrSyntax
		}
		if down {
			exponent = -exponent
		}
		kept += int(exponent)
	}
	if zeros := len(whole) - len(bytes.TrimLeft(whole, "0")); kept-zeros > precision {
		return value, ErrRange // as in ClickHouse, even if the fraction starts with zeros
	}
	for i := range kept {
		digit := byte('0')
		if i < len(whole) {
			digit = whole[i]
		} else if i-len(whole) < len(fraction) {
			digit = fraction[i-len(whole)]
		}
		value, _ = wide.PushDigit(value, uint64(digit-'0'))
	}
	if negative {
		value = wide.Neg(value)
	}
	return value, in.end()
}

func parseBool(s []byte) (int64, error) {
	for i, word := range [...]string{
		"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y", "off", "on", "disable", "enable", "disabled", "enabled",
	} {
		if bytes.EqualFold(s, []byte(word)) {
			return int64(i % 2), nil
		}
	}
	return 0, ErrSyntax
}

// parseEnum reads a member's name or, failing that, its number.
func parseEnum(s []byte, enum *types.Enum) (int64, error) {
	if value, ok := enum.Value(view.String(s)); ok {
		return int64(value), nil
	}
	value, err := parseInteger(s, types.Int16)
	if _, ok := enum.Name(int16(value)); err != nil || !ok {
		return 0, ErrSyntax
	}
	return value, nil
}
