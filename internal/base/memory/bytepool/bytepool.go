// Package bytepool recycles byte buffers, because the first touch of new memory costs
// about as much as decompressing into it.
package bytepool

import (
	"math/bits"
	"sync"

	"github.com/mergetree/mergetree/internal/base/memory"
)

// Capacities are powers of two from 4 KiB to 64 MiB. Larger buffers are left to the collector.
const (
	minClass = 12
	maxClass = 26
)

var pools [maxClass + 1]sync.Pool

// A Buffer is borrowed memory. Its owner may reslice Bytes but must not replace it.
type Buffer struct {
	Bytes   []byte
	account *memory.Account
}

// Get returns a buffer of at least n bytes, with arbitrary contents.
func Get(n int) *Buffer {
	class := bits.Len(uint(max(n, 1<<minClass) - 1))
	if class > maxClass {
		return &Buffer{Bytes: make([]byte, n)}
	}
	if b, ok := pools[class].Get().(*Buffer); ok {
		return b
	}
	return &Buffer{Bytes: make([]byte, 1<<class)}
}

// GetIn is Get within an account's budget. It panics with ErrLimit.
func GetIn(account *memory.Account, n int) *Buffer {
	if account.Budget == nil {
		return Get(n)
	}
	if n > memory.LeastBlock {
		block := memory.Alloc[byte](account, n)
		return &Buffer{block[:cap(block)], account}
	}
	b := Get(n)
	account.Add(len(b.Bytes))
	b.account = account
	return b
}

// Len returns the buffer's size. A nil buffer is empty.
func (b *Buffer) Len() int {
	if b == nil {
		return 0
	}
	return len(b.Bytes)
}

// Release hands the buffer back. It does nothing for a nil buffer.
func (b *Buffer) Release() {
	if b == nil {
		return
	}
	account, size := b.account, cap(b.Bytes)
	if account != nil && size > memory.LeastBlock {
		memory.Free(account, b.Bytes)
		return
	}
	account.Add(-size)
	if size <= 1<<maxClass {
		*b = Buffer{Bytes: b.Bytes[:size]}
		pools[bits.Len(uint(size))-1].Put(b)
	}
}
