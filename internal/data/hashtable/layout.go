package hashtable

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Layout packs rows of given types, so that equal rows, and only they, pack alike.
// It is immutable. A packed row takes one of three forms:
//
//   - Numbers alone are some 64-bit words. The widest come first and a byte for each NULL
//     flag last, so none straddles a word. A NULL's value is zero.
//   - With strings it is bytes: those of the numbers and flags, then each string, which
//     unless it is the last has a 32-bit length before it. A lone string is thus itself.
//   - With any other type it is bytes too: vector.AppendKey of each column.
type Layout struct {
	fields     []field
	strings    []int // the fields that are strings
	fixedBytes int
	nested     bool
}

type field struct {
	typ    *types.Type
	number vector.Raw // an empty vector of the field's numbers; nil for other types
	offset int
	nullAt int // the offset of the NULL flag, or -1
}

// NewLayout returns the layout of rows with the given types.
func NewLayout(list []*types.Type) *Layout {
	l := &Layout{fields: make([]field, len(list))}
	for i, t := range list {
		l.fields[i] = field{typ: t, nullAt: -1}
		switch bare := t.Bare(); {
		case bare.Storage() != nil:
			l.fields[i].number = vector.New(bare).(vector.Raw)
		case bare.IsString():
			l.strings = append(l.strings, i)
		default:
			l.nested = true
		}
	}
	for width := 32; width > 0; width /= 2 {
		for i, f := range l.fields {
			if f.number != nil && f.number.Width() == width {
				l.fields[i].offset = l.fixedBytes
				l.fixedBytes += width
			}
		}
	}
	for i, t := range list {
		if t.IsNullable() {
			l.fields[i].nullAt = l.fixedBytes
			l.fixedBytes++
		}
	}
	return l
}

// Variable reports whether rows pack into bytes and not into words.
func (l *Layout) Variable() bool { return l.nested || len(l.strings) > 0 }

// Stride returns how many of Packed.Words belong to each key.
func (l *Layout) Stride() int {
	if l.Variable() {
		return 1
	}
	return l.fixedWords()
}

func (l *Layout) fixedWords() int { return max(1, (l.fixedBytes+7)/8) }

// Packed is some rows in the form that a Layout gives them.
type Packed struct {
	Rows int
	// Words holds the rows in turn or, for keys of a variable layout, their hashes.
	Words []uint64
	// Row i of a variable layout is Data[Starts[i]:Ends[i]].
	Starts, Ends []int
	Data         []byte
}

// At returns the bytes of row i of a variable layout.
func (p *Packed) At(i int) []byte { return p.Data[p.Starts[i]:p.Ends[i]] }

// Slice returns the rows from one up to another.
func (p Packed) Slice(from, to int) Packed {
	stride := len(p.Words) / max(p.Rows, 1)
	p.Rows, p.Words = to-from, p.Words[from*stride:to*stride]
	if p.Starts != nil {
		p.Starts, p.Ends = p.Starts[from:to], p.Ends[from:to]
	}
	return p
}

// Take returns the given rows. It shares Data.
func (p Packed) Take(a *vector.Arena, rows []uint32) Packed {
	taken := Packed{Rows: len(rows), Data: p.Data}
	if p.Starts != nil {
		taken.Starts, taken.Ends = vector.Gather(a, p.Starts, rows), vector.Gather(a, p.Ends, rows)
	}
	switch stride := len(p.Words) / max(p.Rows, 1); stride {
	case 0:
	case 1:
		taken.Words = vector.Gather(a, p.Words, rows)
	default:
		words := vector.Alloc[uint64](a, stride*len(rows))
		for k := range stride {
			for i, row := range rows {
				words[i*stride+k] = p.Words[int(row)*stride+k]
			}
		}
		taken.Words = words
	}
	return taken
}

// PartitionBits is the width of a partition's number.
const PartitionBits = 8

// Partitions returns for each key some bits of its hash that no table makes use of.
func (l *Layout) Partitions(a *vector.Arena, keys Packed) []uint8 {
	partitions := vector.Alloc[uint8](a, keys.Rows)
	switch stride := l.Stride(); stride {
	case 1:
		for i, word := range keys.Words[:len(partitions)] {
			partitions[i] = uint8(mix(word) >> (64 - PartitionBits))
		}
	case 2:
		for i := range partitions {
			key := keys.Words[2*i : 2*i+2]
			partitions[i] = uint8(mix(mix(key[0])^key[1]) >> (64 - PartitionBits))
		}
	default:
		for i := range partitions {
			partitions[i] = uint8(mixAll(keys.Words[i*stride:][:stride]) >> (64 - PartitionBits))
		}
	}
	return partitions
}

// The fractions of the golden ratio and of e.
const (
	mixLeft  = 0x9e3779b97f4a7c15
	mixRight = 0xb7e151628aed2a6b
)

// mix hashes a word by folding a wide product. The word is in both factors, because with a
// constant one, keys that are evenly spaced can fall into clusters.
func mix(word uint64) uint64 {
	hi, lo := bits.Mul64(word^mixLeft, word^mixRight)
	return hi ^ lo
}

func mixAll(words []uint64) (hash uint64) {
	for _, word := range words {
		hash = mix(hash ^ word)
	}
	return hash
}
