package index

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/serialization"
)

// errWrongTypes is for bytes that have passed a checksum, and so were most likely written for other
// types than we take them for. Pruning does without them.
var errWrongTypes = errs.Corrupt("the values do not fit the key's types")

// decodeRows reads rows that hold, for each type in turn, some values in single-value form.
func decodeRows(data []byte, list []*types.Type, rows, values int) (vector.Batch, error) {
	batch := vector.Batch{Columns: make([]vector.Vector, len(list)), Rows: rows * values}
	for i, t := range list {
		batch.Columns[i] = vector.New(t)
	}
	for range rows {
		for i, t := range list {
			for range values {
				size, err := serialization.DecodeValue(batch.Columns[i].(vector.Builder), t, data)
				if err != nil {
					return vector.Batch{}, errWrongTypes
				}
				data = data[size:]
			}
		}
	}
	if len(data) > 0 {
		return vector.Batch{}, errWrongTypes
	}
	return batch, nil
}

// A cursor reads the fields of an index. Past the end it yields zeros and remembers the failure.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) fail() { c.rest, c.failed = nil, true }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.fail()
		return nil
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) uint64() uint64 {
	if data := c.take(8); data != nil {
		return binary.LittleEndian.Uint64(data)
	}
	return 0
}

func (c *cursor) varint() uint64 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

// count reads how many things follow, each of at least a byte.
func (c *cursor) count() int {
	n := c.varint()
	if n > uint64(len(c.rest)) {
		c.fail()
		return 0
	}
	return int(n)
}

func (c *cursor) string() string { return string(c.take(c.varint())) }

// done reports whether everything was read, and no more.
func (c *cursor) done() bool { return !c.failed && len(c.rest) == 0 }
