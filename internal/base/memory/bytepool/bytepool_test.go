package bytepool

import (
	"bytes"
	"testing"
)

func TestGetIsLargeEnoughAfterReuse(t *testing.T) {
	for range 3 {
		for _, n := range []int{0, 1, 4095, 4096, 4097, 1 << 20, 1<<20 + 1, 1<<maxClass + 1} {
			b := Get(n)
			if b.Len() < n || b.Len() > max(2*n, 4096) {
				t.Fatalf("Get(%d) has %d bytes", n, b.Len())
			}
			b.Bytes = b.Bytes[:0]
			b.Release()
		}
	}
	var none *Buffer
	if none.Release(); none.Len() != 0 {
		t.Error("a nil buffer is not empty")
	}
}

func TestFreshBytesAreNobodyElses(t *testing.T) {
	for _, n := range []int{0, 1, 8, 100, 1 << 20} {
		first, second := Fresh(n), Fresh(n)
		for i := range n {
			first[i], second[i] = 1, 2
		}
		if len(first) != n || bytes.Count(first, []byte{1}) != n {
			t.Errorf("Fresh(%d) has %d bytes, or shares them", n, len(first))
		}
	}
}
