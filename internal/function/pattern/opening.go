package pattern

import (
	"slices"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// openingBytes is how many bytes at the start of a match are tested before the steps are tried.
const openingBytes = 3

// opening returns what each of the first bytes of a match from s on may be. It stops where that could be any.
func (s *step) opening() (sets []simd.ByteSet) {
	for offset := range openingBytes {
		var possible byteSet
		s.addBytesAt(&possible, offset, map[ahead]bool{})
		if !slices.Contains(possible[:], false) {
			break
		}
		sets = append(sets, simd.NewByteSet(func(b byte) bool { return possible[b] }))
	}
	return sets
}

// An ahead is a place some bytes after the start of a step.
type ahead struct {
	step   *step
	offset int
}

// addBytesAt adds the bytes that a match from s on may have at an offset.
func (s *step) addBytesAt(possible *byteSet, offset int, seen map[ahead]bool) {
	if seen[ahead{s, offset}] {
		return
	}
	seen[ahead{s, offset}] = true
	switch {
	case offset == 0 || s.op == opAccept:
		possible.add(s.first)
	case s.op == opEnd:
	case s.op == opLiteral && offset < len(s.text):
		possible[s.text[offset]] = true
	case s.op == opLiteral:
		s.next.addBytesAt(possible, offset-len(s.text), seen)
	case s.op == opFork:
		s.next.addBytesAt(possible, offset, seen)
		s.other.addBytesAt(possible, offset, seen)
	case s.class != nil:
		possible.add(&s.class.bytes)
		for taken := s.min; taken <= offset; taken++ {
			s.next.addBytesAt(possible, offset-taken, seen)
		}
	default:
		s.next.addBytesAt(possible, offset, seen)
	}
}
