package simd

import "unsafe"

// Integer is any integer of fixed width.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number is any integer or float of fixed width.
type Number interface {
	Integer | ~float32 | ~float64
}

// A lane describes an integer type to kernels, which treat every integer as unsigned.
type lane struct {
	width int    // in bytes
	sign  uint64 // the sign bit, or 0 if unsigned; flipping it keeps the order
}

func laneOf[T Number]() lane {
	var zero T
	l := lane{width: int(unsafe.Sizeof(zero))}
	if zero-1 < 0 {
		l.sign = 1 << (8*l.width - 1)
	}
	return l
}

// bytesOf and valuesOf view the same memory as another type.
func bytesOf[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

func valuesOf[T Number](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(T(0))))
}

// Sum adds up integers as 64-bit values, wrapping around. For a signed type, convert the
// result to int64.
func Sum[T Integer](values []T) uint64 {
	sum, done := sumVector(bytesOf(values), laneOf[T]())
	for _, v := range values[done:] {
		sum += uint64(v)
	}
	return sum
}

// MinMax returns the least and the greatest of at least one integer.
func MinMax[T Integer](values []T) (least, greatest T) {
	least, greatest = values[0], values[0]
	var candidates [8]uint64
	done := minMaxVector(&candidates, bytesOf(values), laneOf[T]())
	if done > 0 {
		for _, v := range valuesOf[T](bytesOf(candidates[:])) {
			least, greatest = min(least, v), max(greatest, v)
		}
	}
	for _, v := range values[done:] {
		least, greatest = min(least, v), max(greatest, v)
	}
	return least, greatest
}

// Prefetch asks the CPU to start loading table[hash>>shift&(len(table)-1)] for every hash.
// The table's length is a power of two. Only a few dozen loads can be under way at once, and
// what they fetch must still be in the cache when it is used: pass 16 to 256 hashes.
func Prefetch[T any](table []T, hashes []uint64, shift uint) {
	if len(table) > 0 {
		prefetch(unsafe.Pointer(&table[0]), unsafe.Sizeof(table[0]), hashes, shift, uint64(len(table)-1))
	}
}
