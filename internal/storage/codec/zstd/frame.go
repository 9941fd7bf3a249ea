package zstd

import "github.com/klauspost/compress/zstd"

const maxBlock = 128 << 10

// A decoder holds what one block of a frame leaves to the next. Its methods take the frame up to the
// end of what they decode, and report whether that was well formed.
type decoder struct {
	sequences sequences
	huffman   huffman
	literals  [maxBlock + Scribble]byte
}

// decodeFrame decodes src, if it is a single frame, until dst has the needed bytes.
func (d *decoder) decodeFrame(dst, src []byte, needed int) bool {
	var header zstd.Header
	if header.Decode(src) != nil || header.Skippable || header.DictionaryID != 0 ||
		header.HasFCS && header.FrameContentSize != uint64(len(dst)) {
		return false
	}
	if header.HasCheckSum {
		src = src[:len(src)-4]
	}
	d.sequences.reset()
	d.huffman.ready = false
	at, out := header.HeaderSize, 0
	for last := false; !last; {
		if out >= needed && needed < len(dst) {
			return true
		}
		if len(src)-at < 3 {
			return false
		}
		last = src[at]&1 != 0
		var ok bool
		if at, out, ok = d.decodeBlock(dst, out, src, at); !ok {
			return false
		}
	}
	return at == len(src) && out == len(dst)
}

// The kinds of blocks, and of literals.
const (
	raw = iota
	run
	compressed
	compressedAsBefore // with the last block's Huffman code
)

// decodeBlock decodes the block at src[at] to dst[out], and returns the ends of both.
func (d *decoder) decodeBlock(dst []byte, out int, src []byte, at int) (nextIn, nextOut int, ok bool) {
	header := littleEndian(src[at : at+3])
	kind, size := header>>1&3, header>>3
	at += 3
	end := at + size
	if kind == run {
		end = at + 1
	}
	if size > maxBlock || end > len(src) || kind != compressed && size > len(dst)-out {
		return 0, 0, false
	}
	switch kind {
	case raw:
		copy(dst[out:], src[at:end])
		return end, out + size, true
	case run:
		fill(dst[out:out+size], src[at])
		return end, out + size, true
	case compressed:
		literals, at, ok := d.decodeLiterals(src[:end], at)
		if ok {
			out, ok = d.sequences.decode(dst[:min(len(dst), out+maxBlock)], out, literals, src[:end], at)
		}
		return end, out, ok
	}
	return 0, 0, false
}

// decodeLiterals decodes the section at src[at], and returns its end. The literals have Scribble bytes of spare capacity.
func (d *decoder) decodeLiterals(src []byte, at int) (literals []byte, end int, ok bool) {
	if at == len(src) {
		return nil, 0, false
	}
	kind, format := src[at]&3, src[at]>>2&3
	headerSize := [2][4]int{{1, 2, 1, 3}, {3, 3, 4, 5}}[kind>>1][format]
	if len(src)-at < headerSize {
		return nil, 0, false
	}
	header := uint64(src[at]>>4) | uint64(littleEndian(src[at+1:at+min(headerSize, 4)]))<<4
	if headerSize == 5 {
		header |= uint64(src[at+4]) << 28
	}
	count, stored := int(header), 1
	if kind >= compressed {
		width := 4*headerSize - 2
		count, stored = int(header&(1<<width-1)), int(header>>width)
	} else if headerSize == 1 {
		count = int(src[at] >> 3)
	}
	if kind == raw {
		stored = count
	}
	at += headerSize
	if end = at + stored; count > maxBlock || end > len(src) {
		return nil, 0, false
	}
	literals, ok = d.literals[:count], true
	switch kind {
	case raw:
		copy(literals, src[at:end])
	case run:
		fill(literals, src[at])
	case compressed:
		at, ok = d.huffman.read(src[:end], at)
		fallthrough
	case compressedAsBefore:
		ok = ok && d.huffman.decode(literals, src[:end], at, format != 0)
	}
	return literals, end, ok
}

// littleEndian reads a number of up to three bytes.
func littleEndian(b []byte) (n int) {
	for i, c := range b {
		n |= int(c) << (8 * i)
	}
	return n
}

func fill[T any](values []T, value T) {
	const few = 16
	for i := range min(len(values), few) {
		values[i] = value
	}
	for n := few; n < len(values); n *= 2 {
		copy(values[n:], values[:n])
	}
}
