// Package simd holds the loops that Go cannot vectorize. Each is called once for a batch.
//
// A kernel has a portable twin, which other CPUs and the purego build tag use. Kernels stay
// within the capacity of their arguments, and within the length unless they say otherwise.
//
// A mask is a byte for each row. Kernels write 0 or 1, and read any other byte as true.
// A string vector is n+1 ascending offsets and the data that they point into.
package simd

import "runtime"

// Slack is the spare capacity after a buffer that lets kernels run at full speed to its end.
const Slack = 64

// A Level is a set of instructions that kernels may use. Each includes those before it.
type Level uint8

// The levels of amd64. AVX2 stands for x86-64-v3 with AES. AVX512 adds the F, BW, DQ, VL and VAES subsets,
// which leaves out the early CPUs that lower their clock for wide instructions.
const (
	Portable Level = iota
	SSE2
	AVX2
	AVX512
)

// NEON is the only level above Portable on arm64, where every CPU has it.
const NEON = Portable + 1

// String returns the level's name.
func (l Level) String() string {
	if runtime.GOARCH == "arm64" && l == NEON {
		return "neon"
	}
	return [...]string{"portable", "sse2", "avx2", "avx512"}[l]
}

var level = detect()

// Current returns the level in use: the best that the CPU has. GODEBUG=cpu.avx512f=off or
// cpu.avx2=off lowers it.
func Current() Level { return level }

// EachLevel calls test with each level of the CPU in force. It is for tests and benchmarks:
// no other goroutine may be using kernels when the level changes.
func EachLevel(test func(Level)) {
	defer func(saved Level) { level = saved }(level)
	for l := range detect() + 1 {
		level = l
		test(l)
	}
}
