//go:build !purego

package grouping

import "github.com/mergetree/mergetree/internal/kernel/simd"

// scatterFast writes records from the given row on, and stops at one that it cannot write.
func (s *scatterer) scatterFast(pages *[partitions][]byte, row int) (next, written int) {
	switch {
	case simd.Current() < simd.AVX2 || row == len(s.owners):
		return row, 0
	case s.variable:
		return scatterBytes(s, pages, row)
	}
	next = scatterWords(s, pages, row)
	return next, (next - row) * 8 * (s.keyWords + s.argWords)
}

//go:noescape
func scatterWords(s *scatterer, pages *[partitions][]byte, row int) int

// scatterBytes copies 64 bytes at a time, so it takes only rows that have that much spare
// capacity after their bytes and in their page.
//
//go:noescape
func scatterBytes(s *scatterer, pages *[partitions][]byte, row int) (next, written int)
