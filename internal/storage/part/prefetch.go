package part

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// maxGap is fetched in vain to join two ranges, since it takes less time than a request.
const maxGap = 128 << 10

// A byteRange is whole frames of a file.
type byteRange struct{ begin, end uint64 }

// fetchSmallFiles asks a store at once for the files that opening a part reads one by one.
func (at Location) fetchSmallFiles(ctx context.Context) {
	names := []string{checksumsFile, countFile, columnsFile, substreamsFile, serializationFile}
	vfs.Preload(ctx, len(names), func(i int) { _, _ = at.Dir.Join(names[i]).ReadFile(ctx, maxMetadata) })
}

// Prefetch announces that some granules will be read from a stream that has its file to itself.
func (s Stream) Prefetch(ctx context.Context, granules []MarkRange) {
	var ranges []byteRange
	// A stream with a head, such as a dictionary, needs that too, and is read on beyond its marks.
	hasHead := s.Marks.At(0) != frame.Position{}
	if hasHead {
		ranges = append(ranges, byteRange{0, s.Marks.frameEnd(s.Marks.At(0))})
	}
	for _, r := range granules {
		from, to := s.Marks.At(r.Begin), s.Marks.At(r.End)
		if hasHead {
			to.Offset++
		}
		if from != to {
			ranges = append(ranges, byteRange{from.Frame, s.Marks.frameEnd(to)})
		}
	}
	s.prefetch(ctx, ranges)
}

// PrefetchCompact announces that some granules of a Compact part's columns will be read.
func (s Stream) PrefetchCompact(ctx context.Context, columns []*Column, granules []MarkRange) {
	var ranges []byteRange
	for _, column := range columns {
		from, to := column.Span(s.Marks)
		for _, r := range granules {
			for g := r.Begin; g < r.End; g++ {
				ranges = append(ranges, byteRange{from.At(g).Frame, s.Marks.frameEnd(to.At(g))})
			}
		}
	}
	s.prefetch(ctx, ranges)
}

func (s Stream) prefetch(ctx context.Context, ranges []byteRange) {
	for _, r := range join(ranges) {
		if end := min(r.end, uint64(s.Size())); r.begin < end { // marks may be damaged
			s.File.Prefetch(ctx, int64(r.begin), int64(end-r.begin))
		}
	}
}

// join sorts ranges, and makes one of those that are near each other.
func join(ranges []byteRange) (joined []byteRange) {
	slices.SortFunc(ranges, func(a, b byteRange) int { return cmp.Compare(a.begin, b.begin) })
	for _, r := range ranges {
		if n := len(joined); n > 0 && r.begin <= joined[n-1].end+maxGap {
			joined[n-1].end = max(joined[n-1].end, r.end)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// frameEnd returns an offset that no frame with bytes before a position reaches beyond.
func (m Marks) frameEnd(at frame.Position) uint64 {
	if at.Offset == 0 {
		return at.Frame
	}
	return m.At(sort.Search(m.Len(), func(g int) bool { return m.At(g).Frame > at.Frame })).Frame
}

// StoredStreams returns the streams of a Wide part's column, as [Part.OpenStream] takes them.
func (c *Column) StoredStreams(ctx context.Context) (streams []string, err error) {
	files, err := c.part.files(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range c.dataFiles(files) {
		streams = append(streams, strings.TrimSuffix(file.Name, dataExtension))
	}
	return streams, nil
}
