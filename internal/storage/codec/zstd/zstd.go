// Package zstd decodes Zstandard frames (RFC 8878) whose decoded size is known.
//
// A frame is a header and blocks of up to 128 KiB. A compressed block has two sections:
//
//	literals   bytes, most often in four streams of Huffman codes
//	sequences  each says how many literals to copy, then a match's length and offset, in three FSE codes
//
// Our decoder takes the frames that ClickHouse writes, where the CPU has its kernels: they decode two
// literals with one look-up, and a common sequence without a branch that depends on the data.
// Whatever it does not take or finds fault with goes to the library, which has the last word.
package zstd

import (
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Scribble is how much of its destination's spare capacity Decode may overwrite. With less it is slower.
const Scribble = 64

// Decode fills dst from the frames in src. The last unneeded bytes of dst may be left with any contents.
func Decode(dst, src []byte, unneeded int) error {
	if haveKernels() && len(dst) < maxOffset && cap(dst)-len(dst) >= Scribble {
		d := decoders.Get().(*decoder)
		ok := d.decodeFrame(dst, src, len(dst)-unneeded)
		decoders.Put(d)
		if ok {
			return nil
		}
	}
	return decodeWithLibrary(dst, src)
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// libraryDecoders holds decoders that have no stream, and so no goroutine and nothing to close.
var libraryDecoders sync.Pool

func decodeWithLibrary(dst, src []byte) error {
	decoder, ok := libraryDecoders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		decoder, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(false),
			zstd.WithDecoderMaxWindow(1<<31),
			zstd.WithDecodeAllCapLimit(true),
			zstd.IgnoreChecksum(true)) // ClickHouse's frame has its own
		if err != nil {
			return err
		}
	}
	// Spare capacity lets the library use its faster copies.
	out, err := decoder.DecodeAll(src, dst[:0:min(cap(dst), len(dst)+Scribble)])
	libraryDecoders.Put(decoder)
	if err != nil {
		return err
	}
	if len(out) != len(dst) {
		return fmt.Errorf("it decodes to %d bytes, not %d", len(out), len(dst))
	}
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}
