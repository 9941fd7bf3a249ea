package memory

import "math"

// Room returns the bytes that can still be reserved under this and every enclosing limit.
func (b *Budget) Room() int64 {
	room := int64(math.MaxInt64)
	for ; b != nil; b = b.parent {
		if b.limit > 0 {
			room = min(room, max(b.limit-b.used.Load(), 0))
		}
	}
	return room
}

// Close gives back all that the account holds.
func (a *Account) Close() {
	a.Budget.Release(a.held)
	a.held = 0
}
