//go:build purego

package box

import "database/sql/driver"

// A Column is values that are ready to be handed out.
type Column struct{ values plain }

// Values takes over a slice, which nobody may change afterwards. T is no pointer, map or interface.
func Values[T any](values []T) Column { return Column{plainValues(values)} }

// Strings copies a vector of strings.
func Strings(offsets []int, data []byte) Column { return Column{plainStrings(offsets, data, nil)} }

// StringsInPlace is Strings. Unless rows is nil, it says which strings to take.
func StringsInPlace(_ []byte, offsets []int, data []byte, rows []uint32) Column {
	return Column{plainStrings(offsets, data, rows)}
}

// At returns value i.
func (c *Column) At(i int) driver.Value { return c.values[i] }

func (c *Column) put(dest *driver.Value, i uint) { *dest = c.values[i] }
