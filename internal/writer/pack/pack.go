// Package pack lays sorted rows out as the files of one part, which package part describes.
//
// Data is compressed with LZ4, whatever codec a column names. Marks and the primary index are not
// compressed. Readers take all of that from the files, not from the table's definition. Files that
// ClickHouse can do without are left out, since making files is most of what a small part costs.
package pack

import (
	"fmt"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// A Column is the values of a stored column, or of an expression of a key.
type Column struct {
	Name   string
	Type   *types.Type
	Values vector.Vector
}

// Contents is what is to be written as a part. All its columns have the same rows, at least one, in the table's order.
type Contents struct {
	Layout
	Columns          []Column
	PrimaryKey       []Column
	PartitionKey     []Column
	PartitionColumns []Column // those that PartitionKey uses
	Indexes          []Index
}

// Files returns the content of each of the part's files, by name.
func (p *Contents) Files() map[string][]byte {
	rows, bytes := p.Columns[0].Values.Len(), 0
	for _, column := range p.Columns {
		bytes += column.Values.Bytes()
	}
	w := &writer{Contents: p, files: map[string]file{}, compact: p.isCompact(rows, bytes)}
	w.bounds = p.granules(rows, bytes, w.compact)
	if w.compact {
		w.compactColumns()
	} else {
		w.wideColumns()
	}
	w.primaryIndex()
	w.partition()
	for _, index := range p.Indexes {
		w.skipIndex(index)
	}
	w.add("count.txt", []byte(strconv.Itoa(rows)))

	files := map[string][]byte{"checksums.txt": checksums(w.files), "columns.txt": columnList(p.Columns)}
	for name, f := range w.files {
		files[name] = f.data
	}
	return files
}

type writer struct {
	*Contents
	compact bool
	bounds  []int           // the first row of each granule, and then the number of rows
	files   map[string]file // those that have checksums
}

func (w *writer) add(name string, data []byte) { w.files[name] = file{data: data} }

func (w *writer) granuleCount() int { return len(w.bounds) - 1 }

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

func (w *writer) primaryIndex() {
	if len(w.PrimaryKey) == 0 {
		return
	}
	var data []byte
	for _, row := range w.bounds[:w.granuleCount()] {
		data = appendRow(data, w.PrimaryKey, row)
	}
	if w.adaptive() { // the final mark stands for the last row
		data = appendRow(data, w.PrimaryKey, w.bounds[w.granuleCount()]-1)
	}
	w.add("primary.idx", data)
}

func (w *writer) partition() {
	if len(w.PartitionKey) == 0 {
		return
	}
	w.add("partition.dat", appendRow(nil, w.PartitionKey, 0))
	for _, column := range w.PartitionColumns {
		w.add("minmax_"+part.StreamFile(part.Escape(column.Name))+".idx", appendExtremes(nil, column.Type, column.Values))
	}
}
