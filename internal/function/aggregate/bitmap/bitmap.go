// Package bitmap reads, combines and writes the states of groupBitmap, which are sets of integers.
//
// A state starts with a byte. After 0 come a varint count, of at most 32, and the values in their own width,
// in the order of their arrival. After 1 come a varint size and a Roaring bitmap in its portable form,
// in which narrow signed values are extended to 32 bits. For 64-bit values that is instead a UInt64 count
// and then, for each distinct upper half, a UInt32 and the bitmap of the lower halves.
package bitmap

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const (
	mostListed = 32
	// mostValues bounds what is unpacked, since a few bytes of runs can stand for billions of values.
	mostValues = 1 << 27
)

// A Set holds the bits of distinct values, padded with zeros. They are sorted if there are more than 32.
type Set []uint64

// Of returns the set of some values, whose memory it takes over.
func Of(values []uint64) Set {
	set := Set(values[:0])
	for _, value := range values {
		if slices.Contains(set, value) {
			continue
		}
		if len(set) == mostListed {
			slices.Sort(values) // what was overwritten is still among them
			return slices.Compact(values)
		}
		set = append(set, value)
	}
	return set
}

// Has reports whether a value is in the set.
func (s Set) Has(value uint64) bool {
	if len(s) <= mostListed {
		return slices.Contains(s, value)
	}
	_, found := slices.BinarySearch(s, value)
	return found
}

// Where returns the values that keep accepts.
func (s Set) Where(keep func(value uint64) bool) (kept Set) {
	for _, value := range s {
		if keep(value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// And returns the values that are in both sets. Those of a short list keep its order.
func And(x, y Set) Set {
	if len(x) > mostListed {
		x, y = y, x
	}
	return x.Where(y.Has)
}

// Or returns the values that are in either set.
func Or(x, y Set) Set { return Of(slices.Concat(x, y)) }

// AndNot returns the values that are only in the first set.
func AndNot(x, y Set) Set { return x.Where(func(value uint64) bool { return !y.Has(value) }) }

// Xor returns, sorted, the values that are in just one set.
func Xor(x, y Set) Set {
	set := append(AndNot(x, y), AndNot(y, x)...)
	slices.Sort(set)
	return set
}

// StateOf returns the type of the sets of an integer type.
func StateOf(value *types.Type) *types.Type {
	return types.AggregateFunction(types.Aggregate{Name: "groupBitmap"}, value)
}

// ValueOf is the inverse of StateOf. It returns nil for any other type.
func ValueOf(state *types.Type) *types.Type {
	if state.Kind != types.KindAggregateFunction || state.Aggregate.Name != "groupBitmap" || len(state.Elems) != 1 || !Holds(state.Elems[0]) {
		return nil
	}
	return state.Elems[0]
}

// Holds reports whether there are sets of a type.
func Holds(value *types.Type) bool { return value.IsInteger() && value.IsNative() }

// Skip passes over a state.
func Skip(r *wire.Reader, value *types.Type) { payload(r, value) }

func payload(r *wire.Reader, value *types.Type) (data []byte, listed bool) {
	kind := wire.Read[uint8](r)
	if r.Require(kind <= 1, "a bitmap is of an unknown kind"); kind == 1 {
		return r.Items(1), false
	}
	return r.Items(value.Width()), true
}

// Read reads a state. Damage is left in the reader.
func Read(r *wire.Reader, value *types.Type) (set Set) {
	data, listed := payload(r, value)
	switch width := value.Width(); {
	case r.Err() != nil:
		return nil
	case listed:
		for chunk := range slices.Chunk(data, width) {
			var word [8]byte
			copy(word[:], chunk)
			set = append(set, binary.LittleEndian.Uint64(word[:]))
		}
	case width < 8:
		set, _ = readRoaring(r, nil, data, 0)
		for i := range set {
			set[i] &= 1<<(8*width) - 1
		}
	case r.Require(len(data) >= 8, "a bitmap is cut short"):
		halves := binary.LittleEndian.Uint64(data)
		for data = data[8:]; halves > 0 && r.Err() == nil && r.Require(len(data) >= 4, "a bitmap is cut short"); halves-- {
			set, data = readRoaring(r, set, data[4:], uint64(binary.LittleEndian.Uint32(data))<<32)
		}
	}
	return Of(set)
}

func readRoaring(r *wire.Reader, set Set, data []byte, upper uint64) (_ Set, rest []byte) {
	lowers, source := roaring.New(), bytes.NewReader(data)
	_, err := lowers.ReadFrom(source)
	if !r.Require(err == nil, "a bitmap cannot be read") ||
		!r.Require(uint64(len(set))+lowers.GetCardinality() <= mostValues, "a bitmap has too many values") {
		return nil, nil
	}
	for values := lowers.Iterator(); values.HasNext(); {
		if !r.Require(len(set) < mostValues, "a bitmap has too many values") {
			return nil, nil
		}
		set = append(set, upper|uint64(values.Next()))
	}
	return set, data[len(data)-source.Len():]
}

// Append appends the set's state.
func (s Set) Append(dst []byte, value *types.Type) []byte {
	width := value.Width()
	if len(s) <= mostListed {
		dst = append(dst, 0, byte(len(s)))
		for _, word := range s {
			dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+width]
		}
		return dst
	}
	var data []byte
	if width < 8 {
		data = s.appendRoaring(nil, value)
	} else {
		halves := uint64(0)
		for data = make([]byte, 8); len(s) > 0; halves++ {
			n := 1
			for n < len(s) && s[n]>>32 == s[0]>>32 {
				n++
			}
			data, s = s[:n].appendRoaring(wire.Append(data, uint32(s[0]>>32)), value), s[n:]
		}
		binary.LittleEndian.PutUint64(data, halves)
	}
	return append(wire.AppendCount(append(dst, 1), len(data)), data...)
}

func (s Set) appendRoaring(dst []byte, value *types.Type) []byte {
	lowers, spare := roaring.New(), 0
	if value.IsSigned() {
		spare = max(0, 32-8*value.Width())
	}
	for _, word := range s {
		lowers.Add(uint32(int32(word) << spare >> spare))
	}
	lowers.RunOptimize()
	buffer := bytes.NewBuffer(dst)
	_, _ = lowers.WriteTo(buffer) // a Buffer takes everything
	return buffer.Bytes()
}
