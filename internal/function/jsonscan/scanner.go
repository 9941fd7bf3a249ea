package jsonscan

import (
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// window is how many bytes are searched for special ones at a time.
const window = 1024

// special are the bytes that a string cannot simply go on with.
var special = simd.NewByteSet(func(b byte) bool { return b == '"' || b == '\\' || b < ' ' || b >= utf8.RuneSelf })

// A Scanner checks documents. It is large, so one should serve many.
type Scanner struct {
	closings [maxDepth]byte // the bracket that ends each open container, by depth
	mask     [window + simd.Slack]uint8
	places   [window]uint32
}

// Parse checks a document and returns its value, which is nil if it is not valid.
func (sc *Scanner) Parse(s []byte) Value {
	_, v := sc.Find(s, nil)
	return v
}

// Find is Parse and then Member for each name of a path, in one pass.
func (sc *Scanner) Find(s []byte, path [][]byte) (key, item Value) {
	at := skipSpace(s, 0)
	sought := search{path: path, depth: min(len(path), 1), itemStart: at, itemDepth: -len(path)}
	base, specials := sc.specialsFrom(s, 0)
	for depth, isKey := 0, false; at < len(s); at = skipSpace(s, at+1) {
		start, plain := at, false
		switch b := s[at]; {
		case b == '"':
			// Most strings are two special bytes in a row, so that finding one's end does not wait for its start.
			if plain = len(specials) > 1 && base+int(specials[0]) == at && s[base+int(specials[1])] == '"'; plain {
				at, specials = base+int(specials[1])+1, specials[2:]
			} else if at = checkString(s, at); at != invalid {
				base, specials = sc.specialsAfter(s, at, base, specials)
			}
		case isKey:
			at = invalid
		case b == '{' || b == '[':
			closing := b + 2 // true of both kinds of bracket
			if next := skipSpace(s, at+1); has(s, next, closing) {
				at = next + 1
			} else if depth++; depth < maxDepth {
				sc.closings[depth], isKey = closing, b == '{'
				continue
			} else {
				at = invalid
			}
		default:
			at = checkScalar(s, at)
		}
		if at == invalid {
			return nil, nil
		}
		if isKey {
			name := Value(s[start:at])
			if at, isKey = skipSpace(s, at), false; !has(s, at, ':') {
				return nil, nil
			}
			if depth == sought.depth && (!plain || len(name) == len(path[depth-1])+2) {
				sought.meet(name, skipSpace(s, at+1))
			}
			continue
		}
		// A value has ended, and with it perhaps the containers around it.
		for ; ; depth, at = depth-1, at+1 {
			sought.endValue(s, at, depth)
			if at = skipSpace(s, at); depth == 0 && at == len(s) {
				return sought.key, sought.item
			} else if depth == 0 || at == len(s) || s[at] != ',' && s[at] != sc.closings[depth] {
				return nil, nil
			} else if s[at] == ',' {
				break
			}
		}
		isKey = sc.closings[depth] == '}'
	}
	return nil, nil
}

// specialsFrom returns the places of the special bytes in a window, counted from its base.
func (sc *Scanner) specialsFrom(s []byte, at int) (base int, specials []uint32) {
	text := s[at:min(at+window, len(s))]
	special.Mark(sc.mask[:], text)
	return at, simd.Rows(sc.places[:], sc.mask[:len(text)])
}

// specialsAfter drops the special bytes before a position, and moves the window on if it has to.
func (sc *Scanner) specialsAfter(s []byte, at, base int, specials []uint32) (int, []uint32) {
	if at >= base+window {
		return sc.specialsFrom(s, at)
	}
	for len(specials) > 0 && base+int(specials[0]) < at {
		specials = specials[1:]
	}
	return base, specials
}

// A search follows a path while a document is checked.
type search struct {
	path      [][]byte
	depth     int // of the object whose keys are being compared with the path; 0 once there is none
	key, item Value
	// The item ends with the next value at its depth, which is negative until it has started.
	itemStart, itemDepth int
}

// meet takes a key at the search's depth, and the start of its value. Only the first of a name counts.
func (s *search) meet(key Value, value int) {
	switch {
	case !key.spells(s.path[s.depth-1]):
	case s.depth < len(s.path):
		s.depth++
	default:
		s.key, s.itemStart, s.itemDepth, s.depth = key, value, s.depth, 0
	}
}

func (s *search) endValue(text []byte, end, depth int) {
	if depth < s.depth {
		s.depth = 0
	}
	if depth == s.itemDepth {
		s.item, s.itemDepth = text[s.itemStart:end], -1
	}
}
