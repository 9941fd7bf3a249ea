package toparquet

import (
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/mergetree/mergetree/internal/data/vector"
)

// levels are Parquet's account of NULLs and lists, on the way from a column down to a leaf.
// There is an entry for each value, and for each NULL or empty list above the values.
type levels struct {
	definition []int16 // how many optional nodes and lists are present; nil above the first of them
	repetition []int16 // the depth of the list that an entry continues, or 0; nil above the first list
	defined    int16   // the definition of the entries that have a value
	depth      int16   // the number of lists so far
}

// encode writes a column's vectors to the chunks of its leaves, and lets go of each.
func (n *node) encode(chunks []file.ColumnChunkWriter, vectors []vector.Vector) error {
	for i, v := range vectors {
		vectors[i] = nil
		if err := n.shred(chunks, vector.Flatten(nil, v), levels{}); err != nil {
			return err
		}
	}
	// Close would compress the last pages, but one after another. Those of a dictionary must wait for it.
	for _, leaf := range n.appendLeaves(nil) {
		if chunk := chunks[leaf.chunk]; isPlain(chunk) {
			if err := chunk.(interface{ FlushBufferedDataPages() error }).FlushBufferedDataPages(); err != nil {
				return err
			}
		}
	}
	return nil
}

func isPlain(chunk file.ColumnChunkWriter) bool {
	return chunk.CurrentEncoder().Encoding() == parquet.Encodings.Plain
}

// shred writes values, one for each entry that has one.
func (n *node) shred(chunks []file.ColumnChunkWriter, v vector.Vector, l levels) error {
	if n.optional {
		l, v = l.underNulls(v.(*vector.Nullable).Nulls), vector.Flatten(nil, vector.WithoutNulls(nil, v))
	}
	switch {
	case n.write != nil:
		return n.write(chunks[n.chunk], v, l)
	case n.element != nil:
		list := v.(*vector.Array)
		return n.element.shred(chunks, list.Elems, l.underLists(list.Offsets))
	}
	for i, field := range n.fields {
		if err := field.shred(chunks, v.(*vector.Tuple).Fields[i], l); err != nil {
			return err
		}
	}
	return nil
}

func (l levels) underNulls(nulls []uint8) levels {
	definition := make([]int16, max(len(l.definition), len(nulls)))
	copy(definition, l.definition)
	value := 0
	for i, level := range definition {
		if level == l.defined {
			definition[i] += int16(1 - nulls[value])
			value++
		}
	}
	return levels{definition, l.repetition, l.defined + 1, l.depth}
}

func (l levels) underLists(offsets []int) levels {
	lists := len(offsets) - 1
	if l.definition == nil {
		l.definition = make([]int16, lists)
	}
	if l.repetition == nil {
		l.repetition = make([]int16, len(l.definition))
	}
	most := len(l.definition) + offsets[lists]
	under := levels{make([]int16, 0, most), make([]int16, 0, most), l.defined + 1, l.depth + 1}
	for i, level := range l.definition {
		size := 0
		if level == l.defined {
			size, offsets = offsets[1]-offsets[0], offsets[1:]
		}
		if size > 0 {
			level = under.defined
		}
		under.definition, under.repetition = append(under.definition, level), append(under.repetition, l.repetition[i])
		for range size - 1 {
			under.definition, under.repetition = append(under.definition, level), append(under.repetition, under.depth)
		}
	}
	return under
}
