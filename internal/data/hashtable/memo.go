package hashtable

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	fewestCodedRows = 32
	// mostCodes bounds the memo. Only the entries in use take up cache, but all must be cleared.
	mostCodes = 1 << 18
	// codesPerRow bounds that clearing by the rows that the table has been given.
	codesPerRow = 8
	// backoffBatches is how long not to look at integers again after they proved too far apart.
	backoffBatches = 16
)

// A memo remembers the numbers of keys whose every column has a small code: a constant, a
// dictionary's entry, or an integer's place in a narrow window, perhaps counted in steps. The codes are the digits
// of an index into an array.
type memo struct {
	numbers []uint32 // a key's number plus one, or 0 if it is not known yet
	// meaning says what the codes stand for; the numbers hold for as long as it stays the same.
	meaning, next []byte
	digits        []digit
	clearBudget   int // entries that may be cleared
	batchesToSkip int
}

// A digit is a column's codes, which are below size: its values with the top bit flipped, less base.
type digit struct {
	base, size uint64
	width      int // of a value in data; 0 for a constant
	data       []byte
	spacing    spacing // by which data was made of the values
}

// subtrahend is what turns a value into its code, if the difference wraps around at the values' width.
func (d digit) subtrahend() uint64 { return d.base ^ topBit(d.width) }

// codesAsDigit returns the digit of codes that are below size.
func codesAsDigit(codes []uint32, size int) digit {
	return digit{base: topBit(4), size: uint64(size), width: 4, data: view.Bytes(codes)}
}

func (m *memo) forget() { m.meaning, m.clearBudget = m.meaning[:0], 0 }

// insertCoded is Insert through the memo. It reports false if the keys do not suit it.
func (t *Table) insertCoded(a *vector.Arena, keys []vector.Vector, out []uint32) bool {
	m := &t.memo
	if len(out) < fewestCodedRows || !m.prepare(a, t.account, keys, len(out)) {
		return false
	}
	code := m.code(a, len(out))
	if code.lookUp(m.numbers, out) {
		return true
	}
	// Resolve each unknown code through its first row.
	codes, firsts := vector.Zeros[uint32](a, len(out)), vector.Alloc[uint32](a, len(out))[:0]
	code.addTo(codes)
	for row, code := range codes {
		if m.numbers[code] == 0 {
			m.numbers[code], firsts = NotFound, append(firsts, uint32(row))
		}
	}
	unknown := vector.Batch{Columns: keys}.Take(a, firsts)
	t.InsertPacked(t.layout.PackKeys(a, unknown.Columns, unknown.Rows), out)
	for i, row := range firsts {
		m.numbers[codes[row]] = out[i] + 1
	}
	return lookUp(m.numbers, codes, 0, out)
}

// prepare finds the digits of a batch, and empties the memo if their meaning has changed.
func (m *memo) prepare(a *vector.Arena, account *memory.Account, keys []vector.Vector, rows int) bool {
	if m.clearBudget += rows * codesPerRow; m.batchesToSkip > 0 {
		m.batchesToSkip--
		return false
	}
	if m.digits == nil {
		m.digits = make([]digit, len(keys))
	}
	codes, stable := uint64(1), true
	m.next = append(m.next[:0], 0)
	for i, key := range keys {
		d, kind, id := &m.digits[i], byte(0), uint64(0)
		key, form := plainest(key)
		switch key := key.(type) {
		case *vector.Const:
			*d, kind = digit{size: 1}, 'c'
		case *vector.Dict:
			*d, kind, id = codesAsDigit(key.Codes, key.Values.Len()), 'd', key.ID
			stable = stable && id != 0
		case vector.Raw:
			if key.Width() > 8 || !d.fit(a, key, mostCodes/codes) {
				m.batchesToSkip = backoffBatches
				return false
			}
			kind, id = 'i', d.base
		default:
			return false
		}
		if codes *= d.size; codes > mostCodes {
			return false
		}
		m.next = binary.AppendUvarint(binary.AppendUvarint(append(m.next, kind, form), id), d.size)
		m.next = binary.AppendUvarint(binary.AppendUvarint(m.next, d.spacing.step), d.spacing.offset)
		if kind == 'c' {
			m.next = vector.AppendKey(m.next, key, 0)
		}
	}
	if stable && bytes.Equal(m.meaning, m.next) {
		return true
	}
	if int(codes) > m.clearBudget {
		return false
	}
	m.clearBudget -= int(codes)
	m.meaning, m.next = m.next, m.meaning
	m.numbers = memory.Resized(account, m.numbers[:0], int(codes))
	return true
}

// plainest returns a column as numbers where its values in this batch allow, and for strings the width of those.
func plainest(column vector.Vector) (_ vector.Vector, width byte) {
	if nullable, ok := column.(*vector.Nullable); ok && simd.Count(nullable.Nulls) == 0 {
		column = nullable.Values
	}
	if texts, ok := column.(*vector.Strings); ok {
		if numbers := texts.AsNumbers(); numbers != nil {
			return numbers, byte(numbers.Width())
		}
	}
	return column, 0
}

// fit makes the digit of a column's values or, if they are far apart but evenly so, of their steps.
func (d *digit) fit(a *vector.Arena, column vector.Raw, limit uint64) bool {
	if column.Width() == d.width && d.spacing.step != 0 && d.cover(d.spacing.steps(a, column), limit) {
		return true
	}
	if d.spacing = (spacing{}); d.cover(column, limit) {
		return true
	}
	d.spacing = spacingOf(column)
	return d.spacing.step != 0 && d.cover(d.spacing.steps(a, column), limit)
}

// cover fits the digit's window, of at most limit codes, around a column's bits. It keeps what
// the window held before if it can, so that windows soon stop changing.
func (d *digit) cover(column vector.Raw, limit uint64) bool {
	d.width, d.data = column.Width(), column.Data()
	least, greatest := d.bounds()
	if greatest-least >= limit {
		return false
	}
	if least >= d.base && greatest-d.base < d.size && d.size <= limit {
		return true
	}
	if lo, hi := min(least, d.base), max(greatest, d.base+d.size-1); d.size > 0 && hi-lo < limit {
		least, greatest = lo, hi
	}
	if zero := topBit(d.width); least >= zero && greatest-zero < min(limit, 2*(greatest-least)) {
		least = zero
	}
	d.base, d.size = least, min(1<<bits.Len64(greatest-least), limit)
	return true
}

// bounds returns the least and greatest value with the top bit flipped, so that small numbers of either sign lie close together.
func (d *digit) bounds() (least, greatest uint64) {
	switch d.width {
	case 1:
		return bounds[int8](d.data)
	case 2:
		return bounds[int16](d.data)
	case 4:
		return bounds[int32](d.data)
	}
	return bounds[int64](d.data)
}

func bounds[T vector.Signed](data []byte) (least, greatest uint64) {
	lo, hi := simd.MinMax(view.Values[T](data))
	top := topBit(view.Size[T]())
	return uint64(lo) + top, uint64(hi) + top
}

func topBit(width int) uint64 { return 1 << (8*width - 1) }

// code combines the digits into one.
func (m *memo) code(a *vector.Arena, rows int) digit {
	varying, last := 0, digit{}
	for _, d := range m.digits {
		if d.size > 1 {
			varying, last = varying+1, d
		}
	}
	if varying == 1 {
		return last
	}
	codes := vector.Zeros[uint32](a, rows)
	for _, d := range m.digits {
		if d.size > 1 {
			d.addTo(codes)
		}
	}
	return codesAsDigit(codes, len(m.numbers))
}

// addTo appends the digit to each code.
func (d digit) addTo(codes []uint32) {
	switch d.width {
	case 1:
		addDigit(codes, d.data, d)
	case 2:
		addDigit(codes, view.Values[uint16](d.data), d)
	case 4:
		addDigit(codes, view.Values[uint32](d.data), d)
	default:
		addDigit(codes, view.Values[uint64](d.data), d)
	}
}

func addDigit[T vector.Unsigned](codes []uint32, values []T, d digit) {
	base, size := T(d.subtrahend()), uint32(d.size)
	for i, value := range values[:len(codes)] {
		codes[i] = codes[i]*size + uint32(value-base)
	}
}

// lookUp sets out to the remembered numbers, and reports whether all were known.
func (d digit) lookUp(numbers, out []uint32) bool {
	switch d.width {
	case 1:
		return lookUp(numbers, d.data, d.subtrahend(), out)
	case 2:
		return lookUp(numbers, view.Values[uint16](d.data), d.subtrahend(), out)
	case 4:
		return lookUp(numbers, view.Values[uint32](d.data), d.subtrahend(), out)
	}
	return lookUp(numbers, view.Values[uint64](d.data), d.subtrahend(), out)
}

func lookUp[T vector.Unsigned](numbers []uint32, values []T, subtrahend uint64, out []uint32) bool {
	var all uint32
	base, whole := T(subtrahend), len(out)&^3
	for i := 0; i < whole; i += 4 {
		v, o := values[i:i+4:i+4], out[i:i+4:i+4]
		n0, n1, n2, n3 := numbers[v[0]-base]-1, numbers[v[1]-base]-1, numbers[v[2]-base]-1, numbers[v[3]-base]-1
		o[0], o[1], o[2], o[3] = n0, n1, n2, n3
		all |= n0 | n1 | n2 | n3
	}
	for i := whole; i < len(out); i++ {
		out[i] = numbers[values[i]-base] - 1
		all |= out[i]
	}
	return all < 2*mostKeys
}
