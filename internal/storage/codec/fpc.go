package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
)

// decodeFPC decodes floats that are stored as their difference from a prediction:
//
//	u8 width (4 or 8), u8 level
//	for each pair of values: a byte with a nibble for each, high first, and their two residuals
//
// A nibble's low three bits count the residual's high bytes that are zero and left out; for
// width 8, counts from 4 on mean one more. The value is the residual XOR a prediction: with the
// nibble's top bit clear, the value that followed the same recent values last time; with it set,
// the previous value plus the step that followed the same recent steps. Each history is hashed
// to level bits. The input was padded with zeros to a whole pair.
func decodeFPC(dst, payload []byte) bool {
	if len(payload) < 2 || payload[1] == 0 || payload[1] > 28 {
		return false
	}
	switch level, body := int(payload[1]), payload[2:]; payload[0] {
	case 4:
		return fpc[uint32](dst, body, level)
	case 8:
		return fpc[uint64](dst, body, level)
	}
	return false
}

// An fpcTable maps histories to predictions, which start as zero. At high levels, where a slot
// for every history would take gigabytes, it is a hash table of those that the frame meets.
type fpcTable[W word] struct {
	predictions []W
	histories   []uint32 // each plus one; nil if a history is its own slot
}

func (t *fpcTable[W]) find(history uint32) *W {
	slot := history
	if t.histories != nil {
		mask := uint32(len(t.histories) - 1)
		for slot = history * 0x9e3779b1 >> bits.LeadingZeros32(mask); t.histories[slot] != history+1; slot = (slot + 1) & mask {
			if t.histories[slot] == 0 {
				t.histories[slot] = history + 1
				break
			}
		}
	}
	return &t.predictions[slot]
}

func newFPCTable[W word](level, count int) (fpcTable[W], *bytepool.Buffer) {
	slots, keySize := 1<<level, 0
	if needed := 2 << bits.Len(uint(count+2)); level > 12 && slots > 4*needed {
		slots, keySize = needed, 4
	}
	size := slots * widthOf[W]()
	buffer := bytepool.Get(size + slots*keySize)
	memory := buffer.Bytes[:size+slots*keySize]
	clear(memory)
	table := fpcTable[W]{predictions: wordsOf[W](memory[:size])}
	if keySize > 0 {
		table.histories = wordsOf[uint32](memory[size:])
	}
	return table, buffer
}

func fpc[W uint32 | uint64](dst, body []byte, level int) bool {
	width, values := widthOf[W](), wordsOf[W](dst)
	count := (len(dst) + width - 1) / width
	byValues, first := newFPCTable[W](level, count)
	defer first.Release()
	bySteps, second := newFPCTable[W](level, count)
	defer second.Release()

	var value W
	var valueHistory, stepHistory, nibbles uint32
	nextValue, nextStep := byValues.find(0), bySteps.find(0)
	at, mask := 0, uint32(1)<<level-1
	for i := range count {
		if nibbles <<= 4; i%2 == 0 {
			if at >= len(body) {
				return false
			}
			nibbles, at = uint32(body[at]), at+1
		}
		zeros := int(nibbles >> 4 & 7)
		if width == 8 {
			zeros += zeros >> 2
		}
		size := width - zeros
		var residual uint64
		if size < 0 || at+size > len(body) {
			return false
		} else if at+8 <= len(body) {
			residual = binary.LittleEndian.Uint64(body[at : at+8])
		} else {
			residual = shortWord(body[at:])
		}
		at += size

		useStep := -W(nibbles >> 7 & 1)
		prediction := *nextValue&^useStep | (*nextStep+value)&useStep
		decoded := W(residual&(1<<uint(8*size)-1)) ^ prediction
		step := decoded - value
		*nextValue, *nextStep, value = decoded, step, decoded
		if width == 8 {
			valueHistory, stepHistory = valueHistory<<6^uint32(uint64(value)>>48), stepHistory<<2^uint32(uint64(step)>>40)
		} else {
			valueHistory, stepHistory = valueHistory<<1^uint32(value>>22), stepHistory<<4^uint32(step>>23)
		}
		if byValues.histories == nil {
			nextValue, nextStep = &byValues.predictions[valueHistory&mask], &bySteps.predictions[stepHistory&mask]
		} else {
			nextValue, nextStep = byValues.find(valueHistory&mask), bySteps.find(stepHistory&mask)
		}
		if i < len(values) {
			values[i] = value
		}
	}
	var last [8]byte // the frame may end inside its last value
	binary.LittleEndian.PutUint64(last[:], uint64(value))
	copy(dst[len(values)*width:], last[:])
	return true
}

// shortWord reads fewer than eight bytes as a little-endian number.
func shortWord(b []byte) uint64 {
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}
