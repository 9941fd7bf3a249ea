package part

import (
	"context"
	"io/fs"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	dataExtension = ".bin"
	compactData   = "data" + dataExtension
	sharedSizes   = ".size0" // the one stream that the members of a Nested have in common
)

// A Stream is an open data file and its marks. It must be closed.
type Stream struct {
	vfs.File
	Name  string // of the file, for [Part.Blame]
	Marks Marks
	Keys  *crypt.Keys // for the reader of its frames
}

// StreamSize returns the size of a Wide part's stream, and false if the part has no such stream.
// A stream's name is that of its column after [Escape], plus any suffixes.
func (p *Part) StreamSize(ctx context.Context, stream string) (Size, bool, error) {
	files, err := p.files(ctx)
	if err != nil {
		return Size{}, false, err
	}
	data, ok := files.findStream(stream, dataExtension)
	return data.Size, ok, nil
}

// OpenStream opens a stream of a Wide part. One that the part lacks is ErrCorrupt.
func (p *Part) OpenStream(ctx context.Context, stream string) (Stream, error) {
	files, err := p.files(ctx)
	if err != nil {
		return Stream{}, err
	}
	data, ok := files.findStream(stream, dataExtension)
	if !ok {
		return Stream{}, p.Blame(stream+dataExtension, fs.ErrNotExist)
	}
	granules, err := p.Granules(ctx)
	if err != nil {
		return Stream{}, err
	}
	marks, err := p.loadMarks(ctx, data, 1, p.ReadFile)
	if err != nil {
		return Stream{}, err
	}
	if marks.Len() != granules.marks() && p.Rows > 0 {
		return Stream{}, p.Blame(p.marksName(data),
			errs.Corrupt("it has %d marks, but other streams have %d", marks.Len(), granules.marks()))
	}
	return p.openData(ctx, data, marks)
}

func (p *Part) openData(ctx context.Context, data FileInfo, marks Marks) (Stream, error) {
	file, err := p.openShared(ctx, data)
	return Stream{file, data.Name, marks, p.cache.Keys}, err
}

// OpenCompact opens the one data file of a Compact part. Its Marks are those of the first column.
func (p *Part) OpenCompact(ctx context.Context) (Stream, error) {
	data, marks, err := p.compactMarks(ctx)
	if err != nil {
		return Stream{}, err
	}
	return p.openData(ctx, data, marks)
}

func (p *Part) compactMarks(ctx context.Context) (FileInfo, Marks, error) {
	files, err := p.files(ctx)
	if err != nil {
		return FileInfo{}, Marks{}, err
	}
	data, ok := files.find(compactData)
	if !ok {
		return FileInfo{}, Marks{}, p.Blame(compactData, fs.ErrNotExist)
	}
	schema, err := p.Schema(ctx)
	if err != nil {
		return FileInfo{}, Marks{}, err
	}
	marks, err := p.loadMarks(ctx, data, schema.positions, p.ReadFile)
	return data, marks, err
}

// Span returns where the column begins and ends in each granule of a Compact part's file, given the
// Marks of [Part.OpenCompact].
func (c *Column) Span(all Marks) (from, to Marks) {
	from, to = all, all
	from.offset = c.position * positionBytes
	to.offset = (c.position + c.positions - 1) * positionBytes
	return from, to.Next()
}

// StreamSpan is Span for one of the column's Streams. It returns false if there is no such stream,
// or if the part lacks [Schema.StreamMarks].
func (c *Column) StreamSpan(all Marks, stream string) (from, to Marks, ok bool) {
	i := slices.Index(c.Streams, stream)
	if i < 0 || !c.part.marks.perStream() {
		return from, to, false
	}
	all.offset = (c.position + i) * positionBytes
	return all, all.Next(), true
}
