package vfs

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
)

func residentBytesOf(name string) (bytes int) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/smaps"))), name)
	_, rest, _ = strings.Cut(rest, "Rss:")
	must(fmt.Sscan(rest, &bytes))
	return bytes << 10
}

func TestMappedPagesStayWithinTheirLimit(t *testing.T) {
	const limit, piece, hugePage = 1 << 20, 100_000, 2 << 20
	data, s := noise(160*piece), newSystem(t, 0)
	s.LimitResident(limit)
	name := writeFile(t, data)
	file := must(s.Open(t.Context(), name))
	defer Release(file)
	first := must(file.Bytes(t.Context(), 0, piece, nil))
	for off := 0; off < len(data); off += piece {
		if !bytes.Equal(must(file.Bytes(t.Context(), int64(off), piece, nil)), data[off:off+piece]) {
			t.Fatalf("the bytes at %d differ", off)
		}
	}
	// Some file systems map a huge page for each fault.
	if resident := residentBytesOf(name); resident > limit+2*hugePage {
		t.Errorf("%d bytes are resident", resident)
	}
	if !bytes.Equal(first, data[:piece]) {
		t.Error("a view did not outlast its eviction")
	}
}
