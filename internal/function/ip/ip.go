// Package ip holds the functions on IP addresses and networks.
package ip

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

const ipv6Bytes = 16

// Family returns the functions on IP addresses.
func Family() function.Family {
	return function.Family{Name: "IP addresses", Defs: slices.Concat(parserDefs(), networkDefs(), macDefs(), []function.Def{
		ofIPv4("IPv4NumToString INET_NTOA", "An IPv4 address as text.", text.AppendIPv4),
		ofIPv4("IPv4NumToStringClassC", "An IPv4 address as text, with xxx for its last byte.", func(dst []byte, address uint32) []byte {
			dst = text.AppendIPv4(dst, address&^0xff)
			return append(dst[:len(dst)-1], "xxx"...)
		}),
		{Names: "IPv6NumToString INET6_NTOA", Doc: "An IPv6 address as text.", Arity: function.Arity{1, 1}, Flags: function.AnyCase,
			Bind: func(b *function.Binding) (*function.Impl, error) {
				castIPv6(b)
				return b.Convert(b.Term(0), types.String).Impl(), nil
			}},
		{Names: "IPv4ToIPv6", Doc: "The IPv6 address that stands for an IPv4 one.", Arity: function.Arity{1, 1}, Flags: function.Total, Bind: bindMapped},
		{Names: "cutIPv6", Doc: "An address as text, with its last bytes zeroed: so many for IPv6, so many for IPv4.", Arity: function.Arity{3, 3}, Bind: bindCut},
		textual.Total("isIPv4String", "Whether a string is an IPv4 address.", 1, types.UInt8, textual.Test(func(s []byte) bool {
			_, err := parseIPv4(s)
			return err == nil
		})),
		textual.Total("isIPv6String", "Whether a string is an IPv6 address.", 1, types.UInt8, textual.Test(func(s []byte) bool {
			_, err := parseIPv6(s)
			return err == nil && bytes.IndexByte(s, ':') >= 0
		})),
	})}
}

// requireIPv4 has the first argument arrive as uint32.
func requireIPv4(b *function.Binding) {
	if t := b.Type(0); t.Kind != types.KindIPv4 && b.Require(t.IsUnsigned() && t.Width() <= 4) {
		b.Cast(0, types.UInt32)
	}
}

func castIPv6(b *function.Binding) {
	if t := b.Type(0); b.Require(t.Kind == types.KindIPv6 || t.Equal(types.FixedString(ipv6Bytes))) {
		b.Cast(0, types.IPv6)
	}
}

func appendBytes(dst []byte, address wide.Uint128) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, address[1]), address[0])
}

func asFixedStrings(in *function.Input, addresses []wide.Uint128) vector.Vector {
	return textual.Build(in, ipv6Bytes*in.Rows, func(dst []byte, row int) []byte { return appendBytes(dst, addresses[row]) })
}

func ofIPv4(names, doc string, write func([]byte, uint32) []byte) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{1, 1}, Flags: function.AnyCase | function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			requireIPv4(b)
			return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
				addresses := function.Values[uint32](in, 0)
				return textual.Build(in, 16*in.Rows, func(dst []byte, row int) []byte { return write(dst, addresses[row]) }), nil
			}}, nil
		}}
}

func bindMapped(b *function.Binding) (*function.Impl, error) {
	requireIPv4(b)
	mapped := function.Map(text.MapIPv4)
	if b.Type(0).Kind == types.KindIPv4 {
		return &function.Impl{Type: types.IPv6, Kernel: mapped}, nil
	}
	return &function.Impl{Type: types.FixedString(ipv6Bytes), Kernel: func(in *function.Input) (vector.Vector, error) {
		addresses, err := mapped(in)
		return asFixedStrings(in, vector.Values[wide.Uint128](in.Arena, addresses)), err
	}}, nil
}

func bindCut(b *function.Binding) (*function.Impl, error) {
	castIPv6(b)
	ofIPv6, ofMapped := b.ConstInt(1), b.ConstInt(2)
	if min(ofIPv6, ofMapped) < 0 || max(ofIPv6, ofMapped) > ipv6Bytes {
		return nil, fmt.Errorf("an address has %d bytes to cut", ipv6Bytes)
	}
	return &function.Impl{Type: types.String, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		addresses := function.Values[wide.Uint128](in, 0)
		return textual.Build(in, 32*in.Rows, func(dst []byte, row int) []byte {
			address, cut := addresses[row], ofIPv6
			if address == text.MapIPv4(uint32(address[0])) {
				cut = ofMapped
			}
			first, _ := rangeOfIPv6(address, uint8(8*(ipv6Bytes-cut)))
			return text.AppendIPv6(dst, first)
		}), nil
	}}, nil
}
