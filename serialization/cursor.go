package serialization

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A failure is the panic with which decoding gives up. Every entry point turns it into an
// error, which spares each read of a few bytes a check of its own.
type failure struct{ err error }

// catch is deferred by the entry points.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.err
	default:
		panic(cause)
	}
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// A cursor reads bytes from front to back, and fails where they run out.
type cursor struct {
	data []byte
	at   int

	stream  Stream // that errors name, or nil
	growing bool   // data is the stream's Head, of which there may be more
}

func (c *cursor) rest() []byte { return c.data[c.at:] }
func (c *cursor) left() int    { return len(c.data) - c.at }

func (c *cursor) fail(err error) {
	err = fmt.Errorf("after %d decoded bytes: %w", c.at, err)
	if c.stream != nil {
		err = c.stream.Blame(err)
	}
	panic(failure{err})
}

func (c *cursor) corrupt(format string, args ...any) { c.fail(errs.Corrupt(format, args...)) }

func (c *cursor) unsupported(format string, args ...any) { c.fail(errs.Unsupported(format, args...)) }

// has reports whether n more bytes can be read.
func (c *cursor) has(n uint64) bool {
	if n > uint64(c.left()) && c.growing && n <= maxRows {
		var err error
		c.data, err = c.stream.(WideStream).Head(c.at + int(n))
		check(err)
	}
	return n <= uint64(c.left())
}

// take returns the next n values of a width. Their spare capacity may be read but not written.
func (c *cursor) take(n, width int) []byte {
	if overflow, size := bits.Mul64(uint64(n), uint64(width)); overflow != 0 || !c.has(size) {
		c.corrupt("%d values of %d bytes do not fit in the %d bytes that are left", n, width, c.left())
	}
	start := c.at
	c.at += n * width
	return c.data[start:c.at]
}

func (c *cursor) u8() uint8   { return c.take(1, 1)[0] }
func (c *cursor) u64() uint64 { return binary.LittleEndian.Uint64(c.take(1, 8)) }

func (c *cursor) flag() bool {
	value := c.u8()
	if value > 1 {
		c.corrupt("a flag is %d", value)
	}
	return value == 1
}

func (c *cursor) varint() uint64 {
	c.has(binary.MaxVarintLen64)
	value, n := binary.Uvarint(c.rest())
	if n <= 0 {
		c.corrupt("a number is cut short or too long")
	}
	c.at += n
	return value
}

// upTo returns a number that was just read, which must not exceed a limit.
func (c *cursor) upTo(value uint64, limit int, what string) int {
	if value > uint64(limit) {
		c.corrupt("%s is %d, but can be at most %d", what, value, limit)
	}
	return int(value)
}

// count reads the varint number of items that follow, each of at least one byte.
func (c *cursor) count() int {
	n := c.varint()
	if !c.has(n) {
		c.corrupt("%d items do not fit in the %d bytes that are left", n, c.left())
	}
	return int(n)
}

func (c *cursor) str() []byte { return c.take(c.count(), 1) }

func (c *cursor) strs() []string {
	var list []string
	for range c.count() {
		list = append(list, string(c.str()))
	}
	return list
}

// finish fails unless all was read.
func (c *cursor) finish() {
	if c.left() > 0 {
		c.corrupt("%d bytes are left over", c.left())
	}
}
