// Package part reads the files of one MergeTree part, short of decoding its columns.
//
// A part is a directory that never changes:
//
//	checksums.txt           the size and hash of most other files
//	count.txt               the number of rows, in decimal
//	columns.txt             the names and types of the stored columns
//	columns_substreams.txt  the streams of each column; not in old parts
//	serialization.json      sparse columns and format versions; not in old parts
//	<stream>.bin, marks     Wide parts: one pair for each stream
//	data.bin, marks         Compact parts: all streams, granule after granule
//	primary.cidx or .idx    the key of each granule's first row
//	partition.dat           the partition's value
//	minmax_<column>.idx     the range of each column that the partition key uses
//	skp_idx_*               skip indexes
//
// Each file's layout is given beside its parser. checksums.txt is the list of what exists: a file
// that it names and the directory lacks is damage, never a column of defaults. Files are verified
// against it when they are read whole, and the rest carry a checksum in every frame.
package part

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

const countFile = "count.txt"

// maxRows keeps sums of rows far from overflow.
const maxRows = 1 << 48

// A Location says where a part is, and what must be known to read it.
type Location struct {
	Info
	Dir   vfs.Path
	Table string // for messages
	// Granularity is the table's index_granularity, which the oldest marks do not record.
	// If it is 0, it is worked out from the data.
	Granularity int
}

// A Part is one version of one part's directory. It is safe for concurrent use, holds nothing that
// must be closed, and loads all but its fields on demand.
type Part struct {
	Location
	Rows    int  // with those that a lightweight DELETE hides
	Compact bool // else Wide

	cache       *Cache
	id          uint64
	marks       markFormat
	stamp       vfs.Stamp     // of columns.txt, which every part has
	fingerprint filehash.Hash // of checksums.txt; zero if there is none
	held        holdings
	projections projections
	spare       *spare     // nil unless the part is a projection that queries read
	recovered   *recovered // nil unless the part comes from [Cache.Recover]
}

// Open reads the part's list of files and its number of rows.
func (c *Cache) Open(ctx context.Context, at Location) (*Part, error) {
	p := &Part{Location: at, cache: c, id: c.lastID.Add(1)}
	if at.Dir.Slow() {
		at.fetchSmallFiles(ctx)
	}
	info, err := at.Dir.Join(columnsFile).Stat(ctx)
	if err != nil {
		if at.Dir.Join("data.packed").IsFile(ctx) {
			err = errs.Unsupported("parts packed into one file")
		}
		return nil, p.Blame(columnsFile, err)
	}
	p.stamp = info.Stamp
	files, err := p.loadFiles(ctx)
	if err != nil {
		return nil, err
	}
	p.fingerprint = files.fingerprint
	c.values.Put(valueKey{p.id, filesKey}, cached{files, files.weight()}, files.weight())
	p.marks, p.Compact = markFormatOf(files)
	if p.Rows, err = p.countRows(ctx, files); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Part) countRows(ctx context.Context, files *fileList) (int, error) {
	if _, ok := files.find(countFile); !ok && p.Dated {
		return p.measureRows(ctx)
	}
	text, err := p.ReadFile(ctx, countFile)
	if err != nil {
		return 0, err
	}
	rows, err := strconv.Atoi(string(text))
	if err != nil || rows < 0 || int64(rows) > maxRows {
		return 0, p.Blame(countFile, errs.Corrupt("%.40q is not a number of rows", text))
	}
	return rows, nil
}

// MayBeClone reports whether the part's files may be hard links to those of another, which is how
// parts come from one table to another.
func (p *Part) MayBeClone() bool { return p.stamp.MayBeLinked() }

// StampedFile returns a file whose stamp changes if the part is replaced by another of its name.
func (p *Part) StampedFile() vfs.Path { return p.Dir.Join(columnsFile) }

// Current reports whether the directory still holds this very part.
func (p *Part) Current(ctx context.Context) bool {
	info, err := p.StampedFile().Stat(ctx)
	switch {
	case err != nil || !p.stamp.Matches(info.Stamp):
		return false
	case p.stamp.Proves(info.Stamp):
		return true
	case info.Stamp.Proves(info.Stamp):
		return false // a new Part will have a stamp that spares it the comparison below
	}
	text, err := p.Dir.Join(checksumsFile).ReadFile(ctx, maxMetadata)
	return err == nil && filehash.Of(text) == p.fingerprint
}

// replaced reports whether another part has taken this one's name.
func (p *Part) replaced(ctx context.Context) bool {
	info, err := p.StampedFile().Stat(ctx)
	return err == nil && p.stamp != vfs.Stamp{} && !p.stamp.Matches(info.Stamp)
}

// Blame adds the table, the part and a file to an error met in that file. A missing file is
// ErrCorrupt, but any damage is vfs.ErrChanged if the whole part has meanwhile gone.
func (p *Part) Blame(file string, err error) error {
	if _, ok := errors.AsType[*fileError](err); ok || err == nil {
		return err
	}
	if missing := vfs.IsMissing(err); missing || errors.Is(err, errs.ErrCorrupt) {
		if p.isGone() {
			err = vfs.ErrChanged
		} else if missing && strings.HasPrefix(file, "_") {
			err = errs.Corrupt("the file is missing; %s", vfs.EmbedHint)
		} else if missing {
			err = errs.Corrupt("the file is missing")
		}
	}
	return &fileError{p.Table, p.Name, file, p.spare.giveUp(err)}
}

// isGone reports whether a server has removed or replaced the part. A store reports that by itself.
func (p *Part) isGone() bool {
	if p.Dir.Slow() {
		return false
	}
	ctx := context.Background() // local calls do not wait
	_, err := p.Dir.Stat(ctx)
	return vfs.IsMissing(err) || p.replaced(ctx)
}

// IsDamage tells lost data from what may pass, such as a lack of memory or of permission.
func IsDamage(err error) bool {
	return (errors.Is(err, errs.ErrCorrupt) || errors.Is(err, syscall.EIO)) && !vfs.IsInterruption(err)
}

type fileError struct {
	table, part, file string
	err               error
}

func (e *fileError) Error() string {
	return fmt.Sprintf("table %s, part %s, file %s: %v", e.table, e.part, e.file, e.err)
}

func (e *fileError) Unwrap() error { return e.err }
