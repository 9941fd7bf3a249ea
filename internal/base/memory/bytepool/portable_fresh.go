//go:build purego

package bytepool

// Fresh returns n bytes that belong to no pool.
func Fresh(n int) []byte { return make([]byte, n) }
