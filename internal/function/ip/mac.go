package ip

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

const macLength = len("00:00:00:00:00:00")

func macDefs() []function.Def {
	return []function.Def{
		{Names: "MACNumToString", Doc: "The text of a MAC address.", Arity: function.Arity{1, 1}, Flags: function.Total, Bind: bindMACText},
		textual.Total("MACStringToNum", "The number of a MAC address, or 0.", 1, types.UInt64, textual.Measure(func(s []byte) uint64 { return macOctets(s, 6) })),
		textual.Total("MACStringToOUI", "The first three bytes of a MAC address, which name its maker, or 0.", 1, types.UInt64,
			textual.Measure(func(s []byte) uint64 { return macOctets(s, 3) })),
	}
}

func bindMACText(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindUInt64)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		const digits = "0123456789ABCDEF"
		addresses := function.Values[uint64](in, 0)
		return textual.Build(in, macLength*in.Rows, func(dst []byte, row int) []byte {
			for shift := 40; shift >= 0; shift -= 8 {
				octet := byte(addresses[row] >> shift)
				dst = append(dst, digits[octet>>4], digits[octet&0xf], ':')
			}
			return dst[:len(dst)-1]
		}), nil
	}}, nil
}

// macOctets reads the first n bytes of an address. Like ClickHouse it checks only the length,
// and takes what is no digit as all ones.
func macOctets(s []byte, n int) (address uint64) {
	if len(s) < 3*n-1 || len(s) > macLength {
		return 0
	}
	for i := range 2 * n {
		b, digit := s[i+i/2], uint64(0xff)
		if textual.IsDigit(b) {
			digit = uint64(b - '0')
		} else if b|0x20-'a' < 6 {
			digit = uint64(b | 0x20 - 'a' + 10)
		}
		address = address<<4 | digit
	}
	return address
}
