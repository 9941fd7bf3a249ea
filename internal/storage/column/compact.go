package column

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// compactLayout reads a granule as one piece, which needs no copy, unless marks allow passing over
// streams: those of other subcolumns, or the second copy that JSON may keep of its values.
func compactLayout(schema *part.Schema, column serialization.Column) serialization.Layout {
	mayHoldJSON := func(t *types.Type) bool { return t.Kind == types.KindJSON || t.Kind == types.KindDynamic }
	if schema.StreamMarks && (column.Path != nil || column.Type.Contains(mayHoldJSON)) {
		return serialization.Marked
	}
	return serialization.Joined
}

// mayBeQuantized reports whether the codec of that name may have added streams for vector search.
// A part that does not list its streams has no trace of the codec.
func mayBeQuantized(column *part.Column, t *types.Type) bool {
	return t.Kind == types.KindArray && t.Elem().IsFloat() &&
		(column.Streams == nil || slices.Contains(column.Streams, part.Escape(column.Name)+".quantized"))
}

// A compactSet finds all streams in one file, one granule at a time.
type compactSet struct {
	ctx     context.Context
	salvage bool
	budget  *memory.Budget
	part    *part.Part
	column  *part.Column
	file    part.Stream
	frames  frame.Reader
	granule int
}

func (s *compactSet) seek(from, _, _ int)       { s.granule = from }
func (s *compactSet) Escape(name string) string { return part.Escape(name) }
func (s *compactSet) bytesRead() int64          { return s.frames.BytesRead() }

func (s *compactSet) Lacks(stream string) bool {
	return s.column.Streams != nil && !slices.Contains(s.column.Streams, stream)
}

func (s *compactSet) Open(name string) (serialization.Stream, error) {
	if s.file.File == nil {
		file, err := s.part.OpenCompact(s.ctx)
		if s.salvage {
			file, err = s.part.AllowTruncated(s.ctx, file, err)
		}
		if err != nil {
			return nil, err
		}
		s.file = file
		s.frames.SetBudget(s.budget)
		s.frames.SetKeys(file.Keys)
		s.frames.Reset(vfs.NewInput(s.ctx, file.File))
	}
	stream := &compactStream{set: s, alone: name == ""}
	if stream.alone {
		stream.from, stream.to = s.column.Span(s.file.Marks)
		return stream, nil
	}
	var found bool
	if stream.from, stream.to, found = s.column.StreamSpan(s.file.Marks, name); !found {
		return nil, s.part.Blame(s.file.Name, errs.Corrupt("column %q has no stream %s", s.column.Name, name))
	}
	return stream, nil
}

func (s *compactSet) close() {
	if s.file.File != nil {
		s.frames.Release()
		vfs.Release(s.file.File)
		s.file.File = nil
	}
}

type compactStream struct {
	set      *compactSet
	from, to part.Marks
	alone    bool // no other stream will move the set's frames while its bytes are in use
}

func (s *compactStream) Range(a *vector.Arena) ([]byte, error) {
	set := s.set
	data, err := set.frames.Range(s.from.At(set.granule), s.to.At(set.granule), 0)
	if err != nil {
		return nil, set.part.Blame(set.file.Name, err)
	}
	if s.alone || len(data) == 0 {
		return data, nil
	}
	return append(vector.Alloc[byte](a, len(data)+simd.Slack)[:0], data...), nil
}

func (s *compactStream) Blame(err error) error {
	return s.set.part.Blame(s.set.file.Name, startingAt(s.from.At(s.set.granule), err))
}
