//go:build purego || !(amd64 || arm64)

package view

// Shared reports whether views share their source's memory.
const Shared = false

// Size returns the bytes that one T takes.
func Size[T Element]() int { return sizeOf[T]() }

// Values reads little-endian bytes as values. Bytes after the last whole value are left out.
func Values[T Element](data []byte) []T { return copyValues[T](data) }

// Bytes returns the little-endian bytes of values.
func Bytes[T Element](values []T) []byte { return copyBytes(values) }

// String reads bytes as a string.
func String(data []byte) string { return string(data) }
