// Package codec decodes the payloads of ClickHouse's compressed frames.
//
// A payload follows a header of nine bytes:
//
//	u8  method
//	u32 size of the header and the payload
//	u32 decoded size
//
// Payloads describe themselves: the method and the width of the values come from the frame,
// never from the column's type. Each codec's layout is described at its decoder. Integers are
// little-endian, and arithmetic wraps at the width of the values.
package codec

import (
	"encoding/binary"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/codec/lz4"
	"github.com/mergetree/mergetree/internal/storage/codec/zstd"
	"github.com/mergetree/mergetree/internal/storage/crypt"
)

// A Method is the byte that names a codec.
type Method uint8

// The methods that ClickHouse writes. LZ4 also stands for LZ4HC.
const (
	None        Method = 0x02
	LZ4         Method = 0x82
	ZSTD        Method = 0x90
	Multiple    Method = 0x91
	Delta       Method = 0x92
	T64         Method = 0x93
	DoubleDelta Method = 0x94
	Gorilla     Method = 0x95
	AES128      Method = 0x96
	AES256      Method = 0x97
	FPC         Method = 0x98
	DeflateQPL  Method = 0x99
	GCD         Method = 0x9a
	ALP         Method = 0x9c
	Quantized   Method = 0x9e
	ZXC         Method = 0x9f
)

var names = [...]string{
	None: "NONE", LZ4: "LZ4", ZSTD: "ZSTD", Multiple: "Multiple", Delta: "Delta", T64: "T64",
	DoubleDelta: "DoubleDelta", Gorilla: "Gorilla", AES128: "AES_128_GCM_SIV", AES256: "AES_256_GCM_SIV",
	FPC: "FPC", DeflateQPL: "DEFLATE_QPL", GCD: "GCD", ALP: "ALP", Quantized: "Quantized", ZXC: "ZXC",
}

// String returns the codec's name in ClickHouse.
func (m Method) String() string {
	if int(m) < len(names) && names[m] != "" {
		return names[m]
	}
	return fmt.Sprintf("0x%02x", uint8(m))
}

const (
	// HeaderSize is the length of an encoded Header.
	HeaderSize = 9
	// MaxSize bounds a frame before and after decoding, as it does in ClickHouse.
	MaxSize = 1 << 30
	// Scribble is how much of its destination's spare capacity Decode may overwrite.
	Scribble = zstd.Scribble
)

// A Header precedes every payload.
type Header struct {
	Method  Method
	Payload int // bytes that follow the header
	Decoded int
}

// ParseHeader reads the header at the start of b and checks that its sizes are possible.
func ParseHeader(b []byte) (Header, error) {
	if len(b) < HeaderSize {
		return Header{}, errs.Corrupt("the header is cut short")
	}
	stored, decoded := binary.LittleEndian.Uint32(b[1:]), binary.LittleEndian.Uint32(b[5:])
	if stored < HeaderSize || stored > MaxSize || decoded > MaxSize {
		return Header{}, errs.Corrupt("the header claims %d bytes that decode to %d", stored, decoded)
	}
	h := Header{Method(b[0]), int(stored - HeaderSize), int(decoded)}
	if uint64(h.Decoded) > uint64(h.Payload)*h.Method.maxRatio() {
		return Header{}, errs.Corrupt("%d bytes of %s cannot decode to %d", h.Payload, h.Method, h.Decoded)
	}
	return h, nil
}

// maxRatio bounds what one byte of payload decodes to.
func (m Method) maxRatio() uint64 {
	switch m {
	case None, Quantized, Delta, GCD, AES128, AES256:
		return 1
	case DoubleDelta, Gorilla, FPC:
		return 64 // a bit for each value of 8 bytes
	case LZ4:
		return 255
	case ZSTD:
		return 1 << 15 // a run of 128 KiB in 4 bytes
	}
	return MaxSize
}

// Append appends the encoded header to dst.
func (h Header) Append(dst []byte) []byte {
	dst = append(dst, byte(h.Method))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(HeaderSize+h.Payload))
	return binary.LittleEndian.AppendUint32(dst, uint32(h.Decoded))
}

// Stored returns the decoded bytes if the payload holds them as they are, at its end.
func (h Header) Stored(payload []byte) ([]byte, bool) {
	switch h.Method {
	case None, Quantized:
		return payload, len(payload) == h.Decoded
	case LZ4:
		return lz4.Literal(payload, h.Decoded)
	}
	return nil, false
}

// Decode fills dst, whose length is the decoded size, from a payload. keys may be nil.
func Decode(method Method, dst, payload []byte, keys *crypt.Keys) error {
	ok := false
	switch method {
	case None, Quantized: // Quantized adds a stream to its column, but stores the values unchanged
		ok = len(payload) == len(dst)
		copy(dst, payload)
	case LZ4:
		ok = lz4.Decode([]lz4.Block{{Dst: dst, Src: payload}}) < 0
	case ZSTD:
		return DecodeZSTD(dst, payload, 0)
	case Multiple:
		return decodeMultiple(dst, payload, keys)
	case Delta:
		ok = decodeDelta(dst, payload)
	case GCD:
		ok = decodeGCD(dst, payload)
	case DoubleDelta:
		ok = decodeDoubleDelta(dst, payload)
	case Gorilla:
		ok = decodeGorilla(dst, payload)
	case T64:
		ok = decodeT64(dst, payload)
	case FPC:
		ok = decodeFPC(dst, payload)
	case ALP:
		ok = decodeALP(dst, payload)
	case AES128, AES256:
		return decodeAES(method, dst, payload, keys)
	default:
		return errs.Unsupported("the codec %s", method)
	}
	if !ok {
		return Malformed(method)
	}
	return nil
}

// Malformed is the error for a payload that breaks its codec's format.
func Malformed(method Method) error {
	return errs.Corrupt("malformed %s data", method)
}
