package join

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A coder turns each key into one word, its code.
//
// If the keys are numbers, and the build side's ranges of them multiply to less than 2^64, the code is
// exact: each column's place in its range is one digit of it. Otherwise it is a hash.
type coder struct {
	exact  bool
	digits []digit
	seed   *maphash.Seed
	// none is the code of the keys that are known to match nothing. All other codes are less.
	none uint64
}

// A digit is a column's range, with its bits read as a signed integer. NULL comes after that.
type digit struct {
	least, size uint64
	hasNull     bool
}

func (d digit) radix() uint64 { return d.size + uint64(flag(d.hasNull)) }

// newCoder takes the flat keys of the build side.
func newCoder(keys keyBatch) coder {
	c := coder{exact: true, none: 1}
	for _, column := range keys.columns {
		raw, ok := column.values.(vector.Raw)
		if !ok || raw.Width() > 8 {
			return coder{none: math.MaxUint64}
		}
		least, greatest := signedBounds(raw)
		d := digit{uint64(least), uint64(greatest-least) + 1, column.nulls != nil}
		overflow, product := bits.Mul64(c.none, d.radix())
		if overflow != 0 || d.size == 0 || product == 0 {
			return coder{none: math.MaxUint64}
		}
		c.digits, c.none = append(c.digits, d), product
	}
	return c
}

func signedBounds(v vector.Raw) (least, greatest int64) {
	switch v.Width() {
	case 1:
		return boundsOf[int8](v.Data())
	case 2:
		return boundsOf[int16](v.Data())
	case 4:
		return boundsOf[int32](v.Data())
	}
	return boundsOf[int64](v.Data())
}

func boundsOf[T vector.Signed](data []byte) (least, greatest int64) {
	if len(data) == 0 {
		return 0, 0
	}
	lo, hi := simd.MinMax(view.Values[T](data))
	return int64(lo), int64(hi)
}

func (c *coder) code(a *vector.Arena, codes []uint64, keys keyBatch) {
	defer a.Rewind(a.Mark())
	switch {
	case !c.exact:
		keys.hash(a, codes, c.seed)
		for i := range codes {
			codes[i] >>= 1
		}
	case len(c.digits) == 0:
		clear(codes)
	default:
		c.digits[0].place(a, codes, keys.columns[0])
		for i, size := 1, c.digits[0].radix(); i < len(c.digits); i++ {
			places := vector.Alloc[uint64](a, len(codes))
			c.digits[i].place(a, places, keys.columns[i])
			appendDigit(codes, size, places, c.digits[i].radix())
			size *= c.digits[i].radix()
		}
	}
	setWhere(a, codes, keys.unmatchable, c.none)
}

// place sets each value's place in the range, or the radix for those outside it.
func (d digit) place(a *vector.Arena, places []uint64, column keyColumn) {
	switch v := vector.Unwrap(a, column.values).(vector.Raw); v.Width() {
	case 1:
		placeValues(d, places, view.Values[int8](v.Data()))
	case 2:
		placeValues(d, places, view.Values[int16](v.Data()))
	case 4:
		placeValues(d, places, view.Values[int32](v.Data()))
	default:
		placeValues(d, places, view.Values[int64](v.Data()))
	}
	setWhere(a, places, column.nulls, d.size)
}

func placeValues[T vector.Signed](d digit, places []uint64, values []T) {
	least, size, outside := d.least, d.size, d.radix()
	for i, value := range values[:len(places)] {
		place := uint64(value) - least
		if place >= size {
			place = outside
		}
		places[i] = place
	}
}

// appendDigit extends codes, which are below size or else equal to it and then match nothing. The same holds afterwards.
func appendDigit(codes []uint64, size uint64, places []uint64, radix uint64) {
	none := size * radix
	for i, place := range places[:len(codes)] {
		code := codes[i]*radix + place
		if codes[i] == size {
			code = none
		}
		if place == radix {
			code = none
		}
		codes[i] = code
	}
}
