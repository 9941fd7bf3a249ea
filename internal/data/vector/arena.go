package vector

import (
	"math/bits"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	smallestChunk = 64 << 10
	// largestAllocation stops a runaway size before the runtime would abort the process.
	largestAllocation = 16 << 30
	cacheLine         = 64
)

// An Arena lends one worker the memory for the batch in hand, and reuses it for the
// next, so that it stays in cache. A nil Arena allocates from the heap, for keeps.
//
// Going over the budget panics with ErrLimit, which errs.Guard returns as an error:
// the alternative is an error result on every kernel's every allocation.
type Arena struct {
	budget *memory.Budget
	chunks []*[]byte
	at     Mark
	// reserved stands in for the chunks where memory cannot be reinterpreted, and so comes from the heap.
	reserved int
}

// A Mark is a position in an arena.
type Mark struct{ chunk, offset int }

// spareChunks holds released chunks by the logarithm of their size.
var spareChunks [bits.UintSize]sync.Pool

// NewArena returns an empty arena that draws on budget.
func NewArena(budget *memory.Budget) *Arena { return &Arena{budget: budget} }

// Afford panics with ErrLimit unless the budget has room for some bytes that lie elsewhere.
func (a *Arena) Afford(bytes int) {
	if a != nil && int64(bytes) > a.budget.Room() {
		panic(errs.Limit("a column of %d bytes does not fit in max_memory_usage or max_server_memory_usage", bytes))
	}
}

// Mark returns the present position, for Rewind.
func (a *Arena) Mark() Mark {
	if a == nil {
		return Mark{}
	}
	return a.at
}

// Rewind takes back all that was allocated since mark.
func (a *Arena) Rewind(mark Mark) {
	if a != nil {
		a.at = mark
	}
}

// Close takes back everything and leaves the memory to other arenas.
func (a *Arena) Close() {
	for _, chunk := range a.chunks {
		a.budget.Release(int64(len(*chunk)))
		spareChunks[bits.TrailingZeros(uint(len(*chunk)))].Put(chunk)
	}
	a.budget.Release(int64(a.reserved))
	a.chunks, a.at, a.reserved = nil, Mark{}, 0
}

// Alloc returns n values with arbitrary contents.
func Alloc[T view.Element](a *Arena, n int) []T {
	if n < 0 || int64(n) > largestAllocation/int64(view.Size[T]()) {
		panic(errs.Limit("a single column of %d values is too large", n))
	}
	switch {
	case a == nil || n == 0:
	case view.Shared:
		return view.Values[T](a.bytes(n * view.Size[T]()))
	default:
		a.charge(n * view.Size[T]())
	}
	return make([]T, n)
}

func (a *Arena) charge(bytes int) {
	if more := a.at.offset + bytes - a.reserved; more > 0 {
		if err := a.budget.Reserve(int64(more)); err != nil {
			panic(err)
		}
		a.reserved += more
	}
	a.at.offset += bytes
}

// Zeros returns n zero values.
func Zeros[T view.Element](a *Arena, n int) []T {
	values := Alloc[T](a, n)
	clear(values)
	return values
}

func (a *Arena) bytes(n int) []byte {
	for ; ; a.at = (Mark{chunk: a.at.chunk + 1}) {
		if a.at.chunk == len(a.chunks) {
			a.grow(n)
		}
		if chunk, start := *a.chunks[a.at.chunk], a.at.offset; start+n <= len(chunk) {
			a.at.offset += (n + cacheLine - 1) &^ (cacheLine - 1)
			return chunk[start : start+n]
		}
	}
}

// grow adds a chunk of at least n bytes. The first few double, so that small queries stay small.
func (a *Arena) grow(n int) {
	class := bits.Len(uint(max(n, smallestChunk<<min(len(a.chunks), 4)) - 1))
	if err := a.budget.Reserve(1 << class); err != nil {
		panic(err)
	}
	chunk, ok := spareChunks[class].Get().(*[]byte)
	if !ok {
		chunk = new(make([]byte, 1<<class))
	}
	a.chunks = append(a.chunks, chunk)
}
