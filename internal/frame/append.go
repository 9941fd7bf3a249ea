package frame

import (
	"encoding/binary"
	"sync"

	"github.com/go-faster/city"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/mergetree/mergetree/internal/codec"
)

// A Method is a codec that Append can write.
type Method uint8

// The methods of Append.
const (
	None = Method(codec.None)
	LZ4  = Method(codec.LZ4)
	ZSTD = Method(codec.ZSTD)
)

// Append appends data, of at most codec.MaxSize bytes, to dst as one frame.
func Append(dst, data []byte, method Method) []byte {
	payload, ok := compress(data, method)
	if !ok {
		payload, method = data, None
	}
	start := len(dst)
	dst = append(dst, make([]byte, checksumSize)...)
	dst = codec.Header{Method: codec.Method(method), Payload: len(payload), Decoded: len(data)}.Append(dst)
	dst = append(dst, payload...)
	sum := city.CH128(dst[start+checksumSize:])
	binary.LittleEndian.PutUint64(dst[start:], sum.Low)
	binary.LittleEndian.PutUint64(dst[start+8:], sum.High)
	return dst
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil,
		zstd.WithEncoderConcurrency(1),
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderCRC(false),
		zstd.WithZeroFrames(true))
})

// compress reports false if data is to be stored as it is, which every reader accepts.
func compress(data []byte, method Method) ([]byte, bool) {
	switch method {
	case LZ4:
		payload := make([]byte, lz4.CompressBlockBound(len(data)))
		n, err := lz4.CompressBlock(data, payload, nil)
		return payload[:n], err == nil && n > 0
	case ZSTD:
		if encoder, err := zstdEncoder(); err == nil {
			return encoder.EncodeAll(data, nil), true
		}
	}
	return nil, false
}
