package part

import (
	"context"
	"io/fs"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// Bounds on the files that are read whole, far above what ClickHouse writes.
const (
	maxMetadata = 256 << 20 // lists of files, columns and streams
	maxIndex    = 1<<31 - 1 // marks and keys
)

var errHash = errs.Corrupt("its hash is not the one in checksums.txt")

// open opens a file and checks its size.
func (p *Part) open(ctx context.Context, listed FileInfo) (vfs.File, error) {
	file, err := p.Dir.Join(listed.Name).OpenSized(ctx, listed.Stored)
	if err != nil {
		return nil, p.Blame(listed.Name, err)
	}
	if err := listed.checkSize(file.Size()); err != nil {
		vfs.Release(file)
		return nil, p.Blame(listed.Name, err)
	}
	return file, nil
}

func (f FileInfo) checkSize(size int64) error {
	if size != f.Stored {
		return errs.Corrupt("it has %d bytes, but checksums.txt says %d", size, f.Stored)
	}
	return nil
}

// openShared opens a file through the cache.
func (p *Part) openShared(ctx context.Context, listed FileInfo) (vfs.File, error) {
	if file := p.heldFile(listed.Name); file != nil {
		return file, nil
	}
	file, err := p.cache.files.Open(ctx, vfs.Key{Owner: p.id, Name: listed.Name}, func() (vfs.File, error) {
		file, err := p.open(ctx, listed)
		if err == nil && p.replaced(ctx) { // its frames would pass their own checksums
			vfs.Release(file)
			return nil, p.Blame(listed.Name, vfs.ErrChanged)
		}
		return file, err
	})
	if err != nil {
		return nil, err
	}
	p.holdFile(listed.Name, file)
	return file, nil
}

// ReadFile returns the verified bytes of a file that checksums.txt must list. They are not cached.
func (p *Part) ReadFile(ctx context.Context, name string) ([]byte, error) {
	data, ok, err := p.readOptional(ctx, name)
	if err == nil && !ok {
		err = p.Blame(name, fs.ErrNotExist)
	}
	return data, err
}

func (p *Part) readOptional(ctx context.Context, name string) (data []byte, ok bool, err error) {
	files, err := p.files(ctx)
	if err != nil {
		return nil, false, err
	}
	listed, ok := files.find(name)
	if !ok {
		return nil, false, nil
	}
	file, err := p.open(ctx, listed)
	if err != nil {
		return nil, false, err
	}
	defer vfs.Release(file)
	if file.Size() > maxIndex {
		return nil, false, p.Blame(name, errs.Limit("the file has more than %d bytes", maxIndex))
	}
	data, err = vfs.ReadAll(ctx, file)
	if err == nil && files.hashed() && filehash.Of(data) != listed.hash {
		err = errHash
	}
	return data, err == nil, p.Blame(name, err)
}

func (p *Part) decode(name string, stored []byte) ([]byte, error) {
	var reader frame.Reader
	reader.SetKeys(p.cache.Keys)
	data, err := reader.ReadAll(frame.Memory(stored), maxIndex)
	return data, p.Blame(name, err)
}

// A Blob is the decoded contents of a small file. Blobs are not cached: see [Cached].
type Blob struct {
	File string // for [Part.Blame]; empty if the part has no such file
	Data []byte
}

func (p *Part) blob(ctx context.Context, name string) (Blob, error) {
	data, ok, err := p.readOptional(ctx, name)
	if !ok {
		return Blob{}, err
	}
	return Blob{name, data}, nil
}

// PrimaryIndex returns the key of each granule's first row and, if [Granules.FinalMark], of the
// part's last row, one after another in single-value form.
func (p *Part) PrimaryIndex(ctx context.Context) (Blob, error) {
	index, err := p.blob(ctx, "primary.cidx")
	if err != nil {
		return Blob{}, err
	}
	if index.File == "" {
		return p.blob(ctx, "primary.idx")
	}
	index.Data, err = p.decode(index.File, index.Data)
	return index, err
}

// PartitionValue returns the value of each expression of the partition key.
func (p *Part) PartitionValue(ctx context.Context) (Blob, error) { return p.blob(ctx, "partition.dat") }

// MinMax returns the least and the greatest value of a column that the partition key uses.
// A Dated part has the range of its date in its name instead.
func (p *Part) MinMax(ctx context.Context, column string) (Blob, error) {
	files, err := p.files(ctx)
	if err != nil {
		return Blob{}, err
	}
	name := "minmax_" + Escape(column) + ".idx"
	if _, ok := files.find(name); !ok {
		name = "minmax_" + hashedName(Escape(column)) + ".idx"
	}
	return p.blob(ctx, name)
}
