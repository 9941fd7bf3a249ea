package ip

import (
	"bytes"
	"fmt"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// An onFailure says what becomes of a string that is no address. It ends the function's name.
type onFailure string

const (
	fail      onFailure = ""
	orDefault onFailure = "OrDefault"
	orNull    onFailure = "OrNull"
)

func parserDefs() (defs []function.Def) {
	remarks := map[onFailure]string{fail: ".", orDefault: ", or else 0.", orNull: ", or else NULL."}
	for _, mode := range []onFailure{fail, orDefault, orNull} {
		remark := remarks[mode]
		v4 := parser("IPv4StringToNum", "Reads an IPv4 address as a number"+remark, mode, types.UInt32, parseIPv4,
			func(_ *function.Input, addresses []uint32) vector.Vector { return vector.Of(addresses...) })
		v6 := parser("IPv6StringToNum", "Reads an address as 16 bytes"+remark, mode, types.FixedString(ipv6Bytes), parseIPv6, asFixedStrings)
		if mode == fail {
			v4.Names, v6.Names = v4.Names+" INET_ATON", v6.Names+" INET6_ATON"
		}
		defs = append(defs, textual.AnyCase(v4), textual.AnyCase(v6))
	}
	return defs
}

// parseIPv4 refuses the leading zeros that a cast takes.
func parseIPv4(s []byte) (uint32, error) {
	address, err := text.ParseIPv4(s)
	if err == nil && len(text.AppendIPv4(make([]byte, 0, 16), address)) != len(s) {
		err = text.ErrSyntax
	}
	return address, err
}

func parseIPv6(s []byte) (wide.Uint128, error) {
	if bytes.IndexByte(s, ':') >= 0 {
		return text.ParseIPv6(s)
	}
	address, err := parseIPv4(s)
	return text.MapIPv4(address), err
}

func parser[T uint32 | wide.Uint128](name, doc string, mode onFailure, result *types.Type,
	parse func([]byte) (T, error), pack func(*function.Input, []T) vector.Vector) function.Def {
	kernel := func(in *function.Input) (vector.Vector, error) {
		column, addresses, nulls := in.Strings(0), vector.Zeros[T](in.Arena, in.Rows), function.Results[uint8](in)
		for row := range addresses {
			address, err := parse(bytes.TrimRight(column.At(row), "\x00"))
			if nulls[row] = textual.Flag(err != nil); err == nil {
				addresses[row] = address
			} else if mode == fail {
				return nil, fmt.Errorf("%s: invalid address %.60q", name, column.At(row))
			}
		}
		if mode == orNull {
			return &vector.Nullable{Nulls: nulls, Values: pack(in, addresses)}, nil
		}
		return pack(in, addresses), nil
	}
	switch mode {
	case fail:
		return textual.Fallible(name, doc, 1, result, kernel)
	case orNull:
		result = types.Nullable(result)
	case orDefault:
	}
	return textual.Total(name+string(mode), doc, 1, result, kernel)
}
