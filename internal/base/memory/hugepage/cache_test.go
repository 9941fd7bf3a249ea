package hugepage

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBuffersAreReusedAndThenFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Cache
		first := c.Get(Size)
		first.Bytes[Size-1] = 7
		c.Put(first)
		larger, again := c.Get(2*Size), c.Get(Size)
		if len(larger.Bytes) != 2*Size || again.Bytes[Size-1] != 7 {
			t.Fatalf("got %d bytes, and a buffer that ends in %d", len(larger.Bytes), again.Bytes[Size-1])
		}
		c.Put(larger)
		c.Put(again)
		time.Sleep(idleTime)
		if synctest.Wait(); c.bytes != 0 || len(c.idle) != 0 {
			t.Fatalf("%d bytes are still held", c.bytes)
		}
	})
}
