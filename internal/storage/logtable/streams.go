package logtable

import (
	"context"
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// stepRows is how many rows are decoded at once. Each step decodes the keys of a LowCardinality
// chunk again, so it is several batches.
const stepRows = 1 << 16

// A columnReader decodes one column from the files of its streams.
type columnReader struct {
	ctx      context.Context
	snapshot *Snapshot
	arena    *vector.Arena
	decoder  *serialization.Decoder
	windows  []*window
}

func (r *columnReader) Escape(name string) string { return part.Escape(name) }

func (r *columnReader) Lacks(stream string) bool {
	_, found := r.snapshot.files[stream+dataSuffix]
	return !found
}

func (r *columnReader) Open(stream string) (serialization.Stream, error) {
	w, err := r.snapshot.openWindow(r.ctx, stream+dataSuffix, r.arena.Budget())
	if err != nil {
		return nil, err
	}
	r.windows = append(r.windows, w)
	return w, nil
}

func (r *columnReader) close() {
	for _, w := range r.windows {
		w.close()
	}
}

// retrying calls a method of the decoder until the windows are wide enough for it.
func retrying[T any](r *columnReader, decode func(*vector.Arena, int) (T, error), rows int) (T, error) {
	for mark := r.arena.Mark(); ; r.arena.Rewind(mark) {
		result, err := decode(r.arena, rows)
		if !errors.Is(err, errs.ErrCorrupt) || !slices.ContainsFunc(r.windows, (*window).widen) {
			return result, err
		}
	}
}

func (s *Snapshot) readStreams(ctx context.Context, request Request, emit func(vector.Batch) error) error {
	readers := make([]*columnReader, len(request.Columns))
	for i, column := range request.Columns {
		if column.Type.Contains(func(t *types.Type) bool { return t.Kind == types.KindVariant }) {
			return errs.Unsupported("column %q: Variant in a Log table", column.Name)
		}
		r := &columnReader{ctx: ctx, snapshot: s, arena: request.Arena}
		r.decoder = serialization.NewDecoder(serialization.Column{
			Name: column.Name, Type: column.Type, Layout: serialization.Appended, StateLength: request.StateLength,
		}, r)
		defer r.close()
		readers[i] = r
	}
	for mark := request.Arena.Mark(); ; request.Arena.Rewind(mark) {
		batch, err := nextBatch(readers)
		if err != nil || batch.Rows == 0 {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
}

// nextBatch gives no rows once all columns have ended.
func nextBatch(readers []*columnReader) (batch vector.Batch, err error) {
	// No file counts the rows of a TinyLog. The column that can vouch for the fewest sets the
	// pace, which keeps the windows of long strings small.
	batch.Rows = stepRows
	ended := 0
	for _, r := range readers {
		ahead, err := retrying(r, r.decoder.RowsAhead, batch.Rows)
		if err != nil {
			return batch, err
		}
		if ahead == 0 {
			ended++
		} else {
			batch.Rows = ahead
		}
	}
	if ended == len(readers) {
		return vector.Batch{}, nil
	} else if ended > 0 {
		return batch, errs.Corrupt("the columns in %s differ in their numbers of rows", readers[0].snapshot.dir)
	}
	for _, r := range readers {
		values, err := retrying(r, r.decoder.DecodeNext, batch.Rows)
		if err != nil {
			return batch, err
		}
		batch.Columns = append(batch.Columns, values)
	}
	return batch, nil
}
