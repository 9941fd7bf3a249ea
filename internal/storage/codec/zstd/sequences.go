package zstd

import "slices"

// A field is one of the three numbers of a sequence.
type field struct {
	symbols    []state
	logLimit   int
	predefined fseTable
}

// The fields, in the order of their tables.
const (
	literalLength = iota
	offset
	matchLength
)

const (
	// maxOffset is what the symbols of offsets can hold.
	maxOffset = 1 << 23
	// An offset's value up to lastRecent picks a recent offset. A greater one is a new offset plus lastRecent.
	lastRecent = 4
)

var fields = [3]*field{
	literalLength: newField(9, 6,
		symbolsFrom(0, append(make([]int, 16), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)),
		slices.Concat([]int16{4, 3}, times(11, 2), times(3, 1), times(9, 2), []int16{3, 2}, times(5, 1), times(4, rare))),
	offset: newField(8, 5, offsetSymbols(),
		slices.Concat(times(6, 1), times(3, 2), times(15, 1), times(5, rare))),
	matchLength: newField(9, 6,
		symbolsFrom(3, append(make([]int, 32), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)),
		slices.Concat([]int16{1, 4, 3}, times(6, 2), times(37, 1), times(7, rare))),
}

func newField(logLimit, predefinedLog int, symbols []state, predefined []int16) *field {
	f := &field{symbols: symbols, logLimit: logLimit}
	f.predefined.build(predefined, symbols, predefinedLog)
	return f
}

func times(n int, count int16) []int16 { return slices.Repeat([]int16{count}, n) }

// symbolsFrom returns symbols that cover the values from base on, each as many as its extra bits can tell apart.
func symbolsFrom(base int, extraBits []int) (symbols []state) {
	for _, n := range extraBits {
		symbols = append(symbols, symbol(base, n))
		base += 1 << n
	}
	return symbols
}

// offsetSymbols give new offsets one more than the format does, which leaves room for the fourth way to pick a recent one.
func offsetSymbols() []state {
	symbols := []state{symbol(1, 0), symbol(2, 1)}
	for n := 2; n <= 28; n++ {
		symbols = append(symbols, symbol(min(1<<n+1, maxOffset+lastRecent), n))
	}
	return symbols
}

// sequences is the state of their decoding. The kernel knows the layout.
type sequences struct {
	tables  [3]fseTable // a log of -1 says that the frame has had none yet
	states  [3]int
	recent  [3]int // offsets
	in      backward
	count   int // of sequences left
	literal int // the next to copy
	out     int
}

func (s *sequences) reset() {
	s.recent = [3]int{1, 4, 8}
	for i := range s.tables {
		s.tables[i].log = -1
	}
}

// decode decodes the section at src[at] to dst[out], and returns the end of its output.
// Both dst and literals have Scribble bytes of spare capacity.
func (s *sequences) decode(dst []byte, out int, literals, src []byte, at int) (end int, ok bool) {
	s.out, s.literal = out, 0
	if s.count, at, ok = readCount(src, at); !ok {
		return 0, false
	}
	if s.count == 0 {
		ok = at == len(src)
	} else {
		ok = s.open(src, at) && s.run(dst, literals, src)
	}
	rest := literals[min(s.literal, len(literals)):]
	if !ok || len(rest) > len(dst)-s.out {
		return 0, false
	}
	return s.out + copy(dst[s.out:], rest), true
}

func readCount(src []byte, at int) (count, end int, ok bool) {
	switch b := src[at:]; {
	case len(b) >= 1 && b[0] < 128:
		return int(b[0]), at + 1, true
	case len(b) >= 2 && b[0] < 255:
		return int(b[0]-128)<<8 + int(b[1]), at + 2, true
	case len(b) >= 3:
		return littleEndian(b[1:3]) + 0x7f00, at + 3, true
	}
	return 0, 0, false
}

// open reads the tables, and the first states from the stream that follows them.
func (s *sequences) open(src []byte, at int) (ok bool) {
	const predefined, single, described = 0, 1, 2 // otherwise the last block's table stays
	if at == len(src) || src[at]&3 != 0 {
		return false
	}
	modes := src[at]
	at++
	for i, f := range fields {
		t := &s.tables[i]
		switch modes >> (6 - 2*i) & 3 {
		case predefined:
			t.log = f.predefined.log
			copy(t.states[:1<<t.log], f.predefined.states[:])
		case single:
			if at == len(src) || int(src[at]) >= len(f.symbols) {
				return false
			}
			t.states[0], t.log = f.symbols[src[at]], 0
			at++
		case described:
			if at, ok = t.read(src, at, f.symbols, f.logLimit); !ok {
				return false
			}
		}
		if t.log < 0 {
			return false
		}
	}
	if s.in, ok = openBackward(src, at); !ok {
		return false
	}
	for i := range s.tables {
		s.states[i] = s.in.read(src, s.tables[i].log)
	}
	return true
}

func (s *sequences) run(dst, literals, src []byte) bool {
	for s.count > 0 {
		if !runCommon(s, dst, literals, src) || !s.step(dst, literals, src) {
			return false
		}
	}
	return s.in.left() == 0
}

// step decodes and carries out one sequence. It is the twin of a turn of the kernel.
func (s *sequences) step(dst, literals, src []byte) bool {
	var now [3]state
	for i := range now {
		now[i] = s.tables[i].states[s.states[i]]
	}
	value := now[offset].value(&s.in, src)
	match := now[matchLength].value(&s.in, src)
	length := now[literalLength].value(&s.in, src)
	if s.count--; s.count > 0 {
		for _, i := range [...]int{literalLength, matchLength, offset} {
			s.states[i] = now[i].next(&s.in, src)
		}
	}
	s.useOffset(value, length)
	start := s.out + length
	end, from := start+match, start-s.recent[0]
	if s.in.left() < 0 || length > len(literals)-s.literal || end > len(dst) || from < 0 || from >= start {
		return false
	}
	s.literal += copy(dst[s.out:start], literals[s.literal:])
	for s.out = start; s.out < end; {
		s.out += copy(dst[s.out:end], dst[from:s.out])
	}
	return true
}

// useOffset puts the offset that a value stands for first among the recent ones.
func (s *sequences) useOffset(value, literals int) {
	r, choice := s.recent, value
	if literals == 0 { // the last offset again would only have made the last match longer
		choice++
	}
	switch choice {
	case 1:
	case 2:
		s.recent = [3]int{r[1], r[0], r[2]}
	case 3:
		s.recent = [3]int{r[2], r[0], r[1]}
	case lastRecent:
		s.recent = [3]int{r[0] - 1, r[0], r[1]}
	default:
		s.recent = [3]int{value - lastRecent, r[0], r[1]}
	}
}
