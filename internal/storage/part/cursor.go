package part

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// A cursor reads binary metadata. Past the end it yields zeros and remembers the failure.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.failed = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) uint8() uint8 {
	if b := c.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (c *cursor) uint64() uint64 {
	if b := c.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (c *cursor) varint() uint64 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.rest, c.failed = nil, true
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

func (c *cursor) string() string { return string(c.take(c.varint())) }

func (c *cursor) hash() filehash.Hash { return filehash.Hash{Low: c.uint64(), High: c.uint64()} }

// finish checks that everything was read, and no more.
func (c *cursor) finish() error {
	if c.failed || len(c.rest) > 0 {
		return errs.Corrupt("the list is cut short or has bytes left over")
	}
	return nil
}
