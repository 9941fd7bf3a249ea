package ip

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func networkDefs() []function.Def {
	return []function.Def{
		toRange("IPv4CIDRToRange", "The first and last address of an IPv4 network.", types.IPv4, requireIPv4, rangeOfIPv4),
		toRange("IPv6CIDRToRange", "The first and last address of an IPv6 network.", types.IPv6, castIPv6, rangeOfIPv6),
		{Names: "isIPAddressInRange", Doc: "Whether an address lies in a network such as 10.0.0.0/8.", Arity: function.Arity{2, 2}, Bind: bindInRange},
	}
}

func rangeOfIPv4(address uint32, prefix uint8) (first, last uint32) {
	host := uint32(math.MaxUint32) >> prefix
	return address &^ host, address | host
}

func rangeOfIPv6(address wide.Uint128, prefix uint8) (first, last wide.Uint128) {
	low, high := uint64(math.MaxUint64)>>(max(prefix, 64)-64), uint64(math.MaxUint64)>>prefix
	return wide.Uint128{address[0] &^ low, address[1] &^ high}, wide.Uint128{address[0] | low, address[1] | high}
}

func toRange[T uint32 | wide.Uint128](name, doc string, t *types.Type, require func(*function.Binding), bounds func(T, uint8) (T, T)) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		require(b)
		b.Require(b.Type(1).Kind == types.KindUInt8)
		return &function.Impl{Type: types.Tuple(t, t), Kernel: func(in *function.Input) (vector.Vector, error) {
			firsts, lasts, prefixes := function.Results[T](in), function.Results[T](in), function.Values[uint8](in, 1)
			for row, address := range function.Values[T](in, 0) {
				firsts[row], lasts[row] = bounds(address, prefixes[row])
			}
			return &vector.Tuple{Fields: []vector.Vector{vector.Of(firsts...), vector.Of(lasts...)}, Rows: in.Rows}, nil
		}}, nil
	}}
}

// A network is an address and the length of its prefix. An IPv4 one is held mapped.
type network struct {
	address wide.Uint128
	prefix  uint8
	isIPv6  bool
}

func parseAddress(s []byte) (network, error) {
	address, err := parseIPv6(s)
	if err != nil {
		err = fmt.Errorf("invalid IP address %.60q", s)
	}
	return network{address: address, isIPv6: bytes.IndexByte(s, ':') >= 0}, err
}

func parseNetwork(s string) (network, error) {
	address, length, _ := strings.Cut(s, "/")
	n, err := parseAddress([]byte(address))
	prefix, prefixErr := strconv.ParseUint(length, 10, 8)
	if !n.isIPv6 {
		prefix += 128 - 32
	}
	if n.prefix = uint8(prefix); err != nil || prefixErr != nil || prefix > 128 {
		return n, fmt.Errorf("invalid network %.60q", s)
	}
	n.address, _ = rangeOfIPv6(n.address, n.prefix)
	return n, nil
}

func addressAt(v vector.Vector, row int) (network, error) {
	switch v := v.(type) {
	case *vector.Fixed[uint32]:
		return network{address: text.MapIPv4(v.Values[row])}, nil
	case *vector.Fixed[wide.Uint128]:
		return network{address: v.Values[row], isIPv6: true}, nil
	}
	return parseAddress(vector.StringAt(v, row))
}

func bindInRange(b *function.Binding) (*function.Impl, error) {
	kind := b.Type(0).Kind
	b.Require((kind == types.KindString || kind == types.KindIPv4 || kind == types.KindIPv6) && b.Type(1).IsString())
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		mask, addresses, texts := function.Results[uint8](in), in.Flat(0), textual.Arg(in, 1)
		networks := textual.Compiled[network]{Compile: parseNetwork}
		for row := range mask {
			host, hostErr := addressAt(addresses, row)
			n, err := networks.Of(texts.At(row))
			if err = cmp.Or(hostErr, err); err != nil {
				return nil, err
			}
			first, _ := rangeOfIPv6(host.address, n.prefix)
			mask[row] = textual.Flag(host.isIPv6 == n.isIPv6 && first == n.address)
		}
		return vector.Of(mask...), nil
	}}, nil
}
