package scan

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/column"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// maxReadAheadColumns is the number of open columns beyond which none is decompressed early. The early
// frames would leave the cache before their use, and multiply the memory of a wide query.
const maxReadAheadColumns = 32

// A readReport is told how long it took to read some bytes from disk.
type readReport func(bytes int64, elapsed time.Duration)

// partColumns gives one worker the columns of a table, as it is defined today, from one part.
// A column is read as stored if it can be. Otherwise it is converted from an older type, or
// computed if it is absent; then it is patched; and then a subcolumn is taken from it.
type partColumns struct {
	job      *Job
	arena    *vector.Arena
	part     *catalog.TablePart
	index    int // in the snapshot
	granules *part.Granules
	report   readReport // may be nil

	fields   map[plan.Origin]*field
	readers  []*column.Reader
	fallible bool // computing some field can fail

	counted       int // the granules before this one are in rowsRead
	rowsRead      int
	bytesReported int64 // to the progress meter
}

func (j *Job) openPart(a *vector.Arena, p *catalog.TablePart, index int) (*partColumns, error) {
	granules, err := p.Granules(j.Team.Context())
	if err != nil {
		return nil, err
	}
	fields := make(map[plan.Origin]*field, len(j.outputs))
	return &partColumns{job: j, arena: a, part: p, index: index, granules: granules, fields: fields}, nil
}

// rewind must come before segments that do not follow the earlier ones.
func (c *partColumns) rewind() {
	for _, f := range c.fields {
		f.values, f.rows = nil, 0
	}
	c.counted = 0
}

func (c *partColumns) close() {
	var bytes int64
	for _, reader := range c.readers {
		reader.Close()
		bytes += reader.BytesRead()
	}
	c.job.Totals.RowsRead.Add(int64(c.rowsRead))
	c.job.Totals.BytesRead.Add(bytes)
}

func (c *partColumns) field(in input) (*field, error) {
	if f := c.fields[in.Origin]; f != nil {
		if f.load == nil {
			return nil, errs.Corrupt("table %s: the default of column %s depends on itself", c.part.Table, in.Name)
		}
		return f, nil
	}
	f := &field{input: in, columns: c}
	c.fields[in.Origin] = f
	var err error
	f.load, err = c.loader(in)
	return f, err
}

func (c *partColumns) loader(in input) (loader, error) {
	if in.Virtual {
		return c.virtual(in)
	}
	stored, err := c.part.Stored(c.job.Team.Context(), in.Name)
	if err != nil {
		return nil, err
	}
	patched, err := isPatched(c.job.Team.Context(), c.part, in.Name)
	if err != nil {
		return nil, err
	}
	defined := c.job.Scan.Table.Column(in.Name)
	var load loader
	switch {
	case stored != nil && !patched && isCurrent(stored, defined):
		return c.stored(stored, in.Subcolumn)
	case in.Subcolumn != "":
		return c.extracted(defined, in.Subcolumn)
	case stored == nil:
		load, err = c.absent(defined)
	default:
		load, err = c.converted(stored, defined)
	}
	if err != nil || !patched {
		return load, err
	}
	return c.patched(in, load), nil
}

// isCurrent reports whether a column is stored in the type that the table gives it.
func isCurrent(stored *part.Column, defined *catalog.Column) bool {
	if stored.TypeName == defined.ColumnDef.Type {
		return true
	}
	typ, err := stored.Type()
	return err == nil && typ.Equal(defined.Type)
}

// stored reads a column from the part's files.
func (c *partColumns) stored(stored *part.Column, path string) (loader, error) {
	reader, err := column.Open(c.job.Team.Context(), c.part.Part, stored.Name, path, c.job.Columns)
	if err != nil {
		return nil, err
	}
	c.readers = append(c.readers, reader)
	return func(seg segment) (vector.Vector, error) {
		if seg.to > c.counted {
			rows := c.granules.Rows(max(seg.from, c.counted), seg.to)
			c.rowsRead, c.counted = c.rowsRead+rows, seg.to
			if err := c.job.Quota.Charge(rows, 0); err != nil {
				return nil, err
			}
		}
		if len(c.readers) > maxReadAheadColumns {
			seg.ahead = seg.to
		}
		if c.report == nil {
			return c.read(reader, stored.Name, seg)
		}
		start, before := time.Now(), reader.BytesRead()
		values, err := c.read(reader, stored.Name, seg)
		c.report(reader.BytesRead()-before, time.Since(start))
		return values, err
	}, nil
}

// read says where it was if a mapped file faults.
func (c *partColumns) read(reader *column.Reader, name string, seg segment) (values vector.Vector, err error) {
	fault := errs.Guard(func() error {
		if seg.kept {
			values, err = reader.ReadToKeep(c.arena, seg.from, seg.to)
		} else {
			values, err = reader.Read(c.arena, seg.from, seg.to, seg.ahead)
		}
		return nil
	})
	if errors.Is(fault, errs.ErrCorrupt) {
		return nil, c.about(name, fault)
	}
	if err = cmp.Or(fault, err); err == nil && c.job.Quota != nil {
		err = c.job.Quota.Charge(0, vector.Size(values))
	}
	return values, err
}

// extracted takes a subcolumn from the whole column.
func (c *partColumns) extracted(defined *catalog.Column, name string) (loader, error) {
	path, ok := subcolumn.Resolve(defined.Type, name)
	if !ok {
		return nil, fmt.Errorf("column %s has no subcolumn %s", defined.Name, name)
	}
	whole, err := c.field(input{plan.Origin{Name: defined.Name}, defined.Type})
	if err != nil {
		return nil, err
	}
	return func(seg segment) (vector.Vector, error) {
		values, err := whole.read(seg)
		if err != nil {
			return nil, err
		}
		return path.Extract(c.arena, values), nil
	}, nil
}

// about says in which column a value could not be computed.
func (c *partColumns) about(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s, part %s, column %s: %w", c.part.Table, c.part.Name, name, err)
}
