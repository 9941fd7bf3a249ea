package hashtable

import (
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// occupied keeps the rows whose first slot held another key. The rest are surely absent.
func occupied(rows []uint8, out []uint32) []uint8 {
	n := 0
	for base := 0; base < len(rows); base += 64 {
		// Gathering bits first spares each load the wait for the store before it.
		some, taken := rows[base:min(base+64, len(rows))], uint64(0)
		for i, row := range some {
			taken |= uint64(nonZero(uint64(out[row]+1))) << (i & 63)
		}
		for ; taken != 0; taken &= taken - 1 {
			rows[n] = some[bits.TrailingZeros64(taken)]
			n++
		}
	}
	return rows[:n]
}

func (t *Table) insertWord(keys []uint64, out []uint32, rows []uint8) {
	slots, words, mask, count := t.slots, t.words[:cap(t.words)], uint64(len(t.slots)-1), uint32(t.count)
	for _, row := range rows {
		key := keys[row]
		for at := mix(key); ; at++ {
			slot := slots[at&mask]
			if slot == 0 {
				count++
				slot, slots[at&mask], words[count] = count, count, key
			} else if words[slot] != key {
				continue
			}
			out[row] = slot - 1
			break
		}
	}
	t.count, t.words = int(count), words[:count+1]
}

func (t *Table) insertPair(keys []uint64, out []uint32, rows []uint8) {
	slots, words, mask, count := t.slots, t.words[:cap(t.words)], uint64(len(t.slots)-1), t.count
	for _, row := range rows {
		low, high := keys[2*int(row)], keys[2*int(row)+1]
		for at := mix(mix(low) ^ high); ; at++ {
			slot := int(slots[at&mask])
			if slot == 0 {
				count++
				slot, slots[at&mask], words[2*count], words[2*count+1] = count, uint32(count), low, high
			} else if (words[2*slot]^low)|(words[2*slot+1]^high) != 0 {
				continue
			}
			out[row] = uint32(slot - 1)
			break
		}
	}
	t.count, t.words = count, words[:2*count+2]
}

func (t *Table) insertWords(keys []uint64, out []uint32, rows []uint8) {
	for _, row := range rows {
		key := keys[int(row)*t.stride:][:t.stride]
		slot := t.seekWords(key)
		if *slot == 0 {
			t.count++
			*slot, t.words = uint32(t.count), append(t.words, key...)
		}
		out[row] = *slot - 1
	}
}

func (t *Table) findWord(keys []uint64, out []uint32, rows []uint8) {
	slots, words, mask := t.slots, t.words, uint64(len(t.slots)-1)
	for _, row := range rows {
		key := keys[row]
		at := mix(key) + 1 // the first slot holds another key
		for slots[at&mask] != 0 && words[slots[at&mask]] != key {
			at++
		}
		out[row] = slots[at&mask] - 1
	}
}

func (t *Table) findWords(keys []uint64, out []uint32, rows []uint8) {
	if t.stride == 1 {
		t.findWord(keys, out, rows)
		return
	}
	for _, row := range rows {
		out[row] = *t.seekWords(keys[int(row)*t.stride:][:t.stride]) - 1
	}
}

// seekWords returns the slot that holds a key, or the empty one where it belongs.
func (t *Table) seekWords(key []uint64) *uint32 {
	for at := mixAll(key); ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if *slot == 0 || slices.Equal(t.words[int(*slot)*len(key):][:len(key)], key) {
			return slot
		}
	}
}

func (t *Table) insertBytes(keys *Packed, out []uint32, rows []uint8) {
	size := simd.Slack
	for _, row := range rows {
		size += keys.Ends[row] - keys.Starts[row]
	}
	t.data = memory.Grow(t.account, t.data, size)
	for _, row := range rows {
		hash, key := keys.Words[row], keys.At(int(row))
		slot := t.seekBytes(hash, key)
		if *slot == 0 {
			t.count++
			t.data = append(t.data, key...)
			t.words = append(t.words, hash)
			t.ends = append(t.ends, len(t.data))
			*slot = uint32(t.count)
		}
		out[row] = *slot - 1
	}
}

func (t *Table) findBytes(keys *Packed, out []uint32, rows []uint8) {
	for _, row := range rows {
		out[row] = *t.seekBytes(keys.Words[row], keys.At(int(row))) - 1
	}
}

func (t *Table) seekBytes(hash uint64, key []byte) *uint32 {
	for at := mix(hash); ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if n := *slot; n == 0 || t.words[n] == hash && string(t.data[t.ends[n-1]:t.ends[n]]) == string(key) {
			return slot
		}
	}
}

// enter puts the keys from one number up to another into slots that lack them.
func (t *Table) enter(slots []uint32, from, to int) {
	var buffer [run / 4]uint64
	mask := uint64(len(slots) - 1)
	for first := from + 1; first <= to; first += len(buffer) {
		hashes := buffer[:min(len(buffer), to+1-first)]
		for i := range hashes {
			hashes[i] = mixAll(t.words[(first+i)*t.stride:][:t.stride])
		}
		if len(slots) > sparseSlots {
			simd.Prefetch(slots, hashes, 0)
		}
		for i, at := range hashes {
			for slots[at&mask] != 0 {
				at++
			}
			slots[at&mask] = uint32(first + i)
		}
	}
}
