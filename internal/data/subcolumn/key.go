package subcolumn

import (
	"encoding/binary"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

const secondsPerDay = 24 * 60 * 60

// parseKey reads the K of key_K as a value of a Map's key type, or returns nil.
func parseKey(t *types.Type, text string) vector.Vector {
	switch t.Kind {
	case types.KindString:
		return vector.OfStrings(text)
	case types.KindFixedString:
		if len(text) <= t.Length {
			return vector.OfStrings(text + string(make([]byte, t.Length-len(text))))
		}
	case types.KindFloat32:
		if value, err := strconv.ParseFloat(text, 32); err == nil {
			return vector.Of(float32(value))
		}
	case types.KindFloat64:
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return vector.Of(value)
		}
	case types.KindUUID:
		if id, err := uuid.Parse(text); err == nil {
			return vector.Of(wide.Uint128{binary.BigEndian.Uint64(id[:]), binary.BigEndian.Uint64(id[8:])})
		}
	default:
		if number := keyNumber(t, text); number != nil {
			return integer(t.Storage(), number)
		}
	}
	return nil
}

// keyNumber returns the integer that stores a key, or nil.
func keyNumber(t *types.Type, text string) *big.Int {
	switch {
	case t.Kind == types.KindBool && text == "true":
		return big.NewInt(1)
	case t.Kind == types.KindBool && text == "false":
		return big.NewInt(0)
	case t.IsInteger():
		number, _ := new(big.Int).SetString(text, 10)
		return number
	case t.IsEnum():
		if value, ok := t.Enum.Value(text); ok {
			return big.NewInt(int64(value))
		}
	case t.IsDate():
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return big.NewInt(day.Unix() / secondsPerDay)
		}
	case t.Kind == types.KindIPv4 || t.Kind == types.KindIPv6:
		if address, err := netip.ParseAddr(text); err == nil && address.BitLen() == 8*t.Width() {
			return new(big.Int).SetBytes(address.AsSlice())
		}
	}
	return nil
}

// integer wraps a number around to an integer type, as ClickHouse's text readers do.
func integer(t *types.Type, number *big.Int) vector.Vector {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*t.Width()))
	data := number.Mod(number, modulus).FillBytes(make([]byte, t.Width()))
	slices.Reverse(data)
	return vector.New(t).(vector.Raw).FromData(data)
}
