//go:build !purego

package zstd

import "github.com/mergetree/mergetree/internal/kernel/simd"

func haveKernels() bool { return simd.Current() >= simd.AVX2 }

// decodeRounds makes five look-ups in each lane for each round, which every lane must have room for.
//
//go:noescape
func decodeRounds(pairs *[1 << codeBits]uint32, dst, src []byte, lanes *[4]lane, rounds int)

// runCommon carries out sequences until the last, or one of more than 56 bits. It reports false for a
// malformed one. It touches up to Scribble bytes past the ends of dst and literals.
//
//go:noescape
func runCommon(s *sequences, dst, literals, src []byte) bool

// patterns has, for each short offset, the shuffle that repeats as many bytes, and how far that reaches in whole repeats.
//
//nolint:unused // runCommon reads it
var patterns = func() (p [17]pattern) {
	for period := 1; period < len(p); period++ {
		for i := range p[period].shuffle {
			p[period].shuffle[i] = byte(i % period)
		}
		p[period].reach = 32 - 32%period
	}
	return p
}()

//nolint:unused // as patterns
type pattern struct {
	shuffle [32]byte
	reach   int
}
