package aggregate

import (
	"hash/crc32"
	"slices"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// MixBits is the last step of MurmurHash3, which ClickHouse hashes integers with.
func MixBits(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

// A Digest reduces each row of a flat vector to 64 bits, which are read-only.
type Digest func(a *vector.Arena, v vector.Vector) []uint64

// DigestOf returns the digest that ClickHouse's uniq uses for a type.
func DigestOf(t *types.Type) Digest {
	switch {
	case t.IsFloat():
		return BitsOf
	case IsNumberKey(t) && t.Width() <= 8:
		return Widened
	case IsNumberKey(t):
		return foldWords
	}
	fields := []*types.Type{t}
	if t.Kind == types.KindTuple {
		fields = t.Elems
	}
	contiguous := len(fields) > 0 && !slices.ContainsFunc(fields, func(t *types.Type) bool { return !wire.IsContiguous(t) })
	return func(a *vector.Arena, v vector.Vector) []uint64 {
		words := vector.Alloc[uint64](a, v.Len())
		if !contiguous {
			for i, key := range SipKeys(a, t, v) {
				words[i] = key[0]
			}
			return words
		}
		columns := []vector.Vector{v}
		if tuple, ok := v.(*vector.Tuple); ok {
			columns = tuple.Fields
		}
		for k, column := range columns {
			chainHashes(words, fields[k], column, k == 0)
		}
		return words
	}
}

// IsNumberKey reports whether ClickHouse counts a type's values as numbers and not by hashes of their bytes.
func IsNumberKey(t *types.Type) bool {
	return wire.IsPlainNumber(t) || t.Kind == types.KindDate32 || t.Kind == types.KindUUID
}

func foldWords(a *vector.Arena, v vector.Vector) []uint64 {
	raw := v.(vector.Raw)
	words, folded, each := view.Values[uint64](raw.Data()), vector.Zeros[uint64](a, v.Len()), raw.Width()/8
	for i := range folded {
		for _, word := range words[i*each:][:each] {
			folded[i] ^= word
		}
		folded[i] = MixBits(folded[i])
	}
	return folded
}

// chainHashes folds the CityHash of each value of a column into the hash of the columns before.
func chainHashes(hashes []uint64, t *types.Type, column vector.Vector, first bool) {
	values, isStrings := column.(*vector.Strings)
	var buffer []byte
	for i := range hashes {
		var hash uint64
		if isStrings {
			hash = city.CH64(values.At(i))
		} else {
			buffer = wire.AppendContiguous(buffer[:0], t, column, i)
			hash = city.CH64(buffer)
		}
		if !first {
			hash = hashPair(hash, hashes[i])
		}
		hashes[i] = hash
	}
}

// hashPair is CityHash's way to make one hash of two.
func hashPair(low, high uint64) uint64 {
	const multiplier = 0x9ddfea08eb382d69
	x := (low ^ high) * multiplier
	x = (high ^ x ^ x>>47) * multiplier
	return (x ^ x>>47) * multiplier
}

// MapDigest returns a digest that changes the words of another.
func MapDigest(inner Digest, change func(uint64) uint64) Digest {
	return func(a *vector.Arena, v vector.Vector) []uint64 {
		words := vector.Alloc[uint64](a, v.Len())
		for i, word := range inner(a, v) {
			words[i] = change(word)
		}
		return words
	}
}

// SipKeys returns the hashes that ClickHouse keeps of values of a type.
func SipKeys(a *vector.Arena, t *types.Type, v vector.Vector) [][2]uint64 {
	pack := wire.AppendPacked
	if t.IsString() {
		pack = wire.AppendContiguous
	} else if !wire.IsPackable(t) {
		pack = func(dst []byte, _ *types.Type, v vector.Vector, row int) []byte { return vector.AppendKey(dst, v, row) }
	}
	return PerRow(a, v, func(v vector.Vector) [][2]uint64 {
		keys := vector.Alloc[[2]uint64](a, v.Len())
		var packed []byte
		for i := range keys {
			packed = pack(packed[:0], t, v, i)
			keys[i][0], keys[i][1] = siphash.Sum128(packed)
		}
		return keys
	})
}

// AsStrings returns strings that are equal exactly where the rows of a flat vector are.
func AsStrings(a *vector.Arena, v vector.Vector) *vector.Strings {
	if values, ok := v.(*vector.Strings); ok {
		return values
	}
	keys := vector.NewStrings(a, v.Len(), 32*v.Len())
	for i := range v.Len() {
		keys.Data = vector.AppendKey(keys.Data, v, i)
		keys.EndRow()
	}
	return keys
}

// SetKeys returns the bytes by which ClickHouse's sets tell values of a type apart, or others if it has no packed form.
func SetKeys(a *vector.Arena, t *types.Type, v vector.Vector) *vector.Strings {
	v = vector.Unwrap(a, v)
	if _, isStrings := v.(*vector.Strings); isStrings || !wire.IsPackable(t) {
		return AsStrings(a, v)
	}
	if wire.IsPlainNumber(t) {
		keys := &vector.Strings{Data: v.(vector.Raw).Data(), Offsets: vector.Alloc[int](a, v.Len()+1)}
		for i, width := 0, t.Width(); i < len(keys.Offsets); i++ {
			keys.Offsets[i] = i * width
		}
		return keys
	}
	appendKey := wire.AppendPacked
	if wire.IsContiguous(t) {
		appendKey = wire.AppendContiguous
	}
	keys := vector.NewStrings(a, v.Len(), 16*v.Len())
	for i := range v.Len() {
		keys.Data = appendKey(keys.Data, t, v, i)
		keys.EndRow()
	}
	return keys
}

// NumberHash is the CRC-32C of a number, padded to at least 8 bytes, without the final inversion.
func NumberHash(number []byte) uint64 {
	table := crc32.MakeTable(crc32.Castagnoli)
	if len(number) >= 8 {
		return uint64(^crc32.Checksum(number, table))
	}
	crc := ^uint32(0)
	for _, b := range number {
		crc = table[byte(crc)^b] ^ crc>>8
	}
	for range 8 - len(number) {
		crc = table[byte(crc)] ^ crc>>8
	}
	return uint64(crc)
}

// StringHash is CityHash below 8 bytes. From there on, it is the CRC-32C of two or more words, of which the last ends
// with the string. Bit 32 keeps the hash of any but the empty string from being zero.
func StringHash(s []byte) uint64 {
	const notEmpty = 1 << 32
	switch {
	case len(s) == 0:
		return 0
	case len(s) < 8:
		return city.CH64(s) | notEmpty
	}
	return uint64(simd.CRCWords(s)) | notEmpty
}
