package zstd

import "math/bits"

const (
	// codeBits is the length of the longest code. The tables are indexed by as many bits.
	codeBits = 11
	// A round of the kernel makes five look-ups in each stream.
	roundBits, roundBytes = 5 * codeBits, 5 * 2
	// worthPairs is the number of literals that repays building the table of pairs.
	worthPairs = 512
)

// A huffman is the code of the literals.
type huffman struct {
	// singles have a code's length in the low byte, and its literal in the high one.
	singles [1 << codeBits]uint16
	// pairs have the bytes: length of the codes, first literal, second literal, number of literals.
	pairs           [1 << codeBits]uint32
	ready, hasPairs bool
	weightCode      fseTable
}

// weightSymbols are those of the FSE code in which weights can be written.
var weightSymbols = symbolsFrom(0, make([]int, codeBits+1))

// read builds the code from the weights at src[at], and returns their end. A literal of weight w takes
// 1<<(w-1) entries of a table, and the last one's weight is what fills that up to a power of two.
func (h *huffman) read(src []byte, at int) (end int, ok bool) {
	if at == len(src) {
		return 0, false
	}
	weights := make([]uint8, 0, 256)
	if header := int(src[at]); header < 128 {
		if end = at + 1 + header; end > len(src) {
			return 0, false
		}
		if weights, ok = h.decodeWeights(weights, src[:end], at+1); !ok {
			return 0, false
		}
	} else {
		if end = at + 1 + (header-126)/2; end > len(src) {
			return 0, false
		}
		for i := range header - 127 {
			weights = append(weights, src[at+1+i/2]>>(4-i%2*4)&15)
		}
	}
	var used uint
	for _, w := range weights {
		used += 1 << w >> 1
	}
	log := bits.Len(used)
	free := 1<<log - used
	if used == 0 || log > codeBits || free&(free-1) != 0 {
		return 0, false
	}
	return end, h.build(append(weights, uint8(bits.Len(free))), log)
}

// decodeWeights decodes with two states in turn, until the stream is overdrawn.
func (h *huffman) decodeWeights(weights, src []byte, at int) ([]uint8, bool) {
	code := &h.weightCode
	at, ok := code.read(src, at, weightSymbols, 6)
	if !ok {
		return nil, false
	}
	in, ok := openBackward(src, at)
	if !ok || in.left() < 2*code.log {
		return nil, false
	}
	a, b := code.states[in.read(src, code.log)], code.states[in.read(src, code.log)]
	for len(weights) < 254 {
		weights = append(weights, uint8(a>>40))
		if a, b = b, code.states[a.next(&in, src)]; in.left() < 0 {
			return append(weights, uint8(a>>40)), true
		}
	}
	return nil, false
}

// build fills singles, with the longest codes first.
func (h *huffman) build(weights []uint8, log int) bool {
	var starts [codeBits + 2]int
	for _, w := range weights {
		starts[w+1] += 1 << w >> 1 << (codeBits - log)
	}
	if starts[2] == 0 { // the longest codes come in pairs, so some have the weight 1
		return false
	}
	for w := range codeBits + 1 {
		starts[w+1] += starts[w]
	}
	for literal, w := range weights {
		if w > 0 {
			length := log + 1 - int(w)
			entries := 1 << (codeBits - length)
			fill(h.singles[starts[w]:][:entries], uint16(literal<<8|length))
			starts[w] += entries
		}
	}
	h.ready, h.hasPairs = true, false
	return true
}

func (h *huffman) buildPairs() {
	var before []uint32 // the entries of the code before
	for at := 0; at < len(h.pairs); at += len(before) {
		first := uint32(h.singles[at])
		length := first & 0xff
		entries := h.pairs[at:][:1<<(codeBits-length)]
		if len(entries) == len(before) { // the same codes can follow, so only the first literal differs
			change := first - uint32(h.singles[at-1])
			for i, entry := range before {
				entries[i] = entry + change
			}
		} else {
			for i := range entries {
				entries[i] = 1<<24 + first
				if second := uint32(h.singles[i<<length]); length+second&0xff <= codeBits {
					entries[i] += 1<<24 + second>>8<<16 + second&0xff
				}
			}
		}
		before = entries
	}
	h.hasPairs = true
}

// A lane is a stream, and the literals that it has yet to give. The kernel knows the layout.
type lane struct {
	in       backward
	out, end int
}

// rounds returns how many the kernel can make without leaving the lane.
func (l *lane) rounds() int { return min(l.in.left()/roundBits, (l.end-l.out)/roundBytes) }

// decode fills dst from src[at:], which is one stream, or the sizes of three and then four.
func (h *huffman) decode(dst, src []byte, at int, four bool) bool {
	if !h.ready {
		return false
	}
	if !four {
		in, ok := openBackward(src, at)
		return ok && h.finish(dst, src, lane{in, 0, len(dst)})
	}
	quarter := (len(dst) + 3) / 4
	if len(src)-at < 6 || 3*quarter >= len(dst) {
		return false
	}
	var lanes [4]lane
	start := at + 6
	for i := range lanes {
		end := len(src)
		if i < 3 {
			end = min(end, start+littleEndian(src[at+2*i:][:2]))
		}
		in, ok := openBackward(src[:end], start)
		if !ok {
			return false
		}
		lanes[i], start = lane{in, i * quarter, min((i+1)*quarter, len(dst))}, end
	}
	if len(dst) >= worthPairs {
		h.decodeTogether(dst, src, &lanes)
	}
	return h.finish(dst, src, lanes[0]) && h.finish(dst, src, lanes[1]) && h.finish(dst, src, lanes[2]) && h.finish(dst, src, lanes[3])
}

// decodeTogether takes each lane to within a round of its end.
func (h *huffman) decodeTogether(dst, src []byte, lanes *[4]lane) {
	if !h.hasPairs {
		h.buildPairs()
	}
	for {
		longest := lanes[0]
		for _, l := range lanes[1:] {
			if l.rounds() > longest.rounds() {
				longest = l
			}
		}
		rounds := longest.rounds()
		if rounds == 0 {
			return
		}
		running := *lanes
		for i := range running {
			if running[i].rounds() == 0 {
				running[i] = longest // the kernel needs four, and a twin writes the same bytes
			}
			rounds = min(rounds, running[i].rounds())
		}
		decodeRounds(&h.pairs, dst, src, &running, rounds)
		for i := range lanes {
			if lanes[i].rounds() > 0 {
				lanes[i] = running[i]
			}
		}
	}
}

// finish decodes the rest of a lane, a literal at a time.
func (h *huffman) finish(dst, src []byte, l lane) bool {
	for i := l.out; i < l.end; i++ {
		entry := h.singles[l.in.peek(src, codeBits)]
		dst[i] = byte(entry >> 8)
		l.in.pos -= int(entry & 0xff)
	}
	return l.in.left() == 0
}
