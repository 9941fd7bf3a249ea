package index

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/column"
)

// A granuleReader reads columns as a part stores them, deleted rows included, one granule at a time.
type granuleReader struct {
	readers []*column.Reader
	arena   *vector.Arena
}

// openGranules needs a part that has the columns in the table's types. The reader must be closed.
func openGranules(ctx context.Context, table *plan.Table, p *catalog.TablePart, columns []*expr.Column) (*granuleReader, error) {
	r := &granuleReader{arena: vector.NewArena(nil)}
	for _, c := range columns {
		reader, err := openColumn(ctx, table, p, c)
		if err != nil {
			r.close()
			return nil, err
		}
		r.readers = append(r.readers, reader)
	}
	return r, nil
}

func openColumn(ctx context.Context, table *plan.Table, p *catalog.TablePart, c *expr.Column) (*column.Reader, error) {
	origin, _ := table.OriginOf(c)
	stored, err := p.Stored(ctx, origin.Name)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return nil, errs.Corrupt("part %s of %s lacks the column %s", p.Name, table, origin.Name)
	}
	return column.Open(ctx, p.Part, stored.Name, origin.Subcolumn, column.Options{})
}

// read returns rows that are valid until the next call.
func (r *granuleReader) read(granule int) (rows vector.Batch, err error) {
	r.arena.Rewind(vector.Mark{})
	rows.Columns = make([]vector.Vector, len(r.readers))
	for i, reader := range r.readers {
		if rows.Columns[i], err = reader.Read(r.arena, granule, granule+1, granule+1); err != nil {
			return vector.Batch{}, err
		}
		rows.Rows = rows.Columns[i].Len()
	}
	return rows, nil
}

func (r *granuleReader) close() {
	for _, reader := range r.readers {
		reader.Close()
	}
	r.arena.Close()
}
