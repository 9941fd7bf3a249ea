//go:build !purego

package memory

import (
	"reflect"
	"unsafe"
)

// fitsBlock reports whether values can lie where the collector does not look.
func fitsBlock[T any]() bool { return isPlain(reflect.TypeFor[T]()) }

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() <= reflect.Complex128
	}
}

func valuesIn[T any](block []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&block[0])), len(block)/sizeOf[T]())
}

func firstByte[T any](values []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(values))) }
