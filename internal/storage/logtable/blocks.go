package logtable

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/serialization"
)

// readBlocks reads a file of blocks in the Native format.
func (s *Snapshot) readBlocks(ctx context.Context, name string, request Request, emit func(vector.Batch) error) error {
	a := request.Arena
	w, err := s.openWindow(ctx, name, a.Budget())
	if err != nil {
		return err
	}
	defer w.close()
	for mark := a.Mark(); ; a.Rewind(mark) {
		data, err := w.Range(a)
		if err != nil || len(data) == 0 {
			return err
		}
		block, size, err := serialization.DecodeNative(a, data, request.StateLength)
		if err != nil {
			if err = w.Blame(err); errors.Is(err, errs.ErrCorrupt) && w.widen() {
				continue
			}
			return err
		}
		batch, err := request.pick(block)
		if err != nil {
			return w.Blame(err)
		}
		if w.Advance(size); batch.Rows == 0 {
			continue
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
}

// pick returns the wanted columns of a block.
func (r Request) pick(block []serialization.NativeColumn) (batch vector.Batch, err error) {
	for _, wanted := range r.Columns {
		at := slices.IndexFunc(block, func(column serialization.NativeColumn) bool { return column.Name == wanted.Name })
		if at < 0 {
			return batch, errs.Corrupt("a block has no column %q", wanted.Name)
		}
		values := block[at].Values
		if stored := block[at].Type; !stored.Equal(wanted.Type) { // the format leaves out a DateTime's zone
			convert, err := cast.New(stored, wanted.Type, cast.Plain, calendar.UTC)
			if err == nil {
				values, err = convert(r.Arena, values)
			}
			if err != nil {
				return batch, fmt.Errorf("column %q: %w", wanted.Name, err)
			}
		}
		batch.Columns, batch.Rows = append(batch.Columns, values), values.Len()
	}
	return batch, nil
}
