// Package column reads one stored column of one part, or a subcolumn of it, into vectors.
// It finds the bytes of some granules through the part's marks, and has package serialization
// decode them.
package column

import (
	"context"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/subcolumn"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/serialization"
)

// Options are what reading needs from above.
type Options struct {
	// StateLength returns a function that measures the first of some serialized states of type t.
	// Without it, AggregateFunction columns are not supported.
	StateLength func(t *types.Type) (func(data []byte) (int, error), error)
	// Salvage reads what is left of a file whose end is cut off.
	Salvage bool
	// Budget, which may be nil, pays for the decompressed frames.
	Budget *memory.Budget
}

// A Reader reads one column for one worker. It must be used under errs.Guard, and closed.
type Reader struct {
	typ      *types.Type
	granules *part.Granules
	decoder  *serialization.Decoder
	streams  streamSet
	compact  bool
	joiner   joiner
}

// A streamSet is the streams of a column in one kind of part.
type streamSet interface {
	serialization.Source
	// seek chooses the granules that the streams' ranges cover.
	seek(from, to, ahead int)
	bytesRead() int64
	close()
}

// Open returns a reader of the column that a part stores under a name. The path names a subcolumn
// of its stored type, or is "" for the whole. Files are opened when they are first read.
func Open(ctx context.Context, p *part.Part, name, path string, options Options) (*Reader, error) {
	schema, err := p.Schema(ctx)
	if err != nil {
		return nil, err
	}
	stored := schema.Column(name)
	if stored == nil {
		return nil, fmt.Errorf("table %s, part %s has no column %q", p.Table, p.Name, name)
	}
	column := serialization.Column{
		Name: name, Kind: stored.Kind, Versions: schema.Versions, StateLength: options.StateLength,
	}
	if column.Type, err = stored.Type(); err != nil {
		return nil, err
	}
	if path != "" {
		var ok bool
		if column.Path, ok = subcolumn.Resolve(column.Type, path); !ok {
			return nil, fmt.Errorf("table %s, part %s: column %q of type %s has no subcolumn %q", p.Table, p.Name, name, column.Type, path)
		}
	}
	r := &Reader{typ: column.Path.TypeIn(column.Type), compact: p.Compact}
	if r.granules, err = p.Granules(ctx); err != nil {
		return nil, err
	}
	if p.Compact {
		column.Layout = compactLayout(schema, column)
		column.Trailing = column.Layout == serialization.Joined && mayBeQuantized(stored, column.Type)
		r.streams = &compactSet{ctx: ctx, salvage: options.Salvage, budget: options.Budget, part: p, column: stored}
	} else {
		r.streams = &wideSet{ctx: ctx, salvage: options.Salvage, budget: options.Budget, part: p}
	}
	r.decoder = serialization.NewDecoder(column, r.streams)
	return r, nil
}

// Type returns the type of what is read, as this part stores it.
func (r *Reader) Type() *types.Type { return r.typ }

// Read returns the rows of the granules from one up to another. They are valid until the next Read
// or the arena's rewind, and must not be changed. The granules from to up to ahead are sure to be
// read next, which lets some be decompressed early.
//
// Compact parts store granules apart, so reading several at once costs a copy there.
func (r *Reader) Read(a *vector.Arena, from, to, ahead int) (vector.Vector, error) {
	switch {
	case from < 0 || from > to || to > r.granules.Len():
		return nil, errs.Corrupt("granules %d to %d are not among the part's %d", from, to, r.granules.Len())
	case from == to:
		return vector.New(r.typ), nil
	case !r.compact || to == from+1:
		return r.decode(a, from, to, ahead)
	}
	r.joiner.reset(r.typ)
	mark := a.Mark()
	for granule := from; granule < to; granule++ {
		v, err := r.decode(a, granule, granule+1, 0)
		if err != nil {
			return nil, err
		}
		r.joiner.add(v)
		a.Rewind(mark)
	}
	return r.joiner.result(), nil
}

// ReadToKeep is Read for a caller that keeps the values: strings may come in memory that needs
// no copy, see vector.Strings. Nothing is decompressed early, so several granules at once go faster.
func (r *Reader) ReadToKeep(a *vector.Arena, from, to int) (vector.Vector, error) {
	if r.compact || from < 0 || from >= to || to > r.granules.Len() {
		return r.Read(a, from, to, to)
	}
	r.streams.seek(from, to, to)
	return r.decoder.DecodeToKeep(a, r.granules.Rows(from, to))
}

func (r *Reader) decode(a *vector.Arena, from, to, ahead int) (vector.Vector, error) {
	r.streams.seek(from, to, ahead)
	return r.decoder.Decode(a, r.granules.Rows(from, to))
}

// BytesRead returns the stored size of all the frames read so far, also after Close.
func (r *Reader) BytesRead() int64 { return r.streams.bytesRead() }

// Close lets go of files and buffers, which ends the life of what was read.
func (r *Reader) Close() { r.streams.close() }

// StoredSize returns the compressed bytes of the streams that reading a column or subcolumn may
// touch. It is 0 in a Compact part, which records no such sizes.
func StoredSize(ctx context.Context, p *part.Part, name, path string) (int64, error) {
	if p.Compact || p.Rows == 0 {
		return 0, nil
	}
	return part.Cached(ctx, p, part.Key{Kind: "stored size", Name: part.Escape(name) + "." + path}, func() (size, _ int64, err error) {
		size, err = sumStreams(ctx, p, name, path)
		return size, 0, err
	})
}

func sumStreams(ctx context.Context, p *part.Part, name, path string) (int64, error) {
	streams, err := streamsOf(ctx, p, name, path)
	if err != nil {
		return 0, err
	}
	var total int64
	for _, stream := range streams {
		size, _, err := p.StreamSize(ctx, stream)
		if err != nil {
			return 0, err
		}
		total += size.Stored
	}
	return total, nil
}

func streamsOf(ctx context.Context, p *part.Part, name, path string) ([]string, error) {
	r, err := Open(ctx, p, name, path, Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.decoder.Streams()
}
