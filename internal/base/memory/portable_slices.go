//go:build purego

package memory

// Without unsafe, a block can hold only bytes.

func fitsBlock[T any]() bool {
	_, ok := any([]T(nil)).([]byte)
	return ok
}

func valuesIn[T any](block []byte) []T { return any(block).([]T) }

func firstByte[T any](values []T) *byte {
	first, _ := any(&values[:1][0]).(*byte)
	return first
}
