//go:build !purego

package simd

import "bytes"

// A stringDecoder decodes strings to data[size:] until ends is full, or a string is in the
// last decodeMargin bytes of src or has 16 KiB or more. It writes no further past size than
// it reads into src.
type stringDecoder func(ends []int, data []byte, size int, src []byte) (rows, used int)

// stringDecoders is indexed by level, and then by the bytes copied before a string's length
// is looked at: a step of 16, 32, 48 or 64, or two steps of 64.
var stringDecoders = [...][5]stringDecoder{
	SSE2:   {decode16SSE2, decode32SSE2, decode48SSE2, decode64SSE2, decode128SSE2},
	AVX2:   {decode16SSE2, decode32AVX2, decode48AVX2, decode64AVX2, decode128AVX2},
	AVX512: {decode16SSE2, decode32AVX2, decode48AVX2, decode64AVX512, decode128AVX512},
}

func decodeStringsVector(ends []int, data []byte, size int, src []byte, average int) (rows, used int) {
	if level == Portable || len(src) <= decodeMargin {
		return 0, 0
	}
	// Copying too much is cheap and a second step is not, so aim at twice the average.
	return stringDecoders[level][min(average/9, 4)](ends, data, size, src)
}

func findStringsVector(bounds []int, src []byte, at int) (rows int) {
	if level == Portable || len(src)-at < 2 {
		return 0
	}
	return findStrings(&bounds[0], len(bounds)/2, src, at)
}

func prefixSumVector(ends []int, sizes []byte, base int) (seen uint64, done int) {
	if done = whole(len(ends), 4); done < 8 {
		return 0, 0
	}
	for i, size := range valuesOf[int64](sizes[:32]) {
		seen, base = seen|uint64(size), base+int(size)
		ends[i] = base
	}
	return seen | continueSum(&ends[0], &sizes[0], done), done
}

func gatherVector(ends []int, data []byte, size int, offsets []int, src []byte, rows []uint32) (done int) {
	if level < AVX2 || len(offsets) == 0 {
		return 0
	}
	return gather(ends, data, size, offsets, src, rows)
}

// indexVector returns the place of the needle, or else the place from which to go on looking.
func indexVector(haystack []byte, n *Needle) (at int, found bool) {
	if level < AVX2 {
		return 0, false
	}
	// A turn of the kernel tries 64 places, and reads the needle or its prefix at each.
	last := len(haystack) - 64 - max(len(n.text), len(n.prefix))
	for prefixBits := uint32(uint64(1)<<min(len(n.text), len(n.prefix)) - 1); at <= last; at++ {
		if at, found = findPrefix(&haystack[0], at, last, n, prefixBits); !found {
			break
		}
		if len(n.text) <= len(n.prefix) || bytes.HasPrefix(haystack[at:], n.text) {
			return at, true
		}
	}
	return at, false
}

func hashVector(hashes []uint64, offsets []int, data []byte) (done int) {
	if level < AVX2 || len(hashes) == 0 {
		return 0
	}
	return hashAll(hashes, &offsets[0], data)
}

func hashOneVector(s []byte) (hash uint64, ok bool) {
	if level < AVX2 {
		return 0, false
	}
	tail := s[len(s)&^63:]
	if cap(tail) < 64 {
		var padded [64]byte
		copy(padded[:], tail)
		return hashOne(s, &padded), true
	}
	return hashOne(s, (*[64]byte)(tail[:64])), true
}

func decode16SSE2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode32SSE2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode48SSE2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode64SSE2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode128SSE2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode32AVX2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode48AVX2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode64AVX2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode128AVX2(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode64AVX512(ends []int, data []byte, size int, src []byte) (rows, used int)
func decode128AVX512(ends []int, data []byte, size int, src []byte) (rows, used int)

// findStrings starts at src[at], and stops at a string that has 16 KiB or more, or under two bytes after it.
//
//go:noescape
func findStrings(bounds *int, rows int, src []byte, at int) int

// continueSum sets ends[4:n] from the first four, and returns the OR of their sizes.
// n is a multiple of 4.
//
//go:noescape
func continueSum(ends *int, sizes *byte, n int) uint64

// gather stops at a row that is out of range, or has under Slack bytes after it in the
// capacity of src or in data.
//
//go:noescape
func gather(ends []int, data []byte, size int, offsets []int, src []byte, rows []uint32) int

// findPrefix looks for the needle's probes and prefix, 64 places a turn, in turns that start
// from the place from up to last. If it finds none, at is the first place not tried.
//
//go:noescape
func findPrefix(haystack *byte, from, last int, needle *Needle, prefixBits uint32) (at int, found bool)

// hashAll stops at a string that has under Slack bytes after it in the capacity of data.
//
//go:noescape
func hashAll(hashes []uint64, offsets *int, data []byte) int

// hashOne takes the last len(s)%64 bytes from tail.
//
//go:noescape
func hashOne(s []byte, tail *[64]byte) uint64

func crcWordsVector(s []byte) (crc uint32, ok bool) {
	if level < AVX2 {
		return 0, false
	}
	return crcWords(s), true
}

//go:noescape
func crcWords(s []byte) uint32
