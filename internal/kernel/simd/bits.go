package simd

// LookUpBits sets mask[i] to bit values[i]-least of a bitmap of some size, or to 0 if it has no such bit.
// The difference is that of the values as 64-bit words. The bitmap has room for a bit beyond its size, which is 0.
func LookUpBits[T Integer](mask []uint8, values []T, least uint64, size uint32, bitmap []uint32) {
	mask, bitmap = mask[:len(values)], bitmap[:size/32+1]
	done := 0
	// Narrow lanes give the same difference only if their type holds both ends of the range.
	if lo, hi := T(least), T(least+uint64(size)-1); uint64(lo) == least && uint64(hi) == least+uint64(size)-1 && lo <= hi {
		done = lookUpBitsVector(mask, bytesOf(values), laneOf[T]().width, least, size, bitmap)
	}
	for i := done; i < len(values); i++ {
		at := uint64(values[i]) - least
		inside := uint64(int64((at-uint64(size))&^at) >> 63) // all ones or 0, where a branch would be unpredictable
		mask[i] = bit(bitmap[at&inside/32]&uint32(inside)&(1<<(at%32)) != 0)
	}
}
