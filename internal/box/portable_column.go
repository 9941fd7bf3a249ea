//go:build purego

package box

// A Column is values that are ready to be handed out.
type Column struct{ values plain }

// Values takes over a slice, which nobody may change afterwards. T is no pointer, map or interface.
func Values[T any](values []T) Column { return Column{plainValues(values)} }

// Strings copies a vector of strings.
func Strings(offsets []int, data []byte) Column { return Column{plainStrings(offsets, data)} }

// At returns value i.
func (c *Column) At(i int) any { return c.values[i] }
