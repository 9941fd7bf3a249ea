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

// Owners returns, for each element that offsets span, the row that it belongs to.
// Taking these rows of another column repeats it alongside the elements.
func Owners(a *Arena, offsets []int) []uint32 {
	owners := Alloc[uint32](a, offsets[len(offsets)-1])
	for row := range len(offsets) - 1 {
		for i := offsets[row]; i < offsets[row+1]; i++ {
			owners[i] = uint32(row)
		}
	}
	return owners
}

// Sequence returns the row numbers 0 to n-1.
func Sequence(a *Arena, n int) []uint32 {
	rows := Alloc[uint32](a, n)
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}
