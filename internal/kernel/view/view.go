// Package view reads one kind of pointer-free slice as another.
//
// On little-endian CPUs that allow unaligned loads a view shares its argument's
// memory. Elsewhere, and with -tags purego, it is a copy. So callers treat every
// view as read-only, and as valid only for as long as its source is.
package view

// Element is a value with no pointers and no padding.
type Element interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~[1]uint64 | ~[2]uint64 | ~[4]uint64
}
