package grouping

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// leastCounted is the size of a buffer from which saving memory is worth some time.
const leastCounted = 32 << 20

// A counter stands before a buffer whose rows are only counted. It gives it one row for a key that comes many times in a while.
type counter struct {
	recent  *hashtable.Recent
	counts  []uint64
	buffer  *buffer
	account memory.Account
}

func newCounter(b *buffer) *counter {
	c := &counter{buffer: b, account: memory.Account{Budget: b.account.Budget}}
	c.recent = b.keys.NewRecent(&c.account)
	return c
}

// add takes collapsed rows.
func (c *counter) add(a *vector.Arena, keys hashtable.Packed, lengths vector.Batch) {
	if c.buffer.size < leastCounted && !c.buffer.spilled() || !c.recent.Wants(keys.Rows) {
		c.buffer.add(a, keys, lengths)
		return
	}
	numbers := vector.Alloc[uint32](a, keys.Rows)
	c.recent.InsertPacked(keys, numbers)
	if len(lengths.Columns) > 0 {
		c.counts = memory.Resized(&c.account, c.counts, c.recent.Len())
		for i, length := range vector.Values[uint64](a, lengths.Columns[0]) {
			c.counts[numbers[i]] += length
		}
	}
	if c.recent.Full() {
		c.flush(a)
	}
}

func (c *counter) flush(a *vector.Arena) {
	counts := vector.Batch{Rows: c.recent.Len()}
	if c.buffer.args != nil {
		counts.Columns = []vector.Vector{vector.Of(c.counts...)}
	}
	c.buffer.add(a, c.recent.Packed(), counts)
	c.recent.Restart()
	c.counts = c.counts[:0]
}
