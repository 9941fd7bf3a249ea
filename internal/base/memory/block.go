package memory

import "github.com/mergetree/mergetree/internal/base/memory/offheap"

// lend reserves a block and returns it. Unless it is to be zeroed, its contents are arbitrary.
func (b *Budget) lend(size int, zeroed bool) ([]byte, error) {
	block, reused := b.idle.Take(size)
	if err := b.reserve(int64(size), 0); err != nil {
		block.Free()
		return nil, err
	}
	if !reused {
		block = offheap.New(size)
	} else if zeroed {
		clear(block.Bytes)
	}
	if block.OnHeap() {
		if err := b.reserve(0, int64(size)); err != nil {
			b.release(int64(size), 0)
			return nil, err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.blocks == nil {
		b.blocks = map[*byte]offheap.Block{}
	}
	b.blocks[&block.Bytes[0]] = block
	return block.Bytes, nil
}

// takeBack ends the loan of the block that starts at first, unless Close has.
func (b *Budget) takeBack(first *byte) {
	b.mu.Lock()
	block, lent := b.blocks[first]
	delete(b.blocks, first)
	b.mu.Unlock()
	if lent {
		b.recycle(block)
	}
}

func (b *Budget) takeBackAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, block := range b.blocks {
		b.recycle(block)
	}
	b.blocks = nil
}

func (b *Budget) recycle(block offheap.Block) {
	size, onHeap := int64(len(block.Bytes)), int64(0)
	if block.OnHeap() {
		onHeap = size
	}
	b.idle.Put(block)
	b.release(size, onHeap)
}
