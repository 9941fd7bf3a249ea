//go:build !purego

package box

import (
	"database/sql/driver"
	"strings"
	"unsafe"
)

// A Column is values that are ready to be handed out.
type Column struct {
	typ    uintptr // the type word of their interfaces
	first  unsafe.Pointer
	stride uintptr
	count  int
}

// words is the layout of an empty interface. Types that the compiler made never move and are never freed.
type words struct {
	typ  uintptr
	data unsafe.Pointer
}

// Values takes over a slice, which nobody may change afterwards. T is no pointer, map or interface.
func Values[T any](values []T) Column {
	var zero T
	sample := any(zero)
	return Column{(*words)(unsafe.Pointer(&sample)).typ, unsafe.Pointer(unsafe.SliceData(values)), unsafe.Sizeof(zero), len(values)}
}

// Strings copies a vector of strings. Their headers and bytes share one block, which the
// collector need not scan: a header points only into the block that it lies in.
func Strings(offsets []int, data []byte) Column {
	const word = int(unsafe.Sizeof(uintptr(0)))
	count := len(offsets) - 1
	// The last word keeps an empty string at the end from pointing past the block.
	block := uncleared(2*count + len(data)/word + 1)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&block[2*count])), len(data))
	copyOut(bytes, data)
	writeHeaders(block[:2*count], offsets, uintptr(unsafe.Pointer(&block[2*count])))
	column := Values[string](nil)
	column.first, column.count = unsafe.Pointer(&block[0]), count
	return column
}

// writeHeaders writes the address and the length of each string, whose bytes start at base.
func writeHeaders(headers []uintptr, offsets []int, base uintptr) {
	for i := streamHeaders(headers, offsets, base); i < len(headers)/2; i++ {
		headers[2*i], headers[2*i+1] = base+uintptr(offsets[i]), uintptr(offsets[i+1]-offsets[i])
	}
}

// uncleared allocates words without zeroing them, which would cost as much as filling them.
// strings.Builder is the one way that the standard library offers.
func uncleared(count int) []uintptr {
	var b strings.Builder
	b.Grow(count * int(unsafe.Sizeof(uintptr(0))))
	b.WriteByte(0)
	return unsafe.Slice((*uintptr)(unsafe.Pointer(unsafe.StringData(b.String()))), count)
}

// At returns value i.
func (c *Column) At(i int) (value driver.Value) {
	if uint(i) >= uint(c.count) {
		panic("box: no such row")
	}
	c.put(&value, uint(i))
	return value
}

// put stores a value that is known to exist.
func (c *Column) put(dest *driver.Value, i uint) {
	*(*words)(unsafe.Pointer(dest)) = words{c.typ, unsafe.Add(c.first, uintptr(i)*c.stride)}
}
