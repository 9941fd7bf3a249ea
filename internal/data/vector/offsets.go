package vector

import "github.com/mergetree/mergetree/internal/base/memory"

// sliceOffsets returns the offsets of the rows from one up to another, starting at 0.
func sliceOffsets(a *Arena, offsets []int, from, to int) []int {
	base := offsets[from]
	if base == 0 {
		return offsets[from : to+1 : to+1]
	}
	sliced := Alloc[int](a, to-from+1)
	for i, offset := range offsets[from : to+1] {
		sliced[i] = offset - base
	}
	return sliced
}

// appendOffsets continues offsets with the rows of more.
func appendOffsets(account *memory.Account, offsets, more []int) []int {
	base := offsets[len(offsets)-1]
	offsets = memory.Grow(account, offsets, len(more)-1)
	for _, offset := range more[1:] {
		offsets = append(offsets, base+offset)
	}
	return offsets
}

// spanned returns the summed lengths of the given rows.
func spanned(offsets []int, rows []uint32) (total int) {
	for _, row := range rows {
		total += offsets[row+1] - offsets[row]
	}
	return total
}

// Owners returns the row that each element belongs to.
func Owners(a *Arena, offsets []int) []uint32 {
	const short = 4
	total := offsets[len(offsets)-1]
	owners := Alloc[uint32](a, total+short)
	for row := range uint32(len(offsets) - 1) {
		// Writing too many is quicker than a loop whose end cannot be predicted.
		at := offsets[row]
		for more := true; more; more = at < offsets[row+1] {
			*(*[short]uint32)(owners[at:]) = [short]uint32{row, row, row, row}
			at += short
		}
	}
	return owners[:total]
}

// Sequence returns the row numbers 0 to n-1.
func Sequence(a *Arena, n int) []uint32 {
	rows := Alloc[uint32](a, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}
