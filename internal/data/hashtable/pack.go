package hashtable

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// PackKeys packs rows for use in a table. The result may share the columns' memory.
func (l *Layout) PackKeys(a *vector.Arena, columns []vector.Vector, rows int) Packed {
	if !l.Variable() {
		return l.Pack(a, columns, rows)
	}
	packed, hashes := l.packBytes(a, columns, rows), vector.Alloc[uint64](a, rows)
	simd.HashStrings(hashes, packed.Offsets, packed.Data)
	return Packed{rows, hashes, packed.Offsets[:rows], packed.Offsets[1:], packed.Data}
}

// Pack is PackKeys without the hashes, for rows that are only to be unpacked again.
func (l *Layout) Pack(a *vector.Arena, columns []vector.Vector, rows int) Packed {
	if !l.Variable() {
		return Packed{Rows: rows, Words: l.packWords(a, columns, rows)}
	}
	packed := l.packBytes(a, columns, rows)
	return Packed{rows, nil, packed.Offsets[:rows], packed.Offsets[1:], packed.Data}
}

// packWords packs the numbers and the NULL flags.
func (l *Layout) packWords(a *vector.Arena, columns []vector.Vector, rows int) []uint64 {
	if len(l.fields) == 1 && l.fixedBytes%8 == 0 {
		return view.Values[uint64](vector.Unwrap(a, columns[0]).(vector.Raw).Data())
	}
	stride := l.fixedWords()
	words := vector.Zeros[uint64](a, rows*stride)
	if rows == 0 {
		return words
	}
	for i, f := range l.fields {
		values, nulls := vector.SplitNulls(a, columns[i])
		if nulls != nil {
			deposit(words, stride, f.nullAt, nulls)
		}
		if f.number == nil {
			continue
		}
		data, width := vector.Unwrap(a, values).(vector.Raw).Data(), f.number.Width()
		switch width {
		case 1:
			deposit(words, stride, f.offset, data)
		case 2:
			deposit(words, stride, f.offset, view.Values[uint16](data))
		case 4:
			deposit(words, stride, f.offset, view.Values[uint32](data))
		case 8:
			deposit(words, stride, f.offset, view.Values[uint64](data))
		default:
			CopyWords(words[f.offset/8:], stride, view.Values[uint64](data), width/8, width/8, rows)
		}
		for at := f.offset; nulls != nil && at < f.offset+width; at += 8 {
			bits := uint64(math.MaxUint64) >> (64 - 8*min(width, 8)) << (at % 8 * 8)
			for row, null := range nulls {
				words[row*stride+at/8] &^= bits & -uint64(null)
			}
		}
	}
	return words
}

// deposit puts a value at the given byte of each row, where there were zeros.
func deposit[T vector.Unsigned](words []uint64, stride, offset int, values []T) {
	at, shift := offset/8, uint(offset%8*8)
	for _, value := range values {
		words[at] |= uint64(value) << (shift & 63)
		at += stride
	}
}

// CopyWords copies the first width words of some rows between two tables of words.
func CopyWords(dst []uint64, dstStride int, src []uint64, srcStride, width, rows int) {
	for k := range width {
		for to, from, end := k, k, rows*srcStride; from < end; to, from = to+dstStride, from+srcStride {
			dst[to] = src[from]
		}
	}
}

func (l *Layout) packBytes(a *vector.Arena, columns []vector.Vector, rows int) *vector.Strings {
	switch {
	case l.nested:
		return packNested(a, columns, rows)
	case len(l.fields) == 1 && l.fixedBytes == 0:
		return vector.Unwrap(a, columns[0]).(*vector.Strings)
	}
	// Each row's size, then where its next byte goes, which in the end is where it ends.
	offsets := vector.Fill(a, l.fixedBytes+4*(len(l.strings)-1), rows+1)
	cursors, texts := offsets[1:], make([]Packed, len(l.strings))
	for k, column := range l.strings {
		texts[k] = spansOf(a, columns[column])
		starts, ends := texts[k].Starts[:rows], texts[k].Ends[:rows]
		for i := range cursors {
			cursors[i] += ends[i] - starts[i]
		}
	}
	total := 0
	for i, size := range cursors {
		cursors[i], total = total+l.fixedBytes, total+size
	}
	offsets[0] = 0
	data := vector.Alloc[byte](a, total+simd.Slack)
	if l.fixedBytes > 0 {
		// Whole words overrun into the strings and the next row, which are written later.
		words, stride := l.packWords(a, columns, rows), l.fixedWords()
		for i, cursor := range cursors {
			for k := range stride {
				binary.LittleEndian.PutUint64(data[cursor-l.fixedBytes+8*k:], words[i*stride+k])
			}
		}
	}
	for k := range texts {
		appendTexts(data, cursors, &texts[k], k < len(texts)-1)
	}
	return &vector.Strings{Offsets: offsets, Data: data[:total]}
}

func appendTexts(data []byte, cursors []int, texts *Packed, withLength bool) {
	for i, at := range cursors {
		text := texts.At(i)
		if withLength {
			if uint64(len(text)) > math.MaxUint32 {
				panic(errs.Limit("a key holds a string of more than 4 GiB"))
			}
			binary.LittleEndian.PutUint32(data[at:], uint32(len(text)))
			at += 4
		}
		if len(text) > 0 {
			at += copy(data[at:], text)
		}
		cursors[i] = at
	}
}

// spansOf locates the strings of a column without copying them. A NULL is empty.
func spansOf(a *vector.Arena, column vector.Vector) Packed {
	var spans Packed
	switch v := column.(type) {
	case *vector.Const:
		spans = spansOf(a, v.Value).Take(a, vector.Zeros[uint32](a, v.Rows))
	case *vector.Dict:
		if _, nullable := v.Values.(*vector.Nullable); nullable && v.Values.Len() > len(v.Codes) {
			values, nulls := vector.SplitNulls(a, v)
			return emptied(a, spansOf(a, values), nulls)
		}
		spans = spansOf(a, v.Values).Take(a, v.Codes)
	case *vector.Nullable:
		spans = emptied(a, spansOf(a, v.Values), v.Nulls)
	case *vector.Strings:
		spans = Packed{v.Len(), nil, v.Offsets[:v.Len()], v.Offsets[1:], v.Data}
	}
	return spans
}

// emptied returns spans in which those of the NULLs are empty.
func emptied(a *vector.Arena, spans Packed, nulls []uint8) Packed {
	if simd.Count(nulls) == 0 {
		return spans
	}
	ends := vector.Alloc[int](a, spans.Rows)
	for i, null := range nulls {
		ends[i] = spans.Ends[i] - (spans.Ends[i]-spans.Starts[i])*int(null)
	}
	spans.Ends = ends
	return spans
}

func packNested(a *vector.Arena, columns []vector.Vector, rows int) *vector.Strings {
	const usualSize = 32
	packed := vector.NewStrings(a, rows, rows*usualSize)
	for i := range rows {
		for _, column := range columns {
			packed.Data = vector.AppendKey(packed.Data, column, i)
		}
		packed.EndRow()
	}
	return packed
}
