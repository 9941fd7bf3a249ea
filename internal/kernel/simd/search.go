package simd

import (
	"bytes"
	"slices"
)

// A Needle is a byte string prepared for searching. It is safe for concurrent use.
//
// The search tests its first, middle and last bytes at many places at once, and compares the
// rest only where all three match.
type Needle struct {
	text   []byte
	probes [3]int   // places of the three bytes
	prefix [32]byte // of the text, for a load that cannot run past it
}

// NewNeedle prepares text, which must not change afterwards.
func NewNeedle(text []byte) Needle {
	n := Needle{text: text, probes: [3]int{0, len(text) / 2, len(text) - 1}}
	copy(n.prefix[:], text)
	for i, at := range n.probes {
		// Every other byte of Cyrillic or Greek text is the same lead byte of UTF-8.
		if at+1 < len(text) && at >= 0 && text[at] >= 0xc0 {
			n.probes[i]++
		}
	}
	return n
}

// Index returns the place of the needle's first occurrence in haystack, or -1.
func (n *Needle) Index(haystack []byte) int {
	if len(n.text) < 2 {
		return bytes.Index(haystack, n.text)
	}
	at, found := indexVector(haystack, n)
	if found {
		return at
	}
	if i := bytes.Index(haystack[at:], n.text); i >= 0 {
		return at + i
	}
	return -1
}

// Contains sets mask[i] to whether string i of a vector contains the needle.
// It searches all the strings as one block.
func (n *Needle) Contains(mask []uint8, offsets []int, data []byte) {
	if len(offsets) < 2 {
		return
	}
	ends := offsets[1:]
	mask, data = mask[:len(ends)], data[:ends[len(ends)-1]]
	clear(mask)
	if len(n.text) == 0 {
		Not(mask, mask)
		return
	}
	n.eachRow(offsets, data, func(row, _ int) { mask[row] = 1 })
}

// Firsts sets places[i] to where in data string i first contains the needle, or else to its end.
// The needle is not empty.
func (n *Needle) Firsts(places, offsets []int, data []byte) {
	copy(places, offsets[1:])
	n.eachRow(offsets, data[:offsets[len(offsets)-1]], func(row, at int) { places[row] = at })
}

// eachRow reports the first occurrence in each string that has one. The data ends with the last string.
func (n *Needle) eachRow(offsets []int, data []byte, found func(row, at int)) {
	ends := offsets[1:]
	for row, at := 0, offsets[0]; ; row++ {
		i := n.Index(data[at:])
		if i < 0 {
			return
		}
		at += i
		row += rowOf(ends[row:], at)
		// An occurrence that runs into the next string leaves no room for one in this string.
		if at+len(n.text) <= ends[row] {
			found(row, at)
		}
		at = ends[row]
	}
}

// rowOf returns the first row that ends after at. There is one, and it is often near.
func rowOf(ends []int, at int) int {
	lo, step := 0, 8
	for lo+step < len(ends) && ends[lo+step-1] <= at {
		lo, step = lo+step, 2*step
	}
	if lo > 0 {
		i, _ := slices.BinarySearch(ends[lo:min(lo+step, len(ends))], at+1)
		return lo + i
	}
	for ends[lo] <= at {
		lo++
	}
	return lo
}

// Index returns the place of the first occurrence of needle in haystack, or -1.
func Index(haystack, needle []byte) int {
	n := NewNeedle(needle)
	return n.Index(haystack)
}

// Contains sets mask[i] to whether string i of a vector contains needle.
func Contains(mask []uint8, offsets []int, data, needle []byte) {
	n := NewNeedle(needle)
	n.Contains(mask, offsets, data)
}
