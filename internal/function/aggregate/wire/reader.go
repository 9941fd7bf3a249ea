// Package wire reads and writes the pieces that ClickHouse's aggregate states are made of.
//
// Numbers are little-endian. A count is a varint. A string is a count and that many bytes.
// States lie back to back with no length, so only its function can tell where one ends.
package wire

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A Reader consumes a state. After a failure its methods return zeros, and Err the failure.
type Reader struct {
	data []byte
	err  error
}

// Reset starts over on other bytes.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data} }

// Rest returns the bytes that are not read yet.
func (r *Reader) Rest() []byte { return r.data }

// Err returns the first failure. It wraps io.ErrUnexpectedEOF if more bytes might have helped.
func (r *Reader) Err() error { return r.err }

// Fail records a failure, unless err is nil.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.data, r.err = nil, err
	}
}

// Require records damage unless ok, and reports whether all is well.
func (r *Reader) Require(ok bool, damage string) bool {
	if !ok {
		r.Fail(errs.Corrupt("aggregate state: %s", damage))
	}
	return r.err == nil
}

func (r *Reader) short() {
	if r.err == nil {
		r.Fail(errs.Corrupt("aggregate state: %w", io.ErrUnexpectedEOF))
	}
}

// Bytes returns the next n bytes, or nil if there are fewer.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.short()
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Flag reads a byte that says yes or no.
func (r *Reader) Flag() bool { return Read[uint8](r) != 0 }

// Varint reads a number of 7 bits a byte.
func (r *Reader) Varint() uint64 {
	value, size := binary.Uvarint(r.data)
	if size == 0 {
		r.short()
	}
	if !r.Require(size >= 0, "overlong number") {
		return 0
	}
	r.data = r.data[size:]
	return value
}

// Fit returns count if that many items of at least the given bytes can follow, and else fails.
func (r *Reader) Fit(count uint64, itemBytes int) int {
	if high, size := bits.Mul64(count, uint64(max(itemBytes, 1))); high != 0 || size > uint64(len(r.data)) {
		r.short()
		return 0
	}
	return int(count)
}

// Count reads the number of the items that follow, each of at least the given bytes.
func (r *Reader) Count(itemBytes int) int { return r.Fit(r.Varint(), itemBytes) }

// Items reads a count and that many items of one width.
func (r *Reader) Items(width int) []byte { return r.Bytes(width * r.Count(width)) }

// Read reads one number.
func Read[T view.Element](r *Reader) (value T) {
	if data := r.Bytes(view.Size[T]()); data != nil {
		value = view.Values[T](data)[0]
	}
	return value
}

// Append appends numbers.
func Append[T view.Element](dst []byte, values ...T) []byte {
	return append(dst, view.Bytes(values)...)
}

// AppendCount appends a count.
func AppendCount(dst []byte, count int) []byte { return binary.AppendUvarint(dst, uint64(count)) }

// AppendFlag appends a byte that says yes or no.
func AppendFlag(dst []byte, yes bool) []byte {
	if yes {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Signed reads a varint whose lowest bit is its sign.
func (r *Reader) Signed() int64 {
	value := r.Varint()
	return int64(value>>1) ^ -int64(value&1)
}

// Word reads a number of up to 8 bytes, and pads it with zeros. Of a wider one it keeps the low 8.
func (r *Reader) Word(width int) uint64 {
	var word [8]byte
	copy(word[:], r.Bytes(width))
	return binary.LittleEndian.Uint64(word[:])
}

// AppendWord appends what Word reads.
func AppendWord(dst []byte, word uint64, width int) []byte {
	var padded [32]byte
	binary.LittleEndian.PutUint64(padded[:], word)
	return append(dst, padded[:width]...)
}

// ReadAll returns a copy of the next n numbers.
func ReadAll[T view.Element](r *Reader, n int) []T {
	return slices.Clone(view.Values[T](r.Bytes(n * view.Size[T]())))
}

// AppendString appends a count and that many bytes.
func AppendString(dst, value []byte) []byte { return append(AppendCount(dst, len(value)), value...) }

// Numbers relates the floats that a summary computes with to the type that it stores.
type Numbers struct {
	Width  int
	Encode func(values []float64) []byte
	Decode func(data []byte) []float64
}
