package encoding

import (
	"encoding/base64"
	"encoding/binary"
	"sync"
)

// base64Pairs holds the two characters for each 12 bits.
var base64Pairs = sync.OnceValue(func() *[1 << 12]uint16 {
	pairs := new([1 << 12]uint16)
	for i := range pairs {
		pairs[i] = binary.LittleEndian.Uint16(base64.StdEncoding.AppendEncode(nil, []byte{byte(i >> 4), byte(i << 4)}))
	}
	return pairs
})

// appendBase64 takes six bytes at a time, which is faster than the library, and leaves the end to that.
func appendBase64(dst, s []byte) []byte {
	for pairs := base64Pairs(); len(s) >= 8; s = s[6:] {
		x := binary.BigEndian.Uint64(s)
		dst = binary.LittleEndian.AppendUint64(dst,
			uint64(pairs[x>>52])|uint64(pairs[x>>40&0xfff])<<16|uint64(pairs[x>>28&0xfff])<<32|uint64(pairs[x>>16&0xfff])<<48)
	}
	return base64.StdEncoding.AppendEncode(dst, s)
}
