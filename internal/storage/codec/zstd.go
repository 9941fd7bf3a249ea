package codec

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// zstdDecoders holds decoders that have no stream, and so no goroutine and nothing to close.
var zstdDecoders sync.Pool

// decodeZSTD decodes a standard Zstandard frame.
func decodeZSTD(dst, payload []byte) error {
	decoder, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		decoder, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(false),
			zstd.WithDecoderMaxWindow(2*MaxSize),
			zstd.WithDecodeAllCapLimit(true),
			zstd.IgnoreChecksum(true)) // our frame has its own
		if err != nil {
			return err
		}
	}
	// Spare capacity lets the library use its faster copies.
	out, err := decoder.DecodeAll(payload, dst[:0:min(cap(dst), len(dst)+Scribble)])
	zstdDecoders.Put(decoder)
	if err != nil {
		return errs.Corrupt("malformed ZSTD data: %w", err)
	}
	if len(out) != len(dst) {
		return Malformed(ZSTD)
	}
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}
