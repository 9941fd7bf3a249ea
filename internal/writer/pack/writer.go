package pack

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

// A block is written once it has this many rows or bytes. JSON makes a column of each of up to
// a thousand paths, so its blocks are short.
const (
	blockRows     = 16 * vector.BatchRows
	jsonBlockRows = vector.BatchRows
	blockBytes    = 16 << 20
)

// ErrOtherKeys is the error for rows that were sorted or partitioned by other values than their keys now have.
var ErrOtherKeys = errors.New("its keys, as they are computed now, do not fit its order or its partition")

// A Writer writes one part.
type Writer struct {
	// Partition, unless empty, is the content of partition.dat. Otherwise the first row gives that,
	// and PartitionID too, which must then be empty or the same.
	Partition   []byte
	PartitionID string

	table *Table
	out   Output
	part  *partWriter // nil before the first block

	waiting     *vector.Tuple
	bytes, full int // of the waiting rows, and the number of them that make a block
	lastKey     []Column
}

// NewWriter starts a part.
func (t *Table) NewWriter(out Output) *Writer {
	w := &Writer{table: t, out: out, waiting: t.newRows(), full: blockRows}
	if t.hasJSON() {
		w.full = jsonBlockRows
	}
	return w
}

func (t *Table) newRows() *vector.Tuple {
	rows := new(vector.Tuple)
	for _, column := range t.stored {
		rows.Fields = append(rows.Fields, vector.New(column.Type()))
	}
	return rows
}

// Write takes the next rows of the stored columns. All are of one partition, and in the table's order.
func (w *Writer) Write(rows vector.Batch) error {
	if w.waiting.Rows >= w.full || w.bytes >= blockBytes {
		if err := w.writeWholeGranules(); err != nil {
			return err
		}
	}
	w.waiting.Append(&vector.Tuple{Fields: rows.Columns, Rows: rows.Rows})
	w.bytes += rows.Size()
	return nil
}

func (w *Writer) writeWholeGranules() error {
	all := w.waiting.Batch()
	whole := all.Rows - all.Rows%w.table.layout.granuleSize(all.Rows, w.bytes)
	if whole == 0 {
		return nil
	}
	if err := w.writeBlock(all.Slice(nil, 0, whole), false); err != nil {
		return err
	}
	rest := w.table.newRows()
	rest.Append(w.waiting.Slice(nil, whole, all.Rows))
	w.waiting.Reset()
	w.waiting.Append(rest)
	w.bytes = vector.Size(rest)
	return nil
}

func (w *Writer) writeBlock(rows vector.Batch, isLast bool) error {
	block, err := w.table.contentsOf(rows)
	if err == nil {
		err = w.checkOrder(block.PrimaryKey, rows.Rows)
	}
	if err != nil {
		return err
	}
	if w.part == nil {
		w.part = newPartWriter(block, isLast, w.out)
		switch id := block.partitionID(); {
		case len(w.Partition) > 0:
			w.part.partition = w.Partition
		case w.PartitionID == "":
			w.PartitionID = id
		case w.PartitionID != id:
			return ErrOtherKeys
		}
	}
	return w.part.write(block)
}

// checkOrder guards the index against a key that now has other values than when the rows were
// sorted, as it may in another time zone.
func (w *Writer) checkOrder(key []Column, rows int) error {
	definition := w.table.table.PrimaryKey
	if !slices.ContainsFunc(definition.Exprs, func(e parse.Expr) bool { _, bare := e.(*parse.Ident); return !bare }) {
		return nil
	}
	follows := func(row int, earlier []Column, earlierRow int) bool {
		for i := range earlier {
			if order := vector.Compare(key[i].Values, row, earlier[i].Values, earlierRow, vector.NullsHigh); order != 0 {
				return order < 0 == definition.Descending[i]
			}
		}
		return true
	}
	sorted := follows(0, w.lastKey, 0)
	for row := 1; sorted && row < rows; row++ {
		sorted = follows(row, key, row-1)
	}
	if !sorted {
		return ErrOtherKeys
	}
	w.lastKey = slices.Clone(key)
	for i, column := range key {
		w.lastKey[i].Values = vector.Clone(column.Type, column.Values.Slice(nil, rows-1, rows))
	}
	return nil
}

// Close ends the part, which must have rows.
func (w *Writer) Close() error {
	if err := w.writeBlock(w.waiting.Batch(), true); err != nil {
		return err
	}
	return w.part.close()
}
