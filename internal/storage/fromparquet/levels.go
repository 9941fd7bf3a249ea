package fromparquet

import (
	"cmp"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// levels are Parquet's account of the NULLs and lists above a leaf. There is an entry for each
// value, and for each NULL or empty list.
type levels struct {
	definition []int16 // how many optional nodes and lists are present
	repetition []int16 // the depth of the list that an entry continues, or 0 if it starts a row
}

// A rowGroup is one that is being read.
type rowGroup struct {
	reader *file.RowGroupReader
	chunks map[int]*chunk // by the number of the leaf
}

// A chunk is one leaf of a row group, with what has been read of it ahead of the rows that were asked for.
type chunk struct {
	reader file.ColumnChunkReader
	levels
	values vector.Builder
	rows   int // that start among the levels
}

// assemble returns a node's values in the next rows, and the levels of a leaf beneath it.
func (n *node) assemble(group *rowGroup, rows int) (vector.Vector, levels, error) {
	switch {
	case n.element != nil:
		elements, l, err := n.element.assemble(group, rows)
		return &vector.Array{Offsets: n.offsets(l), Elems: elements}, l, err
	case n.fields == nil:
		values, l, err := n.take(group, rows)
		if err == nil && n.typ.IsNullable() {
			values = n.withNulls(values, l)
		}
		return values, l, err
	}
	tuple, last := &vector.Tuple{}, levels{}
	for i, field := range n.fields {
		values, l, err := field.assemble(group, rows)
		if err != nil {
			return nil, levels{}, err
		}
		if i > 0 && values.Len() != tuple.Rows {
			return nil, levels{}, errLevels
		}
		tuple.Fields, tuple.Rows, last = append(tuple.Fields, values), values.Len(), l
	}
	return tuple, last, nil
}

// starts reports whether an entry begins a value of a node at this position, be it NULL or empty.
func (p position) starts(l levels, i int) bool {
	return l.definition[i] >= p.inList && l.repetition[i] <= p.depth
}

func (n *node) offsets(l levels) (offsets []int) {
	elements := 0
	for i := range l.definition {
		if n.starts(l, i) {
			offsets = append(offsets, elements)
		}
		if n.element.starts(l, i) {
			elements++
		}
	}
	return append(offsets, elements)
}

func (n *node) withNulls(values vector.Vector, l levels) vector.Vector {
	spread := vector.New(n.typ).(*vector.Nullable)
	present, next := &vector.Nullable{Nulls: make([]uint8, values.Len()), Values: values}, 0
	for _, level := range l.definition {
		if level == n.defined {
			spread.AppendRow(present, next)
			next++
		} else if level >= n.inList {
			spread.AppendZeros(1)
		}
	}
	return spread
}

// take returns the values and levels of a leaf's next rows.
func (n *node) take(group *rowGroup, rows int) (vector.Vector, levels, error) {
	c := group.chunks[n.chunk]
	if c == nil {
		reader, err := group.reader.Column(n.chunk)
		if err != nil {
			return nil, levels{}, err
		}
		c = &chunk{reader: reader, values: vector.New(n.primitive.typ)}
		group.chunks[n.chunk] = c
	}
	// The last row of a list has ended only when the next has started.
	for (c.rows < rows || c.rows == rows && n.depth > 0) && c.reader.HasNext() {
		if err := c.readMore(n, rows); err != nil {
			return nil, levels{}, err
		}
	}
	if err := c.reader.Err(); err != nil || c.rows < rows {
		return nil, levels{}, cmp.Or(err, errLevels)
	}
	return c.split(n, rows)
}

func (c *chunk) readMore(n *node, rows int) error {
	most := rows - c.rows
	if n.depth > 0 {
		most = vector.BatchRows
	}
	more := levels{make([]int16, most), make([]int16, most)}
	entries, values, err := n.primitive.read(c.reader, more)
	if err != nil || entries == 0 {
		return cmp.Or(err, errLevels)
	}
	c.values.Append(values)
	c.definition, c.repetition = append(c.definition, more.definition[:entries]...), append(c.repetition, more.repetition[:entries]...)
	for _, level := range more.repetition[:entries] {
		if level == 0 {
			c.rows++
		}
	}
	return nil
}

// split removes the first rows from what has been read.
func (c *chunk) split(n *node, rows int) (vector.Vector, levels, error) {
	end, values := 0, 0
	for started := 0; end < len(c.repetition); end++ {
		if c.repetition[end] == 0 {
			if started++; started > rows {
				break
			}
		}
		if c.definition[end] == n.defined {
			values++
		}
	}
	if values > c.values.Len() || c.repetition[0] != 0 {
		return nil, levels{}, errLevels
	}
	read, taken := c.values, levels{c.definition[:end], c.repetition[:end]}
	c.values = vector.Clone(n.primitive.typ, read.Slice(nil, values, read.Len()))
	c.levels, c.rows = levels{c.definition[end:], c.repetition[end:]}, c.rows-rows
	return read.Slice(nil, 0, values), taken, nil
}
