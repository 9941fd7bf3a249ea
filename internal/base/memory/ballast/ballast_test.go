package ballast

import (
	"runtime"
	"testing"
)

func liveBytes() int64 {
	var figures runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&figures)
	return int64(figures.HeapAlloc)
}

func TestOneBallastLastsWhileItIsHeld(t *testing.T) {
	before := liveBytes()
	first, second := Get(), Get()
	if grown := liveBytes() - before; first != second || grown < size*3/4 || grown > size*5/4 {
		t.Errorf("two holders add %d bytes, want %d", grown, size)
	}
	runtime.KeepAlive(first)
	if grown := liveBytes() - before; grown > size/4 {
		t.Errorf("%d bytes are left without a holder", grown)
	}
}
