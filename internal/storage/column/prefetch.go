package column

import (
	"context"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A Ref is a stored column, or with a Path one of its subcolumns.
type Ref struct {
	*part.Column
	Path string
}

// Prefetch announces that some granules of a part's columns will be read. It waits for their marks,
// but not for their data. It passes over errors, which the reader will meet.
func Prefetch(ctx context.Context, p *part.Part, columns []Ref, granules []part.MarkRange) {
	if p.Compact {
		prefetchCompact(ctx, p, columns, granules)
		return
	}
	vfs.Preload(ctx, len(columns), func(i int) {
		streams, _ := columns[i].streams(ctx, p)
		vfs.Preload(ctx, len(streams), func(i int) {
			if stream, err := p.OpenStream(ctx, streams[i]); err == nil {
				defer vfs.Release(stream)
				stream.Prefetch(ctx, granules)
			}
		})
	})
}

func prefetchCompact(ctx context.Context, p *part.Part, columns []Ref, granules []part.MarkRange) {
	stream, err := p.OpenCompact(ctx)
	if err != nil {
		return
	}
	defer vfs.Release(stream)
	whole := make([]*part.Column, len(columns))
	for i, column := range columns {
		whole[i] = column.Column
	}
	stream.PrefetchCompact(ctx, whole, granules)
}

// streams asks a decoder only for a subcolumn, since that opens one stream after another.
func (r Ref) streams(ctx context.Context, p *part.Part) ([]string, error) {
	if r.Path == "" {
		return r.StoredStreams(ctx)
	}
	return streamsOf(ctx, p, r.Name, r.Path)
}
