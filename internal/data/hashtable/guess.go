package hashtable

// guess sets out to the number in each key's first slot, or NotFound, and returns the rows
// for which that is not the key's own. It never branches on what it loads, so the CPU
// overlaps the cache misses of many rows, and the loops that follow find their slots fetched.
func (t *Table) guess(keys []uint64, out []uint32, wrong *[run]uint8) []uint8 {
	if n, done := t.guessFast(keys, out, wrong); done {
		return wrong[:n]
	}
	return t.guessPortable(keys, out, wrong)
}

func (t *Table) guessPortable(keys []uint64, out []uint32, wrong *[run]uint8) []uint8 {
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

// guessBytes is guess for a variable layout. It may count a row as wrong that is not.
func (t *Table) guessBytes(keys *Packed, out []uint32, wrong *[run]uint8) []uint8 {
	if n, done := t.guessBytesFast(keys, out, wrong); done {
		return wrong[:n]
	}
	return t.guessBytesPortable(keys, out, wrong)
}

func (t *Table) guessBytesPortable(keys *Packed, out []uint32, wrong *[run]uint8) []uint8 {
	t.guessPortable(keys.Words, out, wrong)
	rows := wrong[:0]
	for i, n := range out {
		if n == NotFound || string(t.data[t.ends[n]:t.ends[n+1]]) != string(keys.At(i)) {
			rows = append(rows, uint8(i))
		}
	}
	return rows
}
