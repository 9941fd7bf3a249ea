//go:build !purego

package simd

// hasByteSets reports whether the kernels may run on text. They go up to Slack bytes past it.
func hasByteSets(text []byte) bool { return level >= AVX2 && cap(text)-len(text) >= Slack }

//go:noescape
func indexByteSet(s *ByteSet, text []byte) int

//go:noescape
func indexByteSets(sets []ByteSet, starts []byte) int

//go:noescape
func markByteSet(s *ByteSet, mask []uint8, text []byte)
