package hash

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash/crc32"
	"hash/crc64"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"golang.org/x/crypto/md4"       //nolint:staticcheck // it is deprecated, but the query chooses the hash
	"golang.org/x/crypto/ripemd160" //nolint:staticcheck // it is deprecated, but the query chooses the hash
	"golang.org/x/crypto/sha3"
)

func digestDefs() []function.Def {
	return []function.Def{
		digest("MD4", md4.Size, md4.New),
		digest("MD5", md5.Size, md5.New),
		digest("RIPEMD160", ripemd160.Size, ripemd160.New),
		digest("keccak256", 32, sha3.NewLegacyKeccak256),
		digest("SHA1", sha1.Size, sha1.New),
		digest("SHA224", sha256.Size224, sha256.New224),
		digest("SHA256", sha256.Size, sha256.New),
		digest("SHA384", sha512.Size384, sha512.New384),
		digest("SHA512", sha512.Size, sha512.New),
		digest("SHA512_256", sha512.Size256, sha512.New512_256),
		textual.AnyCase(textual.Total("CRC32", "zlib's CRC-32 of a string.", 1, types.UInt32, textual.Measure(crc32.ChecksumIEEE))),
		textual.AnyCase(textual.Total("CRC32IEEE", "CRC-32 without the inversions at the start and end.", 1, types.UInt32,
			textual.Measure(func(s []byte) uint32 { return ^crc32.Update(math.MaxUint32, crc32.IEEETable, s) }))),
		textual.AnyCase(textual.Total("CRC64", "ECMA's CRC-64 without the inversions at the start and end.", 1, types.UInt64,
			textual.Measure(func(s []byte) uint64 { return ^crc64.Update(math.MaxUint64, crc64.MakeTable(crc64.ECMA), s) }))),
	}
}

// A digester is the part of the standard library's hash.Hash that is used here.
type digester interface {
	Reset()
	Write(s []byte) (int, error)
	Sum(dst []byte) []byte
}

func digest[D digester](name string, size int, start func() D) function.Def {
	return textual.Total(name, "The "+name+" digest of a string.", 1, types.FixedString(size), func(in *function.Input) (vector.Vector, error) {
		column, d := in.Strings(0), start()
		return textual.Build(in, size*in.Rows, func(dst []byte, row int) []byte {
			d.Reset()
			_, _ = d.Write(column.At(row)) // a hash takes any bytes
			return d.Sum(dst)
		}), nil
	})
}
