package hashtable

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Unpack returns packed rows as columns, which share no memory with them. If wanted is
// not nil, the columns that it does not mark may be left nil.
func (l *Layout) Unpack(a *vector.Arena, p Packed, wanted []bool) []vector.Vector {
	if l.nested {
		return l.unpackNested(a, p)
	}
	columns := make([]vector.Vector, len(l.fields))
	words, stride := p.Words, l.fixedWords()
	if l.Variable() {
		words = l.fixedPart(a, &p)
		l.unpackStrings(a, p, columns, wanted)
	}
	for i, f := range l.fields {
		if wanted != nil && !wanted[i] {
			continue
		}
		if f.number != nil {
			columns[i] = f.number.FromData(extractBytes(a, words, stride, f.offset, f.number.Width(), p.Rows))
		}
		if f.nullAt >= 0 {
			columns[i] = &vector.Nullable{Nulls: extract[uint8](a, words, stride, f.nullAt, p.Rows), Values: columns[i]}
		}
	}
	return columns
}

func extractBytes(a *vector.Arena, words []uint64, stride, offset, width, rows int) []byte {
	switch {
	case rows == 0:
		return nil
	case width == 1:
		return extract[uint8](a, words, stride, offset, rows)
	case width == 2:
		return view.Bytes(extract[uint16](a, words, stride, offset, rows))
	case width == 4:
		return view.Bytes(extract[uint32](a, words, stride, offset, rows))
	}
	values := vector.Alloc[uint64](a, rows*width/8)
	CopyWords(values, width/8, words[offset/8:], stride, width/8, rows)
	return view.Bytes(values)
}

// extract undoes deposit.
func extract[T vector.Unsigned](a *vector.Arena, words []uint64, stride, offset, rows int) []T {
	values := vector.Alloc[T](a, rows)
	at, shift := offset/8, uint(offset%8*8)
	for i := range values {
		values[i] = T(words[at] >> (shift & 63))
		at += stride
	}
	return values
}

// fixedPart returns the numbers and flags of variable rows as words.
func (l *Layout) fixedPart(a *vector.Arena, p *Packed) []uint64 {
	if l.fixedBytes == 0 {
		return nil
	}
	size := 8 * l.fixedWords()
	data := vector.Alloc[byte](a, p.Rows*size)
	for i, start := range p.Starts {
		copy(data[i*size:], p.Data[start:start+l.fixedBytes])
	}
	return view.Values[uint64](data)
}

func (l *Layout) unpackStrings(a *vector.Arena, p Packed, columns []vector.Vector, wanted []bool) {
	starts, ends := vector.Alloc[int](a, p.Rows), vector.Alloc[int](a, p.Rows)
	for i, start := range p.Starts {
		ends[i] = start + l.fixedBytes
	}
	for k, column := range l.strings {
		total := 0
		for i, at := range ends {
			if k == len(l.strings)-1 {
				starts[i], ends[i] = at, p.Ends[i]
			} else {
				starts[i], ends[i] = at+4, at+4+int(binary.LittleEndian.Uint32(p.Data[at:]))
			}
			total += ends[i] - starts[i]
		}
		if wanted == nil || wanted[column] {
			texts := vector.NewStrings(a, p.Rows, total+simd.Slack)
			for i, start := range starts {
				texts.Add(p.Data[start:ends[i]])
			}
			columns[column] = texts
		}
	}
}

func (l *Layout) unpackNested(a *vector.Arena, p Packed) []vector.Vector {
	columns := make([]vector.Vector, len(l.fields))
	for i, f := range l.fields {
		columns[i] = a.New(f.typ)
	}
	for i := range p.Rows {
		key := p.At(i)
		for _, column := range columns {
			key = vector.ReadKey(column.(vector.Builder), key)
		}
	}
	return columns
}
