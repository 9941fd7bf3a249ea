package bytepool

import "testing"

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
