// Package hash holds the hash functions and checksums.
package hash

import (
	"crypto/md5"
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dgryski/go-farm"
	"github.com/go-faster/city"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/twmb/murmur3"
	"github.com/zeebo/xxh3"
)

// Family returns the hash functions.
func Family() function.Family {
	return function.Family{Name: "Hashes", Defs: slices.Concat(combiningDefs(), digestDefs(), keyedDefs(), bucketDefs(), icebergDefs(), foreignDefs(), []function.Def{
		ofInteger("intHash32", "A 32-bit hash of an integer.", types.UInt32, function.Map(func(x int64) uint32 { return mix32(uint64(x)) })),
		ofInteger("intHash64", "A 64-bit hash of an integer.", types.UInt64, function.Map(func(x int64) uint64 { return mix64(uint64(x)) })),
		{Names: "javaHash", Doc: "Java's hashCode of a string or signed integer.", Arity: function.Arity{1, 1}, Flags: function.Total, Bind: bindJava},
		textual.Total("hiveHash", "javaHash of a string without its sign bit.", 1, types.Int32, textual.Measure(func(s []byte) int32 { return java(s) & math.MaxInt32 })),
	})}
}

func combiningDefs() []function.Def {
	return []function.Def{
		algorithm{bytes: low(city.CH64), combine: mixPair, mixesNumbers: true}.def("cityHash64", "CityHash 1.0.2", types.UInt64),
		algorithm{bytes: low(farm.Fingerprint64), combine: fingerprintPair, mixesNumbers: true}.def("farmFingerprint64", "FarmHash's Fingerprint64", types.UInt64),
		algorithm{bytes: low(siphash.Sum64)}.def("sipHash64", "SipHash-2-4", types.UInt64),
		algorithm{bytes: both(siphash.Sum128)}.def("sipHash128", "ClickHouse's 128-bit SipHash", types.FixedString(16)),
		algorithm{bytes: both(siphash.Key{}.Reference128)}.def("sipHash128Reference", "The standard 128-bit SipHash", types.FixedString(16)),
		farmDef(),
		algorithm{bytes: low(metro64), combine: mixPair, mixesNumbers: true}.def("metroHash64", "MetroHash", types.UInt64),
		algorithm{bytes: low(wyhash)}.def("wyHash64", "wyhash", types.UInt64),
		algorithm{bytes: low(gccMurmur), combine: xorMixed64}.def("gccMurmurHash", "GCC's 64-bit MurmurHash2", types.UInt64),
		algorithm{bytes: low(kafkaMurmur), combine: xorMixed32}.def("kafkaMurmurHash", "Kafka's 31-bit MurmurHash2", types.UInt32),
		algorithm{bytes: xxh3Of128}.def("xxh3_128", "128-bit XXH3", types.UInt128),
		algorithm{bytes: low(halfMD5)}.def("halfMD5", "The first half of the MD5", types.UInt64),
		algorithm{bytes: low(xxHash32), combine: xorMixed32}.def("xxHash32", "XXH32", types.UInt32),
		algorithm{bytes: low(xxhash.Sum64), combine: mixPair}.def("xxHash64", "XXH64", types.UInt64),
		algorithm{bytes: low(xxh3.Hash), combine: mixPair}.def("xxh3", "64-bit XXH3", types.UInt64),
		algorithm{bytes: low(murmur2Of32), combine: xorMixed32}.def("murmurHash2_32", "32-bit MurmurHash2", types.UInt32),
		algorithm{bytes: low(murmur2Of64), combine: xorMixed64}.def("murmurHash2_64", "64-bit MurmurHash2", types.UInt64),
		algorithm{bytes: low(murmur3.Sum32), combine: xorMixed32}.def("murmurHash3_32", "32-bit MurmurHash3", types.UInt32),
		algorithm{bytes: low(murmur3Of64), combine: xorMixed64}.def("murmurHash3_64", "The folded 128-bit MurmurHash3", types.UInt64),
		algorithm{bytes: both(murmur3.Sum128)}.def("murmurHash3_128", "128-bit MurmurHash3", types.FixedString(16)),
	}
}

func low[T uint32 | uint64](f func([]byte) T) func([]byte) sum {
	return func(s []byte) sum { return sum{uint64(f(s))} }
}

func both(f func([]byte) (uint64, uint64)) func([]byte) sum {
	return func(s []byte) sum {
		first, second := f(s)
		return sum{first, second}
	}
}

func xorMixed32(first, second uint64) uint64 { return uint64(mix32(first)) ^ second }
func xorMixed64(first, second uint64) uint64 { return mix64(first) ^ second }

func xxh3Of128(s []byte) sum {
	h := xxh3.Hash128(s)
	return sum{h.Lo, h.Hi}
}

func halfMD5(s []byte) uint64 {
	digest := md5.Sum(s)
	return binary.BigEndian.Uint64(digest[:])
}

func murmur3Of64(s []byte) uint64 {
	first, second := murmur3.Sum128(s)
	return first ^ second
}

func ofInteger(name, doc string, result *types.Type, kernel function.Kernel) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{1, 1}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		b.Require(isPlainNumber(b.Type(0)) && !b.Type(0).IsFloat())
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			in.Args[0] = vector.Of(cast.Int64s(in.Arena, in.Args[0])...)
			return kernel(in)
		}}, nil
	}}
}

func bindJava(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	if t.IsString() {
		return &function.Impl{Type: types.Int32, Kernel: textual.Measure(java)}, nil
	}
	textual.CastIntegers(b, 0)
	b.Require(t.IsSigned())
	return &function.Impl{Type: types.Int32, Kernel: function.Map(func(x int64) int32 {
		if t.Kind == types.KindInt64 {
			x ^= x >> 32
		}
		return int32(x)
	})}, nil
}

func java(s []byte) (h int32) {
	for _, b := range s {
		h = 31*h + int32(int8(b))
	}
	return h
}
