package index

import (
	"bytes"
	"context"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// Entries are decoded and cached a block at a time. Larger blocks would decode more that no
// surviving granule needs, and smaller ones would go to the shared cache more often.
const (
	blockBytes   = 128 << 10 // as stored
	blockEntries = 64
)

// A skipIndex is a file of frames with an entry, and a mark, for every Granularity granules.
type skipIndex struct {
	*catalog.Index
	boundKeys
	identity string // in the cache
}

// bindSkipIndex returns nil for an index that is of no use.
func (t *table) bindSkipIndex(index *catalog.Index, kind string) *skipIndex {
	bound, ok := t.bind(index.Key)
	if !ok || index.Granularity == 0 {
		return nil
	}
	bound.keys = t.inAnyZone(index.Key, bound)
	t.disableUnsafeForFinal(bound.keys)
	return &skipIndex{index, bound, index.Name + " " + kind + " " + bound.signature()}
}

func (t *table) skipIndex(index *catalog.Index, kind string) (boundIndex, bool) {
	s := t.bindSkipIndex(index, kind)
	if s == nil {
		return boundIndex{}, false
	}
	switch kind {
	case "minmax":
		return s.minmax(t.request.Context), true
	case "set":
		return s.set(t.request.Context), true
	case "bloom_filter":
		return s.bloomFilter(t.request.Context)
	case "text":
		return s.text(t.request.Context)
	}
	return s.tokenFilter(t.request.Context, kind == "ngrambf_v1")
}

// numbers returns the arguments of a type, or false if one is not a plain number.
func numbers(args []parse.Expr) (values []uint64, ok bool) {
	for _, arg := range args {
		literal, ok := arg.(*parse.Literal)
		if !ok || literal.Kind != parse.Number {
			return nil, false
		}
		n, err := strconv.ParseUint(literal.Text, 10, 64)
		if err != nil {
			return nil, false
		}
		values = append(values, n)
	}
	return values, true
}

// An entryFormat says how one kind of skip index is stored, and is read into blocks of type B.
type entryFormat[B any] struct {
	suffix string
	// decode returns nil if data is not that many entries. The block may not point into data, unless borrows is set.
	decode  func(data []byte, entries int) (block *B, size int64)
	borrows bool
}

// An entryFile is one part's file of a skip index. It is opened only for what the cache lacks.
type entryFile struct {
	part           *part.Part
	name, identity string
	suffix         string
	stream         part.Stream
	reader         frame.Reader
	// wanted, unless nil, returns the entries to have fetched at the next read.
	wanted func() []part.MarkRange
	// firstUse says that no query has read it before.
	firstUse bool
}

func (f *entryFile) open(ctx context.Context) (present bool, err error) {
	if f.stream.File != nil {
		return true, nil
	}
	stream, present, err := f.part.OpenIndex(ctx, f.name, f.suffix)
	if present {
		f.stream = stream
		f.reader.SetKeys(stream.Keys)
		f.reader.Reset(vfs.NewInput(ctx, stream.File))
	}
	return present, err
}

func (f *entryFile) close() {
	if f.stream.File != nil {
		f.reader.Release()
		vfs.Release(f.stream)
	}
}

// perBlock returns the entries in each block, or 0 if the part does not have that many in all.
func (f *entryFile) perBlock(ctx context.Context, entries int) (int, error) {
	key := part.Key{Kind: "index blocks", Name: f.identity, At: frame.Position{Frame: uint64(entries)}}
	return part.Cached(ctx, f.part, key, func() (int, int64, error) {
		f.firstUse = true
		if present, err := f.open(ctx); !present {
			return 0, 0, err
		}
		// Old releases add a final mark.
		marks := f.stream.Marks
		if marks.Len() != entries && (marks.Len() != entries+1 || f.stream.Size() > 0 && !f.endsAt(marks.At(entries))) {
			return 0, 0, nil
		}
		return int(max(1, min(blockEntries, blockBytes*int64(entries)/max(f.stream.Size(), 1)))), 0, nil
	})
}

func (f *entryFile) endsAt(position frame.Position) bool {
	rest, err := f.reader.AtLeast(position, 1)
	return err == nil && len(rest) == 0
}

func (f *entryFile) read(ctx context.Context, from, to int) ([]byte, error) {
	if present, err := f.open(ctx); !present {
		return nil, err
	}
	if f.wanted != nil && f.part.Dir.MayWait() {
		f.stream.Prefetch(ctx, f.wanted())
	}
	f.wanted = nil
	data, err := f.reader.Range(f.stream.Marks.At(from), f.stream.Marks.At(to), 0)
	return data, f.part.Blame(f.stream.Name, err)
}

// entryPruner returns a pruner that reads the blocks of the surviving granules' entries. For each,
// judge returns a function that says whether to keep the granules of an entry in it.
func entryPruner[B any](ctx context.Context, s *skipIndex, format entryFormat[B], judge func(block *B) func(entry int) bool) pruner {
	return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
		var kept collector
		whole, err := eachEntry(ctx, s, format, c, among, func(block *B) func(int, part.MarkRange) {
			keeps := judge(block)
			return func(entry int, granules part.MarkRange) {
				if keeps(entry) {
					kept.add(granules.Begin, granules.End)
				}
			}
		})
		if !whole {
			return among, err
		}
		return kept.set(), nil
	}
}

// eachEntry visits the entries of some granules in order, with those of the granules that each covers.
// It reports false if the part's index is absent, stale or not understood.
func eachEntry[B any](ctx context.Context, s *skipIndex, format entryFormat[B], c *candidate, among *roaring.Bitmap,
	visitor func(block *B) func(entry int, granules part.MarkRange),
) (whole bool, err error) {
	if trusted, err := c.TrustsIndex(ctx, s.Index); !trusted {
		return false, err
	}
	file := &entryFile{part: c.Part, name: s.Name, identity: s.identity + format.suffix, suffix: format.suffix}
	defer file.close()
	granularity := int(min(s.Granularity, uint64(c.granules.Len())))
	entries := (c.granules.Len() + granularity - 1) / granularity
	perBlock, err := file.perBlock(ctx, entries)
	if perBlock == 0 {
		return false, err
	}
	file.wanted = func() (blocks []part.MarkRange) {
		blockGranules := perBlock * granularity
		for from, to := range among.Ranges() {
			blocks = append(blocks, part.MarkRange{Begin: int(from) / blockGranules * perBlock, End: (int(to-1)/blockGranules + 1) * perBlock})
		}
		return blocks
	}
	var visit func(int, part.MarkRange)
	first, end := 0, 0 // the entries of the block in hand
	for from, to := range among.Ranges() {
		for entry := int(from) / granularity; entry*granularity < int(to); entry++ {
			if entry >= end {
				first = entry - entry%perBlock
				end = min(first+perBlock, entries)
				block, err := format.load(ctx, file, first, end)
				if block == nil {
					return false, err
				}
				visit = visitor(block)
			}
			visit(entry-first, part.MarkRange{Begin: max(int(from), entry*granularity), End: min(int(to), (entry+1)*granularity)})
		}
	}
	return true, nil
}

// load returns a block that lasts at least until the next.
func (format entryFormat[B]) load(ctx context.Context, file *entryFile, first, end int) (*B, error) {
	read := func(keep bool) (*B, int64, error) {
		data, err := file.read(ctx, first, end)
		if err != nil {
			return nil, 0, err
		}
		if keep && format.borrows {
			data = bytes.Clone(data)
		}
		block, size := format.decode(data, end-first)
		return block, size, nil
	}
	if format.borrows && file.firstUse { // many processes ask only once, and a copy costs more than the search
		block, _, err := read(false)
		return block, err
	}
	key := part.Key{Kind: "index entries", Name: file.identity, At: frame.Position{Frame: uint64(first), Offset: uint64(end)}}
	return part.Cached(ctx, file.part, key, func() (*B, int64, error) { return read(true) })
}
