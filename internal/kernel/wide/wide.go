// Package wide provides the 128- and 256-bit integers behind ClickHouse's big
// integers, decimals, UUIDs and IPv6 addresses.
//
// A value is an array of 64-bit words, least significant first and in two's
// complement, which is also its layout on disk.
package wide

import "cmp"

// The four widths and signs.
type (
	// Uint128 is an unsigned 128-bit integer.
	Uint128 [2]uint64
	// Int128 is a signed 128-bit integer.
	Int128 [2]uint64
	// Uint256 is an unsigned 256-bit integer.
	Uint256 [4]uint64
	// Int256 is a signed 256-bit integer.
	Int256 [4]uint64
)

// Integer is any of the wide integers.
type Integer interface {
	Uint128 | Int128 | Uint256 | Int256
}

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Uint128) Cmp(y Uint128) int {
	if x[1] != y[1] {
		return cmp.Compare(x[1], y[1])
	}
	return cmp.Compare(x[0], y[0])
}

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int128) Cmp(y Int128) int {
	if x[1] != y[1] {
		return cmp.Compare(int64(x[1]), int64(y[1]))
	}
	return cmp.Compare(x[0], y[0])
}

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Uint256) Cmp(y Uint256) int {
	for i := 3; i > 0; i-- {
		if x[i] != y[i] {
			return cmp.Compare(x[i], y[i])
		}
	}
	return cmp.Compare(x[0], y[0])
}

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int256) Cmp(y Int256) int {
	if x[3] != y[3] {
		return cmp.Compare(int64(x[3]), int64(y[3]))
	}
	return Uint256(x).Cmp(Uint256(y))
}
