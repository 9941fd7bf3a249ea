package frame

import (
	"encoding/binary"

	"github.com/go-faster/city"
	"github.com/pierrec/lz4/v4"

	"github.com/mergetree/mergetree/internal/storage/codec"
)

// A Method compresses the data of a frame. It is a function so that a program links only the encoders that it names.
type Method func(data []byte) (payload []byte, method codec.Method)

// None stores data as it is.
func None(data []byte) ([]byte, codec.Method) { return data, codec.None }

// LZ4 compresses data, or stores it as it is if it cannot.
func LZ4(data []byte) ([]byte, codec.Method) {
	payload := make([]byte, lz4.CompressBlockBound(len(data)))
	n, err := lz4.CompressBlock(data, payload, nil)
	if err != nil || n == 0 {
		return None(data)
	}
	return payload[:n], codec.LZ4
}

// Append appends data, of at most codec.MaxSize bytes, to dst as one frame.
func Append(dst, data []byte, compress Method) []byte {
	payload, method := compress(data)
	start := len(dst)
	dst = append(dst, make([]byte, checksumSize)...)
	dst = codec.Header{Method: method, Payload: len(payload), Decoded: len(data)}.Append(dst)
	dst = append(dst, payload...)
	sum := city.CH128(dst[start+checksumSize:])
	binary.LittleEndian.PutUint64(dst[start:], sum.Low)
	binary.LittleEndian.PutUint64(dst[start+8:], sum.High)
	return dst
}
