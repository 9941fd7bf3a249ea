//go:build !purego

package box

import (
	"database/sql/driver"
	"unsafe"

	"github.com/mergetree/mergetree/internal/base/memory/bytepool"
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

const headerSize = int(unsafe.Sizeof(""))

// Strings copies a vector of strings. Their headers and bytes share one block, which the
// collector need not scan: a header points only into the block that it lies in.
func Strings(offsets []int, data []byte) Column {
	room := (len(offsets) - 1) * headerSize
	// The last byte keeps an empty string at the end from pointing past the block.
	block := bytepool.Fresh(room + len(data) + 1)
	copyOut(block[room:], data)
	return StringsInPlace(block[:room], offsets, block[room:], nil)
}

// StringsInPlace is Strings for bytes that already lie in such a block, before its end. The block
// starts with room for the headers. Unless rows is nil, it says which strings to take.
func StringsInPlace(room []byte, offsets []int, data []byte, rows []uint32) Column {
	column := Values[string](nil)
	if column.count = len(rows); rows == nil {
		column.count = len(offsets) - 1
	}
	if column.count == 0 {
		return column // the block may be too small to point a header at
	}
	column.first = unsafe.Pointer(unsafe.SliceData(room[:column.count*headerSize]))
	headers, base := unsafe.Slice((*header)(column.first), column.count), uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	for i := streamHeaders(headers, offsets, rows, base); i < len(headers); i++ {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		headers[i] = header{base + uintptr(offsets[row]), offsets[row+1] - offsets[row]}
	}
	return column
}

// A header is the layout of a string.
type header struct {
	data   uintptr
	length int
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
