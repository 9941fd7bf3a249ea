//go:build !purego && (amd64 || arm64)

package view

import "unsafe"

// Shared reports whether views share their source's memory.
const Shared = true

// Size returns the bytes that one T takes.
func Size[T Element]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// Values reads little-endian bytes as values. Bytes after the last whole value are left out.
func Values[T Element](data []byte) []T {
	if len(data) < Size[T]() {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/Size[T]())
}

// Bytes returns the little-endian bytes of values.
func Bytes[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*Size[T]())
}

// String reads bytes as a string. They must not change while the string is in use.
func String(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data))
}
