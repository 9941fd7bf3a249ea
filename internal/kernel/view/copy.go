package view

import (
	"encoding/binary"
	"reflect"
)

// The portable twins. They are built everywhere, so that tests can compare them with the views.

func sizeOf[T Element]() int { return int(reflect.TypeFor[T]().Size()) }

func copyValues[T Element](data []byte) []T {
	values := make([]T, len(data)/sizeOf[T]())
	if ints, ok := any(values).([]int); ok { // encoding/binary refuses int
		for i := range ints {
			var word [8]byte
			copy(word[:sizeOf[int]()], data[i*sizeOf[int]():])
			ints[i] = int(binary.LittleEndian.Uint64(word[:]))
		}
		return values
	}
	_, _ = binary.Decode(data, binary.LittleEndian, values) // cannot fail: data is long enough
	return values
}

func copyBytes[T Element](values []T) []byte {
	data := make([]byte, 0, len(values)*sizeOf[T]())
	if ints, ok := any(values).([]int); ok {
		for _, value := range ints {
			data = binary.LittleEndian.AppendUint64(data, uint64(value))[:len(data)+sizeOf[int]()]
		}
		return data
	}
	data, _ = binary.Append(data, binary.LittleEndian, values) // cannot fail: T has a fixed size
	return data
}
