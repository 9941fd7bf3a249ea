//go:build !purego

package lz4

import (
	"testing"
	"unsafe"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// kernels returns a decoder for each style, if the CPU can run them.
func kernels() (all []decoder) {
	if simd.Current() < simd.AVX2 {
		return nil
	}
	for s, name := range [styleCount]string{"plain18", "plain32", "plain64", "repeat16", "repeat32", "repeat64", "literal32"} {
		all = append(all, decoder{name, func(blocks []Block) int { return decodeAs(style(s), blocks) }})
	}
	return all
}

func TestPatternsAreIndexedByAShift(t *testing.T) {
	if size := unsafe.Sizeof(pattern{}); size != 1<<7 {
		t.Errorf("a pattern has %d bytes", size)
	}
}

func TestStyleSuitsTheColumn(t *testing.T) {
	want := map[string]style{"sizes": plain18, "flags": repeat64, "runs": repeat32, "urls": plain32}
	for _, c := range columns {
		if got := chooseStyle(compressed(c.make(), c.frame)); got != want[c.name] {
			t.Errorf("%s: style %d, want %d", c.name, got, want[c.name])
		}
	}
}
