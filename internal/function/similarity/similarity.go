// Package similarity holds the functions that cut texts into overlapping pieces, to measure or to
// fingerprint how alike they are.
package similarity

import (
	"hash/crc32"
	"sync"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// Family returns the functions.
func Family() function.Family {
	defs := sparseDefs()
	for _, r := range []reading{{}, {anyCase: true}, {characters: true}, {anyCase: true, characters: true}} {
		defs = append(append(defs, r.distanceDefs()...), r.fingerprintDefs()...)
	}
	return function.Family{Name: "Similarity of texts", Defs: append(defs, paddedNgrams)}
}

// A reading is one of the four ways in which most of the functions see a text.
type reading struct{ anyCase, characters bool }

// define adds the reading to a function's name and description.
func (r reading) define(name, doc string, most int, bind func(*function.Binding) (*function.Impl, error)) function.Def {
	if r.anyCase {
		name, doc = name+"CaseInsensitive", doc+", roughly ignoring case"
	}
	if r.characters {
		name, doc = name+"UTF8", doc+", in UTF-8"
	}
	return function.Def{Names: name, Doc: doc + ".", Arity: function.Arity{1, most}, Flags: function.Total, Bind: bind}
}

// appendStarts appends where each byte or character of s starts, and then its length.
func (r reading) appendStarts(starts []int, s []byte) []int {
	for at := 0; at < len(s); {
		if starts = append(starts, at); r.characters {
			at += textual.SkipSequences(s[at:], 1)
		} else {
			at++
		}
	}
	return append(starts, len(s))
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// crc is CRC-32C as CPUs compute it, without the inversions at the start and end.
func crc(seed uint32, s []byte) uint32 { return ^crc32.Update(^seed, castagnoli(), s) }

// crcOfWord is crc of eight bytes, which a call of crc would move to the heap.
func crcOfWord(table *crc32.Table, seed uint32, word uint64) uint32 {
	for range 8 {
		seed, word = table[byte(seed)^byte(word)]^seed>>8, word>>8
	}
	return seed
}

func littleEndian(s []byte) (x uint64) {
	for i, b := range s {
		x |= uint64(b) << (8 * i)
	}
	return x
}
