package scan

import (
	"context"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A loader gives the values of a column for all rows of a segment. Those of dead rows are arbitrary.
// They are valid until the next call, or until the arena is rewound.
type loader func(seg segment) (vector.Vector, error)

// A field is a column of the table in one part. It remembers what it loaded last, so that the later
// stages, whose segments lie within that one, find it there.
type field struct {
	input
	columns *partColumns
	load    loader

	values         vector.Vector
	firstRow, rows int
}

func (f *field) read(seg segment) (vector.Vector, error) {
	switch start := seg.firstRow - f.firstRow; {
	case start == 0 && seg.rows == f.rows:
		return f.values, nil
	case start >= 0 && start+seg.rows <= f.rows:
		return f.values.Slice(f.columns.arena, start, start+seg.rows), nil
	}
	values, err := f.load(seg)
	if err != nil {
		return nil, err
	}
	f.values, f.firstRow, f.rows = values, seg.firstRow, seg.rows
	return values, nil
}

func readAll(fields []*field, seg segment) (columns []vector.Vector, err error) {
	columns = make([]vector.Vector, len(fields))
	for i, f := range fields {
		if columns[i], err = f.read(seg); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// rowBytes estimates the memory that one value takes.
func (f *field) rowBytes(ctx context.Context) int {
	const code, offset, guess = 4, 8, 32
	if f.typ.Kind == types.KindLowCardinality {
		return code
	}
	if width := f.typ.Bare().Width(); width > 0 {
		return width
	}
	// What fails here fails again, and is reported, when the column is read.
	p := f.columns.part
	stored, _ := p.Stored(ctx, f.Name)
	if stored == nil {
		return guess
	}
	var size part.Size
	if p.Compact {
		size, _, _ = p.StreamSize(ctx, "data") // all that is known is the size of a whole row
	} else {
		size, _ = stored.Size(ctx)
	}
	return offset + int(min(size.Decoded/int64(p.Rows), pieceBytes))
}
