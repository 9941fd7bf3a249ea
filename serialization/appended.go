package serialization

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// An AppendedStream is what a Source opens for the Appended layout.
type AppendedStream interface {
	Stream
	// Advance passes the first n bytes of the present range.
	Advance(n int)
}

// DecodeNext decodes the next rows in the Appended layout. If it fails, as it does where a range
// is too short, no stream advances.
func (d *Decoder) DecodeNext(a *vector.Arena, rows int) (v vector.Vector, err error) {
	defer catch(&err)
	for _, s := range d.streams {
		s.nextSkip = s.skip
	}
	v = d.decode(a, rows)
	for _, s := range d.loaded {
		s.opened.(AppendedStream).Advance(s.cursor.at)
		s.skip = s.nextSkip
	}
	return v, nil
}

// RowsAhead returns some number of rows, up to most, that a column in the Appended layout is sure
// to have left. It is 0 only at the column's end.
func (d *Decoder) RowsAhead(a *vector.Arena, most int) (rows int, err error) {
	defer catch(&err)
	d.begin(a)
	return min(rowsAhead(a, d.root, most), most), nil
}

// rowsAhead looks at the first stream of a type, which has an entry for each row.
func rowsAhead(a *vector.Arena, n node, most int) int {
	entries := func(s *stream, width int) int { // of which the first may be cut short
		left := s.data().left()
		return max(left/width, min(left, 1))
	}
	switch n := n.(type) {
	case *fixed:
		return entries(n.data, n.width)
	case *fixedStrings:
		return entries(n.data, n.length)
	case *nullable:
		return entries(n.nulls, 1)
	case *array:
		return entries(n.sizes, 8)
	case *emptyTuple:
		return entries(n.filler, 1)
	case *qbit:
		return entries(n.planes[0], (n.typ.Length+7)/8)
	case *tuple:
		return rowsAhead(a, n.fields[0], most)
	case *inlineStrings:
		return valuesAhead(n.data.data(), most, stringLength)
	case *states:
		c := n.data.data()
		return valuesAhead(c, most, measurer(c, n.data.decoder.StateLength, n.typ))
	case *lowCardinality:
		return n.rowsAhead(a)
	}
	panic(failure{errs.Unsupported("this type in a table of the Log family")})
}

// valuesAhead counts the whole values in a range. A first one that is cut short counts too.
func valuesAhead(c *cursor, most int, measure func(data []byte) (int, error)) (count int) {
	for data := c.rest(); len(data) > 0 && count < most; count++ {
		size, err := measure(data)
		if err != nil || size > len(data) {
			return max(count, 1)
		}
		data = data[size:]
	}
	return count
}

func stringLength(data []byte) (int, error) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)) {
		return 0, errs.ErrCorrupt
	}
	return n + int(length), nil
}

func (n *lowCardinality) rowsAhead(a *vector.Arena) int {
	c := n.data.data()
	if c.left() == 0 {
		return 0
	}
	if c.u64()&hasOwnKeys != 0 {
		n.takeKeys(a, c)
	}
	return max(c.upTo(c.u64(), maxRows, "the number of rows in a chunk")-n.data.skip, 1)
}

// takeCodes returns the next codes, up to most, of the LowCardinality chunk that begins at start.
// If some remain, the stream stays at that chunk.
func (s *stream) takeCodes(start, most, width int) []byte {
	c := &s.cursor
	total := c.upTo(c.u64(), maxRows, "the number of rows in a chunk")
	codes := c.take(total, width)[s.nextSkip*width:]
	if total-s.nextSkip <= most {
		s.nextSkip = 0
		return codes
	}
	c.at, s.nextSkip = start, s.nextSkip+most
	return codes[:most*width]
}
