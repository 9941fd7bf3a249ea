package vector

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	// The first few chunks double, so that small queries stay small.
	chunkDoublings = 4
	usualChunk     = 1 << 20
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
	account memory.Account
	chunks  [][]byte
	at      Mark
	lent    []*memory.Account // those before at.accounts are in use
}

// A Mark is a position in an arena.
type Mark struct{ chunk, offset, accounts int }

// NewArena returns an empty arena that draws on budget.
func NewArena(budget *memory.Budget) *Arena {
	return &Arena{account: memory.Account{Budget: budget}}
}

// Budget returns the budget that the arena draws on, which may be nil.
func (a *Arena) Budget() *memory.Budget {
	if a == nil {
		return nil
	}
	return a.account.Budget
}

// Afford panics with ErrLimit unless the budget has room for some bytes on the heap.
// It is for memory that is needed briefly, and that no account can hand out.
func (a *Arena) Afford(bytes int) {
	if bytes < usualChunk { // not worth a look at the shared counters
		return
	}
	if err := a.Budget().Reserve(int64(bytes)); err != nil {
		panic(err)
	}
	a.Budget().Release(int64(bytes))
}

// Account returns a new account that is closed when the arena is rewound to before this call. It is
// for builders and hash tables that serve one batch.
func (a *Arena) Account() *memory.Account {
	if a.Budget() == nil {
		return nil
	}
	if a.at.accounts == len(a.lent) {
		a.lent = append(a.lent, &memory.Account{Budget: a.Budget()})
	}
	a.at.accounts++
	return a.lent[a.at.accounts-1]
}

// New returns an empty builder that lasts as long as the arena's other allocations. See NewIn.
func (a *Arena) New(t *types.Type) Builder { return NewIn(a.Account(), t) }

// Clone copies v, which has type t, into such a builder.
func (a *Arena) Clone(t *types.Type, v Vector) Builder {
	clone := a.New(t)
	clone.Append(v)
	return clone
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
	if a == nil {
		return
	}
	for i := mark.accounts; i < a.at.accounts; i++ {
		a.lent[i].Close()
	}
	a.at = mark
}

// Close takes back everything and leaves the memory to other arenas.
func (a *Arena) Close() {
	if a != nil {
		a.Rewind(Mark{})
		a.account.Close()
		a.chunks = nil
	}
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
		return memory.Make[T](a.Account(), n)[:n:n]
	}
	return make([]T, n)
}

// Zeros returns n zero values.
func Zeros[T view.Element](a *Arena, n int) []T {
	values := Alloc[T](a, n)
	clear(values)
	return values
}

func (a *Arena) bytes(n int) []byte {
	if a.at.chunk == len(a.chunks) || a.at.offset+n > len(a.chunks[a.at.chunk]) {
		a.nextChunk(n)
	}
	start := a.at.offset
	a.at.offset += (n + cacheLine - 1) &^ (cacheLine - 1)
	return a.chunks[a.at.chunk][start : start+n]
}

// nextChunk moves to an unused chunk of at least n bytes.
func (a *Arena) nextChunk(n int) {
	next := a.at.chunk + min(a.at.offset, 1)
	found := slices.IndexFunc(a.chunks[next:], func(chunk []byte) bool { return len(chunk) >= n })
	if found < 0 {
		a.dropLargeChunks(next)
		size := max(n, usualChunk>>max(chunkDoublings-len(a.chunks), 0))
		chunk := memory.Alloc[byte](&a.account, size)
		found, a.chunks = len(a.chunks)-next, append(a.chunks, chunk[:cap(chunk)])
	}
	// Those that were too small stay ahead, for later.
	a.chunks[next], a.chunks[next+found] = a.chunks[next+found], a.chunks[next]
	a.at.chunk, a.at.offset = next, 0
}

// dropLargeChunks keeps batches of rising size from leaving a chunk each.
func (a *Arena) dropLargeChunks(from int) {
	kept := a.chunks[:from]
	for _, chunk := range a.chunks[from:] {
		if len(chunk) > usualChunk {
			memory.Free(&a.account, chunk)
		} else {
			kept = append(kept, chunk)
		}
	}
	a.chunks = kept
}
