package offheap

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBlocksAreReusedAndThenFreed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Cache
		first := New(HugePage)
		first.Bytes[HugePage-1] = 7
		c.Put(first)
		if _, ok := c.Take(2 * HugePage); ok {
			t.Fatal("got a block of another size")
		}
		again, ok := c.Take(HugePage)
		if !ok || again.Bytes[HugePage-1] != 7 {
			t.Fatal("the block was not kept")
		}
		c.Put(again)
		// Steady use of one block must not keep the others.
		small := New(1 << 16)
		for range 4 {
			c.Put(small)
			time.Sleep(idleTime / 3)
			small, _ = c.Take(1 << 16)
		}
		if small.Free(); c.Bytes() != 0 {
			t.Fatalf("%d bytes are still held", c.Bytes())
		}
	})
}

func TestTrimFreesTheOldestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Cache
		for _, size := range []int{2 << 16, 1 << 16, 3 << 16} {
			c.Put(New(size))
			time.Sleep(time.Millisecond)
		}
		if c.Trim(5 << 16); c.Bytes() != 4<<16 {
			t.Errorf("%d bytes are left", c.Bytes())
		}
		c.Close()
		if c.Put(New(1 << 16)); c.Bytes() != 0 {
			t.Errorf("%d bytes are left after Close", c.Bytes())
		}
	})
}

func TestSizesWasteLittle(t *testing.T) {
	for n := 1 << 16; n < 1<<30; n += n / 13 {
		size := SizeFor(n)
		if size < n || size > n+max(n/4, HugePage) || size > HugePage && size%HugePage != 0 || SizeFor(size) != size {
			t.Errorf("%d bytes get a block of %d", n, size)
		}
	}
}
