package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// maxBlockBytes ends a block of long rows early.
const maxBlockBytes = 4 << 20

// A Column is one that the data has, or may have.
type Column struct {
	Name string
	Type *types.Type
	// Unused has its fields passed over. A Block has no values for it.
	Unused bool
}

// A Block is some rows. It lasts until the next is read.
type Block struct {
	vector.Batch
	// Given says for each column which rows have a value in the data. The others have the type's
	// default: their field is missing, empty, or a NULL that the type lacks.
	Given [][]bool
}

// A target is where a field goes. CSV has a field for each element of a tuple.
type target struct {
	Column
	column  int
	values  vector.Builder
	zero    vector.Vector
	parser  parser
	lastRow int64 // that had a field for it
}

// A reader gives records the types of some columns.
type reader struct {
	*scanner
	columns []Column
	targets []*target
	tuples  []*vector.Tuple // whose elements are targets
	order   []*target       // of a record's fields; nil for one that no column has
	byKey   map[string]*target
	row     int64 // counted from 1

	block      Block
	blockBytes int
}

// Read gives emit all the rows of some data, a block at a time.
func Read(source io.Reader, format Format, columns []Column, s *settings.Settings, emit func(Block) error) error {
	scanner, err := newScanner(source, format, s)
	if err != nil {
		return err
	}
	r := &reader{scanner: scanner, columns: columns, byKey: map[string]*target{}, block: Block{Given: make([][]bool, len(columns))}}
	for i, column := range columns {
		values := vector.New(column.Type)
		r.block.Columns = append(r.block.Columns, values)
		r.addTargets(i, column, values)
	}
	r.order = slices.Clone(r.targets)
	for err = r.readHeader(); err == nil; err = r.nextRow() {
		if err := r.add(); err != nil {
			return r.placed(err)
		}
		if r.block.Rows == vector.BatchRows || r.blockBytes >= maxBlockBytes {
			if err := r.flush(emit); err != nil {
				return err
			}
		}
	}
	if !errors.Is(err, io.EOF) || r.block.Rows == 0 {
		return unlessEOF(err)
	}
	return r.flush(emit)
}

func (r *reader) addTargets(index int, column Column, values vector.Builder) {
	t := column.Type
	if r.syntax != csv || t.Kind != types.KindTuple {
		r.targets = append(r.targets, &target{Column: column, column: index, values: values, zero: vector.Default(t), parser: newParser(r.scanner)})
		return
	}
	tuple := values.(*vector.Tuple)
	r.tuples = append(r.tuples, tuple)
	for i, elem := range t.Elems {
		name := strconv.Itoa(i + 1)
		if t.Names != nil {
			name = t.Names[i]
		}
		r.addTargets(index, Column{column.Name + "." + name, elem, column.Unused}, tuple.Fields[i].(vector.Builder))
	}
}

// nextRow passes over empty lines, unless they are rows of one empty field.
func (r *reader) nextRow() error {
	for {
		if err := r.next(); err != nil || len(r.order) == 1 || !r.isBlank() {
			return err
		}
	}
}

func (r *reader) flush(emit func(Block) error) error {
	for _, tuple := range r.tuples {
		tuple.Rows = r.block.Rows
	}
	err := emit(r.block)
	for i, values := range r.block.Columns {
		values.(vector.Builder).Reset()
		r.block.Given[i] = r.block.Given[i][:0]
	}
	r.block.Rows, r.blockBytes = 0, 0
	return err
}

// add appends the record to the block.
func (r *reader) add() error {
	if err := r.orderFields(); err != nil {
		return err
	}
	r.row++
	for i := range r.block.Given {
		r.block.Given[i] = append(r.block.Given[i], false)
	}
	for i, t := range r.order {
		if t == nil || t.Unused {
			continue
		}
		if t.lastRow == r.row {
			return fmt.Errorf("column %s is given twice", t.Name)
		}
		t.lastRow = r.row
		if err := r.addField(t, r.fields[i]); err != nil {
			return err
		}
	}
	for _, t := range r.targets {
		if t.lastRow != r.row && !t.Unused {
			t.values.AppendRow(t.zero, 0)
		}
	}
	r.block.Rows++
	r.blockBytes += len(r.record)
	return nil
}

// orderFields sees to it that there is a field for each entry of the order.
func (r *reader) orderFields() (err error) {
	if r.syntax == jsonObjects {
		return r.orderByKeys()
	}
	if count := len(r.fields); count == len(r.order) || count == len(r.order)+1 && r.isEmpty(r.fields[count-1]) {
		return nil
	}
	return fmt.Errorf("the row has %d fields, and %d are expected%s", len(r.fields), len(r.order), r.delimiterHint(r.record))
}

// maxKeptKeys bounds the memory for data whose objects all have keys of their own.
const maxKeptKeys = 10_000

func (r *reader) orderByKeys() error {
	r.order = r.order[:0]
	for _, f := range r.fields {
		t, known := r.byKey[string(f.key)]
		if !known {
			name, err := unquoted(f.key)
			if err != nil {
				return err
			}
			found, err := r.find(string(name))
			if err != nil {
				return err
			}
			if t = found[0]; len(r.byKey) < maxKeptKeys {
				r.byKey[string(f.key)] = t
			}
		}
		r.order = append(r.order, t)
	}
	return nil
}

func (r *reader) addField(t *target, f field) error {
	given := &r.block.Given[t.column][r.block.Rows]
	if empty := r.isEmpty(f); empty || r.isNull(f) {
		t.values.AppendRow(t.zero, 0)
		*given = *given || !empty && t.Type.HoldsNull()
		return nil
	}
	*given = true
	switch err := t.parser.field(t.values, t.Type, f); {
	case errors.Is(err, text.ErrRange):
		return fmt.Errorf("column %s: %.60q does not fit %s", t.Name, f.text, t.Type.Bare())
	case errors.Is(err, text.ErrSyntax):
		return fmt.Errorf("column %s: %.60q is no %s", t.Name, f.text, t.Type.Bare())
	case err != nil:
		return fmt.Errorf("column %s: %w", t.Name, err)
	}
	return nil
}

// targetsOf returns those of a column.
func (r *reader) targetsOf(column int) []*target {
	return slices.DeleteFunc(slices.Clone(r.targets), func(t *target) bool { return t.column != column })
}
