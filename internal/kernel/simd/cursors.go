package simd

import (
	"bytes"
	"encoding/binary"
)

// These kernels move a cursor in each of many strings. Cursor i is at[i], a place in data that is
// at most ends[i]. The ends ascend. They read into the spare capacity of data.

// SkipText moves each cursor past text if that comes next. Otherwise it ORs missing into failed[i].
func SkipText(at, ends []int, data []byte, text string, failed []uint8, missing uint8) {
	ends, failed = ends[:len(at)], failed[:len(at)]
	done := 0
	if len(text) <= 8 {
		var word [8]byte
		copy(word[:], text)
		done = skipWordVector(at, ends, data, binary.LittleEndian.Uint64(word[:]), len(text), failed, missing)
	}
	for i := done; i < len(at); i++ {
		if next := at[i] + len(text); next <= ends[i] && string(data[at[i]:next]) == text {
			at[i] = next
		} else {
			failed[i] |= missing
		}
	}
}

// SkipUntil moves each cursor to the next stop, or else to its end. It sets failed[i] to 1 if that is under least bytes.
func SkipUntil(at, ends []int, data []byte, stop byte, failed []uint8, least int) {
	ends, failed = ends[:len(at)], failed[:len(at)]
	for i := skipUntilVector(at, ends, data, stop, failed, least); i < len(at); i++ {
		n := bytes.IndexByte(data[at[i]:ends[i]], stop)
		if n < 0 {
			n = ends[i] - at[i]
		}
		at[i] += n
		failed[i] |= bit(n < least)
	}
}

// MarkChanges sets mask[i] to 1 if string i+1 of a vector differs from string i, and otherwise leaves it.
// It reads into the spare capacity of data.
func MarkChanges(mask []uint8, offsets []int, data []byte) {
	const step = 256
	var (
		lengths  [step + 1]uint64
		doubtful [step]uint8
		list     [step]uint32
	)
	for from := 0; from < len(mask); from += step {
		n := min(step, len(mask)-from)
		mask, offsets := mask[from:][:n], offsets[from:][:n+2]
		// Lengths settle most rows.
		for i := lengthsVector(lengths[:n+1], offsets); i <= n; i++ {
			lengths[i] = uint64(offsets[i+1] - offsets[i])
		}
		MarkUnequal(mask, bytesOf(lengths[:n+1]), 8)
		NonEmpty(doubtful[:], offsets[:n+1])
		AndNot(doubtful[:], doubtful[:n], mask)
		rows := Rows(list[:], doubtful[:n])
		if len(rows) == 0 || markChangesVector(mask, rows, offsets, data) {
			continue
		}
		for _, i := range rows {
			mask[i] = bit(string(data[offsets[i]:offsets[i+1]]) != string(data[offsets[i+1]:offsets[i+2]]))
		}
	}
}
