package sorting

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// stringDigit is the bytes of a string in one digit. The last byte holds how many are left,
// up to one more than that, so a string sorts before itself with a zero byte added.
const stringDigit = 7

// digits reads the values of a key as series of unsigned words that sort as the key does.
// A Nullable key starts with a digit that says whether it is NULL.
type digits struct {
	values vector.Vector
	codes  []uint32 // nil unless the column is a Dict
	nulls  []uint8
	length int    // digits in a value, or 0 if that varies
	flip   uint64 // all ones for a descending key
	key    Key
	same   bool // the column is a Const
}

func newDigits(column vector.Vector, key Key) digits {
	d := digits{values: column, key: key}
	switch v := column.(type) {
	case *vector.Const:
		return digits{same: true, length: 1}
	case *vector.Dict:
		d.values, d.codes = v.Values, v.Codes
	}
	if nullable, ok := d.values.(*vector.Nullable); ok {
		d.values, d.nulls = nullable.Values, nullable.Nulls
	}
	if raw, ok := d.values.(vector.Raw); ok {
		d.length = (raw.Width() + 7) / 8
	}
	if key.Descending {
		d.flip = math.MaxUint64
	}
	return d
}

// nullDigit is the first digit of a NULL, before any flip. That of a value is 1.
func (d *digits) nullDigit() uint64 { return uint64(1 + d.key.Nulls) }

// endsAt reports whether no value has a digit after the given one.
func (d *digits) endsAt(digit int) bool {
	if d.nulls != nil {
		digit--
	}
	return d.length > 0 && digit == d.length-1
}

// isLast reports whether the values that have this word as the given digit have no more.
func (d *digits) isLast(word uint64, digit int) bool {
	switch word ^= d.flip; {
	case d.nulls != nil && digit == 0:
		return word == d.nullDigit()
	case d.length == 0:
		return uint8(word) <= stringDigit
	}
	return d.endsAt(digit)
}

// load sets words to one digit of the given rows. It reports false for types without digits.
func (d *digits) load(words []uint64, rows []uint32, digit int) bool {
	if d.same {
		clear(words)
		return true
	}
	// Each word first holds the position of its value.
	for i, row := range rows {
		if d.codes != nil {
			row = d.codes[row]
		}
		words[i] = uint64(row)
	}
	if d.nulls != nil {
		if digit == 0 {
			choice := [2]uint64{1 ^ d.flip, d.nullDigit() ^ d.flip}
			for i, at := range words {
				words[i] = choice[d.nulls[at]&1]
			}
			return true
		}
		digit--
	}
	const sign = 1 << 63
	switch v := d.values.(type) {
	case *vector.Fixed[uint8]:
		loadIntegers(words, v.Values, d.flip)
	case *vector.Fixed[uint16]:
		loadIntegers(words, v.Values, d.flip)
	case *vector.Fixed[uint32]:
		loadIntegers(words, v.Values, d.flip)
	case *vector.Fixed[uint64]:
		loadIntegers(words, v.Values, d.flip)
	case *vector.Fixed[int8]:
		loadIntegers(words, v.Values, d.flip^sign)
	case *vector.Fixed[int16]:
		loadIntegers(words, v.Values, d.flip^sign)
	case *vector.Fixed[int32]:
		loadIntegers(words, v.Values, d.flip^sign)
	case *vector.Fixed[int64]:
		loadIntegers(words, v.Values, d.flip^sign)
	case *vector.Fixed[float32]:
		loadFloats(words, v.Values, d)
	case *vector.Fixed[float64]:
		loadFloats(words, v.Values, d)
	case *vector.Fixed[wide.Uint128], *vector.Fixed[wide.Uint256]:
		return d.loadWide(words, digit, 0)
	case *vector.Fixed[wide.Int128], *vector.Fixed[wide.Int256]:
		return d.loadWide(words, digit, sign)
	case *vector.Strings:
		loadStrings(words, v, digit*stringDigit, d.flip)
	default:
		return false
	}
	return true
}

func loadIntegers[T vector.Integer](words []uint64, values []T, flip uint64) {
	for i, at := range words {
		words[i] = uint64(values[at]) ^ flip
	}
}

func loadFloats[T vector.Float](words []uint64, values []T, d *digits) {
	var nan uint64
	if d.key.Nulls == vector.NullsHigh {
		nan = math.MaxUint64
	}
	for i, at := range words {
		value := float64(values[at])
		word := math.Float64bits(value)
		if value == 0 {
			word = 0 // of either sign
		}
		if word ^= uint64(int64(word)>>63) | 1<<63; math.IsNaN(value) {
			word = nan
		}
		words[i] = word ^ d.flip
	}
}

func (d *digits) loadWide(words []uint64, digit int, sign uint64) bool {
	if !view.Shared { // a view of the whole column for every run of ties would be a copy
		return false
	}
	values, flip := view.Values[uint64](d.values.(vector.Raw).Data())[d.length-1-digit:], d.flip
	if digit == 0 {
		flip ^= sign
	}
	for i, at := range words {
		words[i] = values[int(at)*d.length] ^ flip
	}
	return true
}

func loadStrings(words []uint64, v *vector.Strings, skip int, flip uint64) {
	for i, at := range words {
		start := v.Offsets[at] + skip
		left := uint64(min(v.Offsets[at+1]-start, stringDigit+1))
		var word uint64
		if start+8 <= len(v.Data) {
			word = binary.BigEndian.Uint64(v.Data[start:])
		} else {
			var padded [8]byte
			copy(padded[:], v.Data[start:])
			word = binary.BigEndian.Uint64(padded[:])
		}
		words[i] = (word&^(math.MaxUint64>>(8*min(left, stringDigit))) | left) ^ flip
	}
}
