package hashtable

import (
	"slices"

	"github.com/mergetree/mergetree/internal/simd"
)

// guess sets out to the number in each key's first slot, or NotFound, and returns the rows
// for which that is not the key's own. It never branches on what it loads, so the CPU
// overlaps the cache misses of many rows, and the loops that follow find their slots fetched.
func (t *Table) guess(keys []uint64, out []uint32, wrong *[run]uint8) []uint8 {
	slots, words, mask, n := t.slots, t.words, uint64(len(t.slots)-1), 0
	switch stride := t.stride; stride {
	case 1:
		for i, key := range keys[:len(out)] {
			slot := slots[mix(key)&mask]
			out[i], wrong[uint8(n)] = slot-1, uint8(i)
			n += nonZero(words[slot] ^ key | isEmpty(slot))
		}
	case 2:
		for i := range out {
			low, high := keys[2*i], keys[2*i+1]
			slot := slots[mix(mix(low)^high)&mask]
			out[i], wrong[uint8(n)] = slot-1, uint8(i)
			n += nonZero((words[2*int(slot)] ^ low) | (words[2*int(slot)+1] ^ high) | isEmpty(slot))
		}
	default:
		for i := range out {
			key := keys[i*stride:][:stride]
			slot := slots[mixAll(key)&mask]
			out[i], wrong[uint8(n)] = slot-1, uint8(i)
			difference := isEmpty(slot)
			for k, word := range words[int(slot)*stride:][:stride] {
				difference |= word ^ key[k]
			}
			n += nonZero(difference)
		}
	}
	return wrong[:n]
}

func isEmpty(slot uint32) uint64 { return (uint64(slot) - 1) >> 63 }
func nonZero(x uint64) int       { return int((x | -x) >> 63) }

// occupied keeps the rows whose first slot held another key. The rest are surely absent.
func occupied(rows []uint8, out []uint32) []uint8 {
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += nonZero(uint64(out[row] + 1))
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

func (t *Table) findWords(keys []uint64, out []uint32, rows []uint8) {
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

func (t *Table) insertBytes(keys Packed, out []uint32) {
	for i, hash := range keys.Words {
		key := keys.At(i)
		slot := t.seekBytes(hash, key)
		if *slot == 0 {
			if cap(t.data)-len(t.data) < len(key) {
				t.data = slices.Grow(t.data, max(len(key)+simd.Slack, len(t.data)))
			}
			t.count++
			t.data = append(t.data, key...)
			t.words = append(t.words, hash)
			t.ends = append(t.ends, len(t.data))
			*slot = uint32(t.count)
		}
		out[i] = *slot - 1
	}
}

func (t *Table) findBytes(keys Packed, out []uint32) {
	for i, hash := range keys.Words {
		if out[i] != NotFound {
			out[i] = *t.seekBytes(hash, keys.At(i)) - 1
		}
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

// rehash enters all keys into empty slots.
func (t *Table) rehash() {
	var buffer [run / 4]uint64
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for first := 1; first <= t.count; first += len(buffer) {
		hashes := buffer[:min(len(buffer), t.count+1-first)]
		for i := range hashes {
			hashes[i] = mixAll(t.words[(first+i)*t.stride:][:t.stride])
		}
		simd.Prefetch(slots, hashes, 0)
		for i, at := range hashes {
			for slots[at&mask] != 0 {
				at++
			}
			slots[at&mask] = uint32(first + i)
		}
	}
}
