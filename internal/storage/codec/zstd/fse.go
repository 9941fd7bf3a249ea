package zstd

import (
	"encoding/binary"
	"math/bits"
)

// A state of an FSE code stands for a symbol, and tells how to find the next state. The kernel knows the layout.
//
//	bits  0-7   the sum of the two counts of bits
//	bits  8-15  how many bits to read for the next state
//	bits 16-31  what to add to those
//	bits 32-39  how many bits to read for the value
//	bits 40-63  what to add to those
type state uint64

// symbol returns the part of a state that depends on its symbol alone.
func symbol(base, extraBits int) state {
	return state(base)<<40 | state(extraBits)<<32 | state(extraBits)
}

func (s state) value(in *backward, src []byte) int {
	return int(s>>40) + in.read(src, int(uint8(s>>32)))
}

func (s state) next(in *backward, src []byte) int {
	return int(uint16(s>>16)) + in.read(src, int(uint8(s>>8)))
}

const (
	maxLog     = 9
	maxStates  = 1 << maxLog
	maxSymbols = 64
	// rare is the count of a symbol that is less likely than one in all the states.
	rare = -1
)

// An fseTable has 1<<log states.
type fseTable struct {
	states [maxStates]state
	log    int
}

// read builds the table from the counts at src[at], and returns their end.
func (t *fseTable) read(src []byte, at int, symbols []state, logLimit int) (end int, ok bool) {
	pos := at * 8
	log := peekForward(src, pos, 4) + 5
	pos += 4
	if log > logLimit {
		return 0, false
	}
	var counts [maxSymbols]int16
	n := 0
	for left := 1 << log; left > 0; n++ {
		if n >= len(symbols) {
			return 0, false
		}
		// A count is written plus one. Small ones save a bit, as far as the range has values to spare.
		width := bits.Len(uint(left + 1))
		half, spare := 1<<(width-1), 1<<width-2-left
		value := peekForward(src, pos, width)
		if value&(half-1) < spare {
			value, width = value&(half-1), width-1
		} else if value >= half {
			value -= spare
		}
		pos += width
		counts[n] = int16(value - 1)
		left -= max(value-1, 1-value)
		for more := value == 1; more; pos += 2 { // how many more zeros follow a zero
			zeros := peekForward(src, pos, 2)
			n, more = n+zeros, zeros == 3
		}
	}
	if end = (pos + 7) / 8; end > len(src) {
		return 0, false
	}
	t.build(counts[:n], symbols, log)
	return end, true
}

// build gives each symbol as many states as its count. The counts add up to 1<<log.
func (t *fseTable) build(counts []int16, symbols []state, log int) {
	size := 1 << log
	var sorted [maxStates + 8]uint8
	var owners [maxStates]uint8
	var serials [maxSymbols]uint16 // a symbol's states are numbered from its count on
	common, filled := size, 0
	for s, count := range counts {
		serials[s] = uint16(max(count, -count))
		if count == rare {
			common--
			owners[common] = uint8(s)
			continue
		}
		for i := 0; i < int(count); i += 8 {
			binary.LittleEndian.PutUint64(sorted[filled+i:], uint64(s)*0x0101010101010101)
		}
		filled += int(count)
	}
	step, place := size>>1+size>>3+3, 0
	for _, s := range sorted[:common] {
		for place >= common {
			place = (place + step) & (size - 1)
		}
		owners[place%maxStates] = s
		place = (place + step) & (size - 1)
	}
	var all [maxSymbols]state
	copy(all[:], symbols)
	steps := &stateSteps[log]
	for i, s := range owners[:size] {
		serial := &serials[s%maxSymbols]
		t.states[i] = all[s%maxSymbols] + state(steps[*serial%(2*maxStates)])
		*serial++
	}
	t.log = log
}

// stateSteps has, by the log of a table and the number of a state among its symbol's, the part of it that finds the next.
var stateSteps = func() (steps [maxLog + 1][2 * maxStates]uint32) {
	for log := range steps {
		for serial := 1; serial < 2<<log; serial++ {
			width := log + 1 - bits.Len(uint(serial))
			steps[log][serial] = uint32(width*0x101 + (serial<<width-1<<log)<<16)
		}
	}
	return steps
}()
