package vector

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Strings holds byte strings back to back. Row i is Data[Offsets[i]:Offsets[i+1]].
// Offsets starts with 0 and ends with len(Data).
type Strings struct {
	Offsets []int
	Data    []byte
	// Room, unless nil, lies with Data in a block of the heap that is never reused. Whoever keeps
	// the strings may take it for their Go headers, and then needs no copy. See TakeRoom.
	Room []byte

	zeroLength int // of the rows that AppendZeros adds: N for FixedString(N)
	account    *memory.Account
	watched    int // unless 0, the length of Data beyond which append may have moved it to the heap
}

// leastWatched is how large Data may grow on the heap, uncounted.
const leastWatched = 256 << 10

// RoomPerRow is what the header of a Go string takes, at most.
const RoomPerRow = 16

// TakeRoom returns the Room of the strings behind a vector if it is enough for the vector's rows.
// It does so only once, since different vectors may have the same strings behind them.
func TakeRoom(v Vector) (room []byte, strings *Strings, rows []uint32) {
	count := v.Len()
	if dict, ok := v.(*Dict); ok {
		v, rows = dict.Values, dict.Codes
	}
	strings, ok := v.(*Strings)
	if !ok || count == 0 || len(strings.Room) < count*RoomPerRow {
		return nil, nil, nil
	}
	room, strings.Room = strings.Room, nil
	return room, strings, rows
}

// NewStrings returns an empty vector with room in the arena for the given rows and
// bytes. It is filled with Add, or by appending to Data and calling EndRow. What does
// not fit moves elsewhere, still within the arena's budget and lifetime.
func NewStrings(a *Arena, rows, bytes int) *Strings {
	v := newStrings(a, rows, bytes)
	if v.account = a.Account(); v.account != nil {
		v.watched = max(bytes, leastWatched)
	}
	return v
}

// newStrings is NewStrings for rows and bytes that are sure to be enough.
func newStrings(a *Arena, rows, bytes int) *Strings {
	return &Strings{Offsets: append(Alloc[int](a, rows+1)[:0], 0), Data: Alloc[byte](a, bytes)[:0]}
}

// OfStrings returns the vector of the given strings.
func OfStrings(values ...string) *Strings {
	v := NewStrings(nil, len(values), 0)
	for _, value := range values {
		v.AddString(value)
	}
	return v
}

// StringAt returns row i of a vector of strings in any encoding.
func StringAt(v Vector, i int) []byte {
	v, i = Locate(v, i)
	return v.(*Strings).At(i)
}

// At returns row i.
func (v *Strings) At(i int) []byte { return v.Data[v.Offsets[i]:v.Offsets[i+1]] }

// Add appends a row.
func (v *Strings) Add(value []byte) {
	v.Extend(value)
	v.EndRow()
}

// Extend appends bytes to the row that EndRow will end. It may write to the capacity after them.
func (v *Strings) Extend(value []byte) {
	const half = 16
	room, from := v.Data[len(v.Data):cap(v.Data)], value[:cap(value)]
	if len(value) > 2*half || len(from) < 2*half || len(room) < 2*half {
		v.Data = append(memory.Grow(v.account, v.Data, len(value)), value...)
		return
	}
	// Copying too much is quicker than a call that branches on the length.
	low, high := [half]byte(from), [half]byte(from[half:])
	*(*[half]byte)(room), *(*[half]byte)(room[half:]) = low, high
	v.Data = v.Data[:len(v.Data)+len(value)]
}

// AddString appends a row.
func (v *Strings) AddString(value string) {
	v.Data = append(memory.Grow(v.account, v.Data, len(value)), value...)
	v.EndRow()
}

// EndRow makes a row of what was appended to Data since the last one.
func (v *Strings) EndRow() {
	if v.watched > 0 && len(v.Data) > v.watched {
		v.keepAhead()
	}
	rows := len(v.Offsets)
	if rows == cap(v.Offsets) {
		v.Offsets = memory.Grow(v.account, v.Offsets, 1)
	}
	v.Offsets = v.Offsets[:rows+1]
	v.Offsets[rows] = len(v.Data)
}

// keepAhead moves Data into the account, with room to spare, so that append seldom has to grow it:
// that would count against no limit and leave garbage.
func (v *Strings) keepAhead() {
	spare := len(v.Data) / 8
	if !memory.IsBlock(v.account, v.Data) {
		v.Data = slices.Clip(v.Data)
	}
	v.Data = memory.Grow(v.account, v.Data, spare)
	v.watched = cap(v.Data) - spare
}

func (v *Strings) Len() int   { return len(v.Offsets) - 1 }
func (v *Strings) Bytes() int { return cap(v.Data) + 8*cap(v.Offsets) }
func (v *Strings) Reset()     { v.Offsets, v.Data = v.Offsets[:1], v.Data[:0] }

func (v *Strings) Free() {
	memory.Free(v.account, v.Offsets)
	memory.Free(v.account, v.Data)
}

func (v *Strings) Slice(a *Arena, from, to int) Vector {
	return &Strings{Offsets: sliceOffsets(a, v.Offsets, from, to), Data: v.Data[v.Offsets[from]:v.Offsets[to]]}
}

func (v *Strings) Take(a *Arena, rows []uint32) Vector {
	taken := newStrings(a, len(rows), spanned(v.Offsets, rows)+simd.Slack)
	taken.gather(v, rows)
	return taken
}

// Cuts returns strings that are cut out of data. Bounds holds the start and the end of each.
func Cuts(a *Arena, data []byte, bounds []int) *Strings {
	evens := Alloc[uint32](a, len(bounds)/2)
	for i := range evens {
		evens[i] = uint32(2 * i)
	}
	return (&Strings{Offsets: bounds, Data: data}).Take(a, evens).(*Strings)
}

// AsNumbers returns the bytes of the strings as numbers if all have the same length of 1, 2, 4 or 8,
// as flags and codes do. Otherwise it returns nil.
func (v *Strings) AsNumbers() Raw {
	rows := v.Len()
	if rows == 0 {
		return nil
	}
	width := v.Offsets[1]
	if width > 8 || bits.OnesCount(uint(width)) != 1 || len(v.Data) != rows*width {
		return nil
	}
	uneven := 0
	for i, offset := range v.Offsets {
		uneven |= offset ^ i*width
	}
	switch {
	case uneven != 0:
		return nil
	case width == 1:
		return Of(v.Data...)
	case width == 2:
		return Of(view.Values[uint16](v.Data)...)
	case width == 4:
		return Of(view.Values[uint32](v.Data)...)
	}
	return Of(view.Values[uint64](v.Data)...)
}

// takeAdjacent copies no bytes if those of the rows follow each other, as when only empty
// strings are left out. Otherwise it returns nil.
func (v *Strings) takeAdjacent(a *Arena, rows []uint32) *Strings {
	if len(rows) == 0 {
		return nil
	}
	base := v.Offsets[rows[0]]
	end := base
	for _, row := range rows {
		if v.Offsets[row] != end {
			return nil
		}
		end = v.Offsets[row+1]
	}
	offsets := Alloc[int](a, len(rows)+1)
	offsets[0] = 0
	for i, row := range rows {
		offsets[i+1] = v.Offsets[row+1] - base
	}
	return &Strings{Offsets: offsets, Data: v.Data[base:end]}
}

func (v *Strings) Append(src Vector) {
	if appendEncoded(v, src) {
		return
	}
	from := src.(*Strings)
	v.Offsets = appendOffsets(v.account, v.Offsets, from.Offsets)
	v.Data = appendIn(v.account, v.Data, from.Data)
}

func (v *Strings) AppendRows(src Vector, rows []uint32) {
	src, rows = locateRows(src, rows)
	from := src.(*Strings)
	v.Offsets = memory.Grow(v.account, v.Offsets, len(rows))
	v.Data = memory.Grow(v.account, v.Data, spanned(from.Offsets, rows)+simd.Slack)
	v.gather(from, rows)
}

// gather appends rows of from. The room for them is there.
func (v *Strings) gather(from *Strings, rows []uint32) {
	start := len(v.Offsets)
	v.Offsets = v.Offsets[:start+len(rows)]
	v.Data = simd.GatherStrings(v.Offsets[start:], v.Data, from.Offsets, from.Data, rows)
}

func (v *Strings) AppendRow(src Vector, i int) { v.Add(StringAt(src, i)) }

func (v *Strings) AppendZeros(n int) {
	for range n {
		v.Data = memory.Resized(v.account, v.Data, len(v.Data)+v.zeroLength)
		v.EndRow()
	}
}

func (v *Strings) compare(i int, other Vector, j int, _ NullOrder) int {
	return bytes.Compare(v.At(i), other.(*Strings).At(j))
}

func (v *Strings) appendKey(key []byte, i int) []byte {
	value := v.At(i)
	return append(binary.AppendUvarint(key, uint64(len(value))), value...)
}
