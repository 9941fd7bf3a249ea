// Package hashtable numbers the distinct keys among rows: 0, 1, 2 and so on, in order of
// first appearance. NULL equals NULL, and floats are equal if their bits are.
//
// Keys are packed (see Layout) and kept densely, and an open-addressed array of numbers
// leads to them, so a table holds no pointer for the collector to follow. Keys with few
// possible values, such as dictionary codes and small integers, are looked up in a plain
// array in front of that.
package hashtable

import (
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// NotFound is the number that Find gives a key that is not in the table.
const NotFound = math.MaxUint32

const (
	// run is how many keys are probed together: what one pass over them has fetched must
	// still be in the cache for the next.
	run = 256
	// In the cache a collision costs more than the room does. So a table is at most an eighth
	// full up to emptySlots, a quarter up to sparseSlots, and half beyond.
	emptySlots  = 1 << 15
	sparseSlots = 1 << 17
	mostKeys    = 1 << 30
)

// A Table is a set of numbered keys.
// The arenas that its methods take are for scratch memory and may be nil.
type Table struct {
	layout  *Layout
	account *memory.Account
	stride  int
	count   int
	// slots holds a key's number plus one, or 0. So do the indexes into words and ends, whose
	// first entry is unused: an empty slot can then be followed without a branch.
	slots []uint32
	words []uint64
	ends  []int  // where each key of a variable layout ends in data
	data  []byte // followed by simd.Slack spare bytes
	memo  memo
}

// New returns an empty table for keys made of the given types. It counts against no limit.
func New(keys []*types.Type) *Table { return NewLayout(keys).NewTable() }

// NewTable returns an empty table for keys of this layout. It counts against no limit.
func (l *Layout) NewTable() *Table { return l.NewTableIn(nil) }

// NewTableIn returns an empty table that grows within an account's budget, and lasts until that
// is closed. Rather than exceed it, the table panics with ErrLimit and is then of no more use.
func (l *Layout) NewTableIn(account *memory.Account) *Table {
	t := &Table{layout: l, account: account, stride: l.Stride(), slots: make([]uint32, 1), words: make([]uint64, l.Stride())}
	if l.Variable() {
		t.ends = []int{0}
	}
	return t
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Bytes returns the memory that the table holds.
func (t *Table) Bytes() int {
	return 4*(cap(t.slots)+cap(t.memo.numbers)) + 8*(cap(t.words)+cap(t.ends)) + cap(t.data)
}

// Reset empties the table and keeps its memory. It takes time in proportion to Len.
func (t *Table) Reset() {
	t.slots = t.slots[:min(len(t.slots), slotsFor(t.count+min(t.count, run)))]
	clear(t.slots)
	t.count, t.words, t.data = 0, t.words[:t.stride], t.data[:0]
	t.ends = t.ends[:min(len(t.ends), 1)]
	t.memo.forget()
}

// Insert sets out[i] to the number of row i's key, for the given count of rows, and adds the
// keys that are new. The vectors have the table's types, in any encoding.
func (t *Table) Insert(a *vector.Arena, keys []vector.Vector, rows int, out []uint32) {
	defer a.Rewind(a.Mark())
	if !t.insertCoded(a, keys, out[:rows]) && !t.byRuns(a, keys, out[:rows], (*Table).InsertPacked) {
		t.InsertPacked(t.layout.PackKeys(a, keys, rows), out)
	}
}

// Find is Insert that gives NotFound for new keys and changes nothing, so many goroutines
// may call it at once.
func (t *Table) Find(a *vector.Arena, keys []vector.Vector, rows int, out []uint32) {
	defer a.Rewind(a.Mark())
	if len(keys) == 1 {
		if dict, ok := keys[0].(*vector.Dict); ok && dict.Values.Len() < rows {
			entries := vector.Alloc[uint32](a, dict.Values.Len())
			t.Find(a, []vector.Vector{dict.Values}, len(entries), entries)
			for i, code := range dict.Codes {
				out[i] = entries[code]
			}
			return
		}
	}
	if !t.byRuns(a, keys, out[:rows], (*Table).FindPacked) {
		t.FindPacked(t.layout.PackKeys(a, keys, rows), out)
	}
}

// Keys returns all keys, a vector for each type, with key n in row n. They are copies.
func (t *Table) Keys(a *vector.Arena) []vector.Vector { return t.layout.Unpack(a, t.Packed(), nil) }

// KeysAt returns copies of the keys with the given numbers.
func (t *Table) KeysAt(a *vector.Arena, numbers []uint32) []vector.Vector {
	return t.layout.Unpack(a, t.Packed().Take(a, numbers), nil)
}

// Packed returns all keys in order. They are valid until the table next changes.
func (t *Table) Packed() Packed {
	p := Packed{Rows: t.count, Words: t.words[t.stride:], Data: t.data}
	if t.ends != nil {
		p.Starts, p.Ends = t.ends[:t.count], t.ends[1:]
	}
	return p
}

// InsertPacked is Insert for keys from the PackKeys of the table's layout.
func (t *Table) InsertPacked(keys Packed, out []uint32) {
	var buffer [run]uint8
	for from := 0; from < keys.Rows; from += run {
		to := min(from+run, keys.Rows)
		t.Grow(to - from)
		words, out := keys.Words[from*t.stride:to*t.stride], out[from:to]
		switch {
		case t.ends != nil:
			some := Packed{to - from, words, keys.Starts[from:to], keys.Ends[from:to], keys.Data}
			t.insertBytes(&some, out, t.guessBytes(&some, out, &buffer))
		case t.stride == 1:
			t.insertWord(words, out, t.guess(words, out, &buffer))
		case t.stride == 2:
			t.insertPair(words, out, t.guess(words, out, &buffer))
		default:
			t.insertWords(words, out, t.guess(words, out, &buffer))
		}
	}
}

// FindPacked is Find for keys from the PackKeys of the table's layout.
func (t *Table) FindPacked(keys Packed, out []uint32) {
	var buffer [run]uint8
	for from := 0; from < keys.Rows; from += run {
		to := min(from+run, keys.Rows)
		words, out := keys.Words[from*t.stride:to*t.stride], out[from:to]
		if t.ends != nil {
			some := Packed{to - from, words, keys.Starts[from:to], keys.Ends[from:to], keys.Data}
			t.findBytes(&some, out, occupied(t.guessBytes(&some, out, &buffer), out))
		} else {
			t.findWords(words, out, occupied(t.guess(words, out, &buffer), out))
		}
	}
}

func slotsFor(keys int) int {
	slots := 1 << bits.Len(uint(max(4*keys, 1)-1))
	switch {
	case slots < emptySlots:
		return slots * 2
	case slots > sparseSlots:
		return slots / 2
	}
	return slots
}

// Warm brings the table into the cache. That pays before about as many rows as it has keys.
func (t *Table) Warm() {
	simd.PrefetchAll(t.data)
	simd.PrefetchAll(t.ends)
	simd.PrefetchAll(t.words)
	simd.PrefetchAll(t.slots)
}

// Grow makes room for more keys. The probing loops rely on it, and never check.
func (t *Table) Grow(more int) {
	if t.count+more > mostKeys {
		panic(errs.Limit("a hash table has more than %d keys", mostKeys))
	}
	t.words = memory.Grow(t.account, t.words, more*t.stride)
	if t.ends != nil {
		t.ends = memory.Grow(t.account, t.ends, more)
	}
	size := slotsFor(t.count + more)
	if size <= len(t.slots) {
		return
	}
	if size <= cap(t.slots) {
		t.slots = t.slots[:size]
		clear(t.slots)
	} else {
		memory.Free(t.account, t.slots) // first, since the new ones are filled from the keys
		t.slots = nil
		t.slots = memory.Make[uint32](t.account, size)
	}
	t.enter(t.slots, 0, t.count)
}

// GrowUnless is for tables that may be huge. It does the slow part of the Grow that an Insert
// implies in steps, and gives up, with the table as it was, once stopped returns an error.
func (t *Table) GrowUnless(stopped func() error, more int) error {
	const step = 1 << 16
	size := slotsFor(min(t.count+more, mostKeys))
	if size <= len(t.slots) || t.count < step {
		return nil
	}
	slots := memory.Make[uint32](t.account, size)
	for from := 0; from < t.count; from += step {
		if err := stopped(); err != nil {
			memory.Free(t.account, slots)
			return err
		}
		t.enter(slots, from, min(from+step, t.count))
	}
	memory.Free(t.account, t.slots)
	t.slots = slots
	return nil
}
