package cast

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// toEnum keeps the numbers, which must be members.
func toEnum(from, to *types.Type) (conversion, error) {
	if !from.IsEnum() && !from.IsNative() {
		return impossible(from, to)
	}
	unknown := func(x int64) bool {
		_, ok := to.Enum.Name(int16(x))
		return !ok || x != int64(int16(x))
	}
	c := number(from, to)
	if !from.IsEnum() {
		return refusing(from, c, unknown), nil
	}
	subset := true
	for _, member := range from.Enum.Members {
		if value, ok := to.Enum.Value(member.Name); ok && value != member.Value {
			return c, fmt.Errorf("converting %s to %s would change the value of %q", from, to, member.Name)
		}
		subset = subset && !unknown(int64(member.Value))
	}
	if subset {
		return c, nil
	}
	return refusing(from, c, unknown), nil
}

func isAddress(t *types.Type) bool {
	return t.Kind == types.KindUUID || t.Kind == types.KindIPv4 || t.Kind == types.KindIPv6
}

// address converts from or to a UUID or an IP address.
func (p planner) address(from, to *types.Type) (conversion, error) {
	switch [2]types.Kind{from.Kind, to.Kind} {
	case [2]types.Kind{types.KindIPv6, types.KindUInt128}, [2]types.Kind{types.KindUInt128, types.KindIPv6}:
		return identity, nil
	case [2]types.Kind{types.KindUUID, types.KindUInt128}:
		return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
			swap := func(id wide.Uint128) wide.Uint128 { return wide.Uint128{id[1], id[0]} }
			return vector.Of(eachWith(a, vector.Values[wide.Uint128](a, v), swap)...)
		}, nil), nil
	case [2]types.Kind{types.KindIPv4, types.KindIPv6}:
		return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
			return vector.Of(eachWith(a, vector.Values[uint32](a, v), text.MapIPv4)...)
		}, always), nil
	case [2]types.Kind{types.KindIPv6, types.KindIPv4}:
		return conversion{step: unmapIPv4, partial: true}, nil
	}
	switch {
	case from.Kind == types.KindIPv4 && to.IsUnsigned():
		return p.plan(types.UInt32, to)
	case to.Kind == types.KindIPv4 && from.IsUnsigned() && from.IsNative():
		return p.plan(from, types.UInt32)
	}
	return impossible(from, to)
}

func unmapIPv4(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
	results, failed := vector.Alloc[uint32](a, v.Len()), marks{arena: a, rows: v.Len()}
	for i, address := range vector.Values[wide.Uint128](a, v) {
		if results[i] = uint32(address[0]); text.MapIPv4(results[i]) != address {
			failed.mark(i)
		}
	}
	return vector.Of(results...), failed.bad
}
