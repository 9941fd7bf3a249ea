//go:build !purego

package hashtable

import "github.com/mergetree/mergetree/internal/kernel/simd"

func (t *Table) guessFast(keys []uint64, out []uint32, wrong *[run]uint8) (wrongs int, done bool) {
	switch {
	case simd.Current() < simd.AVX2 || t.stride > 2:
		return 0, false
	case t.stride == 1:
		return guessWord(t, keys[:len(out)], out, wrong), true
	}
	return guessPair(t, keys[:2*len(out)], out, wrong), true
}

func (t *Table) guessBytesFast(keys *Packed, out []uint32, wrong *[run]uint8) (wrongs int, done bool) {
	if simd.Current() < simd.AVX2 || t.count == 0 {
		return 0, false
	}
	return guessString(t, keys, out[:keys.Rows], wrong), true
}

// The kernels take from 1 to run rows.

//go:noescape
func guessWord(t *Table, keys []uint64, out []uint32, wrong *[run]uint8) int

//go:noescape
func guessPair(t *Table, keys []uint64, out []uint32, wrong *[run]uint8) int

// guessString reads up to simd.Slack bytes past a string. A key that has no such spare
// capacity after it is not read, and counts as wrong.
//
//go:noescape
func guessString(t *Table, keys *Packed, out []uint32, wrong *[run]uint8) int
