// Package logtable reads the tables whose files are only ever appended to. They have no parts and
// no index, so they are read from front to back.
//
//	Log, TinyLog  STREAM.bin for each stream of each column, named as in a Wide part
//	StripeLog     data.bin, with blocks in the Native format; a backup of a Memory table is the same
//	Set, Join     1.bin, 2.bin and so on, one for each INSERT, with such blocks
//
// All these files are in frames. The first three engines record in sizes.json how much of each
// file belongs to finished INSERTs. Their marks serve only to read in parallel, and are not used.
package logtable

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// A Format is how an engine lays out its files.
type Format uint8

// The formats, in the order of the package's comment.
const (
	Streams Format = iota
	Stripes
	Inserts
)

const (
	sizesFile    = "sizes.json"
	stripesFile  = "data.bin"
	dataSuffix   = ".bin"
	maxSizesFile = 16 << 20
)

// A Snapshot is a table's files at one moment. The zero value has no rows.
type Snapshot struct {
	dir    vfs.Path
	format Format
	keys   *crypt.Keys
	files  map[string]vfs.Info // with the sizes that count
	// recorded is what sizes.json says, also of the files of marks.
	recorded map[string]int64
}

// Open lists the files of the table in dir.
func Open(ctx context.Context, dir vfs.Path, format Format, keys *crypt.Keys) (*Snapshot, error) {
	s := &Snapshot{dir: dir, format: format, keys: keys, files: map[string]vfs.Info{}}
	sizes, err := readSizes(ctx, dir) // first, so that the files are at least that long
	if err != nil {
		return nil, err
	}
	entries, err := dir.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name, dataSuffix) && !entry.IsJunk() {
			if s.files[entry.Name], err = dir.Join(entry.Name).Stat(ctx); err != nil {
				return nil, changedIfMissing(err)
			}
		}
	}
	s.recorded = sizes
	for name, size := range sizes {
		if !strings.HasSuffix(name, dataSuffix) {
			continue
		}
		info := s.files[name]
		if info.Size < size {
			return nil, s.cutShort(ctx, name, sizes)
		}
		info.Size = size
		s.files[name] = info
	}
	return s, nil
}

func changedIfMissing(err error) error {
	if vfs.IsMissing(err) {
		return vfs.ErrChanged
	}
	return err
}

// cutShort tells a TRUNCATE from damage.
func (s *Snapshot) cutShort(ctx context.Context, name string, sizes map[string]int64) error {
	if now, err := readSizes(ctx, s.dir); err == nil && !maps.Equal(now, sizes) {
		return vfs.ErrChanged
	}
	return errs.Corrupt("file %s has %d of the %d bytes that %s records", s.dir.Join(name), s.files[name].Size, sizes[name], sizesFile)
}

// readSizes returns the recorded size of each file, or nothing if there is no record:
//
//	{"clickhouse": {"k%2Ebin": {"size": "58"}, ...}}
func readSizes(ctx context.Context, dir vfs.Path) (map[string]int64, error) {
	file := dir.Join(sizesFile)
	text, err := file.ReadFile(ctx, maxSizesFile)
	if vfs.IsMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var roots map[string]map[string]struct {
		Size int64 `json:"size,string"`
	}
	if err := json.Unmarshal(text, &roots); err != nil {
		return nil, errs.Corrupt("file %s: %w", file, err)
	}
	sizes := map[string]int64{}
	for _, files := range roots { // older releases name the root "yandex"
		for escaped, recorded := range files {
			name := part.Unescape(escaped)
			if !vfs.IsLocal(name) || recorded.Size < 0 {
				return nil, errs.Corrupt("file %s: the entry %q is impossible", file, escaped)
			}
			sizes[name] = recorded.Size
		}
	}
	return sizes, nil
}

// Bytes returns the size of the data files.
func (s *Snapshot) Bytes() (total int64) {
	for _, info := range s.files {
		total += info.Size
	}
	return total
}

// SameAs reports whether a later snapshot is sure to have the same rows.
func (s *Snapshot) SameAs(later *Snapshot) bool {
	return s.dir == later.dir && maps.EqualFunc(s.files, later.files, func(a, b vfs.Info) bool {
		return a.Size == b.Size && (a.Size == 0 || a.Stamp.Proves(b.Stamp))
	})
}

// A Column is a stored column.
type Column struct {
	Name string
	Type *types.Type
}

// A Request says what to read.
type Request struct {
	// Columns are those that the batches have. There is at least one.
	Columns     []Column
	StateLength serialization.StateLength
	// Arena holds each batch, and its budget pays for the decompressed frames.
	Arena *vector.Arena
}

// Read gives the rows to emit in the order in which they were inserted. A batch is borrowed, and
// may have any number of rows. Read must be called under errs.Guard.
func (s *Snapshot) Read(ctx context.Context, request Request, emit func(vector.Batch) error) error {
	switch {
	case s.Bytes() == 0:
		return nil
	case s.format == Streams:
		return s.readStreams(ctx, request, emit)
	case s.format == Stripes:
		return s.readBlocks(ctx, stripesFile, request, emit)
	}
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(s.files), byNumber) {
		if err := s.readBlocks(ctx, name, request, emit); err != nil {
			return err
		}
	}
	return nil
}
