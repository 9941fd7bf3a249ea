// Package pack lays sorted rows out as the files of one part, which package part describes.
//
// A [Table] computes the keys and indexes of rows, and a [Writer] takes any number of them in
// bounded memory. Marks and the primary index are not compressed, and of a column's codecs only
// LZ4, ZSTD or NONE is used. Readers take all of that from the files, not from the table's definition.
// Files that ClickHouse can do without are left out, since making files is most of what a small part costs.
package pack

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/partition"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// A Column is the values of a stored column, or of an expression of a key.
type Column struct {
	Name   string
	Type   *types.Type
	Values vector.Vector
}

// contents are the rows of one block, at least one, in the table's order.
type contents struct {
	Layout
	Columns          []Column
	PrimaryKey       []Column
	PartitionKey     []Column
	PartitionColumns []Column // those that PartitionKey uses
	Indexes          []Index
}

// An Output appends data, which may be empty and is borrowed, to the part's file of that name.
type Output func(name string, data []byte) error

// Files is a part in memory.
type Files map[string][]byte

// Append is an Output.
func (f Files) Append(name string, data []byte) error {
	f[name] = append(f[name], data...)
	return nil
}

// partitionID returns the id that the part's name begins with.
func (p *contents) partitionID() string {
	key, columns := make([]*types.Type, len(p.PartitionKey)), make([]vector.Vector, len(p.PartitionKey))
	for i, column := range p.PartitionKey {
		key[i], columns[i] = column.Type, column.Values
	}
	return partition.ID(key, columns, 0)
}

func (p *contents) size() (rows, bytes int) {
	for _, column := range p.Columns {
		bytes += vector.Size(column.Values)
	}
	return p.Columns[0].Values.Len(), bytes
}

// A partWriter takes the blocks of a part, each of which ends a granule.
type partWriter struct {
	Layout
	out     Output
	compact bool
	rows    int
	listing []byte // columns.txt

	columns   columnsWriter
	indexes   []*indexWriter
	primary   file
	lastKey   []byte
	partition []byte
	extremes  []Column // the least and the greatest value of PartitionColumns in each block
}

// newPartWriter takes its shape from the first block. A part of several is Wide.
func newPartWriter(first *contents, isOnly bool, out Output) *partWriter {
	w := &partWriter{Layout: first.Layout, out: out, listing: columnList(first.Columns), primary: file{name: "primary.idx"}}
	if w.compact = isOnly && w.isCompact(first.size()); w.compact {
		w.columns = newCompactColumns(w.Layout, first.Columns)
	} else {
		w.columns = newWideColumns(w.Layout, first.Columns)
	}
	for _, index := range first.Indexes {
		w.indexes = append(w.indexes, newIndexWriter(index, w.Layout, w.compact))
	}
	w.partition = appendRow(nil, first.PartitionKey, 0)
	for _, column := range first.PartitionColumns {
		w.extremes = append(w.extremes, Column{column.Name, column.Type, vector.New(column.Type)})
	}
	return w
}

func (w *partWriter) write(block *contents) error {
	rows, bytes := block.size()
	bounds := w.granules(rows, bytes, w.compact)
	if err := w.columns.write(block.Columns, bounds); err != nil {
		return err
	}
	for i, index := range block.Indexes {
		w.indexes[i].write(index.key, bounds)
	}
	for _, row := range bounds[:len(bounds)-1] {
		w.primary.pending = appendRow(w.primary.pending, block.PrimaryKey, row)
	}
	w.rows, w.lastKey = w.rows+rows, appendRow(nil, block.PrimaryKey, rows-1)
	for i, column := range block.PartitionColumns {
		least, greatest := extremes(column.Type, column.Values)
		w.extremes[i].Values.(vector.Builder).Append(least)
		w.extremes[i].Values.(vector.Builder).Append(greatest)
	}
	for _, f := range w.growing() {
		if len(f.pending) < leastFrame {
			continue
		}
		if err := f.drain(w.out); err != nil {
			return err
		}
	}
	return nil
}

func (w *partWriter) streams() []*markedStream {
	list := w.columns.streams()
	for _, index := range w.indexes {
		list = append(list, index.out)
	}
	return list
}

// growing returns the files to which each block adds.
func (w *partWriter) growing() (files []*file) {
	for _, s := range w.streams() {
		files = append(files, &s.frames, &s.marks)
	}
	if len(w.lastKey) > 0 {
		files = append(files, &w.primary)
	}
	return files
}

func (w *partWriter) close() error {
	w.columns.finish()
	for _, index := range w.indexes {
		index.endEntry()
	}
	for _, s := range w.streams() {
		s.flush()
	}
	if w.adaptive() { // the final mark stands for the last row
		w.primary.pending = append(w.primary.pending, w.lastKey...)
	}
	files, met := slices.Concat(w.growing(), w.summaries()), map[string]bool{}
	for _, f := range files {
		if met[f.name] {
			return fmt.Errorf("two columns would lie in the file %s", f.name)
		}
		met[f.name] = true
		if err := f.drain(w.out); err != nil {
			return err
		}
	}
	if err := w.out("columns.txt", w.listing); err != nil {
		return err
	}
	return w.out("checksums.txt", checksums(files))
}

// summaries returns the files that describe the whole part.
func (w *partWriter) summaries() []*file {
	files := []*file{{name: "count.txt", pending: []byte(strconv.Itoa(w.rows))}}
	if len(w.partition) > 0 {
		files = append(files, &file{name: "partition.dat", pending: w.partition})
	}
	for _, column := range w.extremes {
		name := "minmax_" + part.StreamFile(part.Escape(column.Name)) + ".idx"
		files = append(files, &file{name: name, pending: appendExtremes(nil, column.Type, column.Values)})
	}
	return files
}

func columnList(columns []Column) []byte {
	text := fmt.Appendf(nil, "columns format version: 1\n%d columns:\n", len(columns))
	for _, column := range columns {
		text = fmt.Appendf(text, "%s %s\n", lex.BackQuote(column.Name), column.Type)
	}
	return text
}

func appendRow(dst []byte, columns []Column, row int) []byte {
	for _, column := range columns {
		dst = serialization.AppendValue(dst, column.Type, column.Values, row)
	}
	return dst
}
