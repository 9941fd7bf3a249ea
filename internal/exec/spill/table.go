package spill

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A Table collects rows on disk, and then maps them into memory as whole columns. It is for readers
// that need any row at any time, and leaves it to the system which of them stay resident.
// One goroutine uses it at a time.
type Table struct {
	file    File
	columns *types.Type // a tuple
	rows    int
	buffers []buffer // one for each slice of the columns' flat vectors
	next    int      // the buffer that a walk through the columns has reached
	unmap   func()
}

type buffer struct {
	pieces  []Extent
	spanned int    // for offsets, the last one
	whole   Extent // once the pieces have been joined
}

// alignment suits the values of any buffer.
const alignment = 64

// Mappable reports whether a Table can hold columns of the given types on this system.
func Mappable(columns []*types.Type) bool {
	return canMap && view.Shared && !slices.ContainsFunc(columns, func(t *types.Type) bool { return hasVariant(vector.New(t)) })
}

func hasVariant(v vector.Vector) bool {
	switch v := v.(type) {
	case *vector.Nullable:
		return hasVariant(v.Values)
	case *vector.Array:
		return hasVariant(v.Elems)
	case *vector.Tuple:
		return slices.ContainsFunc(v.Fields, hasVariant)
	case *vector.Variant:
		return true
	}
	return false
}

// NewTable returns an empty table of Mappable columns, which must be closed.
func NewTable(dir Dir, columns []*types.Type) *Table {
	return &Table{file: File{Dir: dir}, columns: types.Tuple(columns...)}
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Append adds rows.
func (t *Table) Append(a *vector.Arena, batch vector.Batch) error {
	defer a.Rewind(a.Mark())
	t.next, t.rows = 0, t.rows+batch.Rows
	return t.appendVector(a, &vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
}

func (t *Table) appendVector(a *vector.Arena, v vector.Vector) (err error) {
	switch v := vector.Unwrap(a, v).(type) {
	case vector.Raw:
		return t.write(t.nextBuffer(), v.Data())
	case *vector.Strings:
		if err = t.writeOffsets(a, v.Offsets); err == nil {
			err = t.write(t.nextBuffer(), v.Data)
		}
	case *vector.Nullable:
		if err = t.write(t.nextBuffer(), v.Nulls); err == nil {
			err = t.appendVector(a, v.Values)
		}
	case *vector.Array:
		if err = t.writeOffsets(a, v.Offsets); err == nil {
			err = t.appendVector(a, v.Elems)
		}
	case *vector.Tuple:
		for i := 0; i < len(v.Fields) && err == nil; i++ {
			err = t.appendVector(a, v.Fields[i])
		}
	}
	return err
}

func (t *Table) nextBuffer() *buffer {
	if t.next++; t.next > len(t.buffers) {
		t.buffers = append(t.buffers, buffer{})
	}
	return &t.buffers[t.next-1]
}

func (t *Table) write(b *buffer, data []byte) error {
	piece, err := t.file.Write(data)
	b.pieces = append(b.pieces, piece)
	return err
}

func (t *Table) writeOffsets(a *vector.Arena, offsets []int) error {
	b, continued := t.nextBuffer(), vector.Alloc[int](a, len(offsets))
	for i, offset := range offsets {
		continued[i] = b.spanned + offset
	}
	if b.spanned = continued[len(continued)-1]; len(b.pieces) > 0 {
		continued = continued[1:]
	}
	return t.write(b, view.Bytes(continued))
}

// Map returns all rows, as flat vectors that last until Close. It follows the last Append, of which there
// is at least one. It often calls stopped, and ends on an error.
func (t *Table) Map(stopped func() error) (vector.Batch, error) {
	for i := range t.buffers {
		if err := t.join(&t.buffers[i], stopped); err != nil {
			return vector.Batch{}, err
		}
	}
	if err := t.align(); err != nil {
		return vector.Batch{}, err
	}
	data, unmap, err := mapFile(t.file.file, t.file.size.Load())
	if err != nil {
		return vector.Batch{}, t.file.explain(err)
	}
	forget := errs.TrackMapping(data)
	t.next, t.unmap = 0, func() {
		forget()
		unmap()
	}
	return t.view(data, vector.New(t.columns), t.rows).(*vector.Tuple).Batch(), nil
}

func (t *Table) align() error {
	_, err := t.file.Write(make([]byte, alignment-t.file.size.Load()%alignment))
	return err
}

// join copies the pieces of a buffer to the end of the file.
func (t *Table) join(b *buffer, stopped func() error) error {
	err := t.align()
	b.whole.Offset = t.file.size.Load()
	var data []byte
	for i := 0; i < len(b.pieces) && err == nil; i++ {
		if data, err = t.file.Read(data, b.pieces[i]); err != nil {
			return err
		}
		if _, err := t.file.Write(data); err != nil {
			return err
		}
		b.whole.Size += len(data)
		err = stopped()
	}
	return err
}

// view returns a vector of the same form as an empty one, over the next buffers.
func (t *Table) view(data []byte, form vector.Vector, rows int) vector.Vector {
	next := func() []byte {
		whole := t.nextBuffer().whole
		return data[whole.Offset:][:whole.Size:whole.Size]
	}
	switch form := form.(type) {
	case *vector.Strings:
		return &vector.Strings{Offsets: view.Values[int](next()), Data: next()}
	case *vector.Nullable:
		return &vector.Nullable{Nulls: next(), Values: t.view(data, form.Values, rows)}
	case *vector.Array:
		offsets := view.Values[int](next())
		return &vector.Array{Offsets: offsets, Elems: t.view(data, form.Elems, offsets[rows])}
	case *vector.Tuple:
		tuple := &vector.Tuple{Rows: rows}
		for _, field := range form.Fields {
			tuple.Fields = append(tuple.Fields, t.view(data, field, rows))
		}
		return tuple
	}
	return form.(vector.Raw).FromData(next())
}

// Close removes a table, which may be nil.
func (t *Table) Close() {
	if t == nil {
		return
	}
	if t.unmap != nil {
		t.unmap()
	}
	t.file.Close()
}
