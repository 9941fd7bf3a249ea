package part

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	indexPrefix = "skp_idx_"
	packedFile  = "skp_idx.packed"
	postings    = ".pst.idx" // the one index file that has no frames
)

// OpenIndex opens a file of a skip index, and returns false if the part lacks it. The suffix is
// ".idx", or ".idx2" for minmax, or ".dct.idx" or ".pst.idx" for the further files of a text index.
// There is a mark for each granule of the index.
func (p *Part) OpenIndex(ctx context.Context, index, suffix string) (Stream, bool, error) {
	files, err := p.files(ctx)
	if err != nil {
		return Stream{}, false, err
	}
	extension := path.Ext(suffix)
	suffix = strings.TrimSuffix(suffix, extension)
	// Older releases do not escape the name.
	streams := []string{indexPrefix + Escape(index) + suffix, indexPrefix + index + suffix}
	for _, stream := range streams {
		if data, ok := files.findStream(stream, extension); ok {
			opened, err := p.openIndexFile(ctx, data, files.hashed() && suffix+extension == postings)
			return opened, err == nil, err
		}
	}
	if _, ok := files.find(packedFile); !ok {
		return Stream{}, false, nil
	}
	return p.openPackedIndex(ctx, streams, extension)
}

func (p *Part) openIndexFile(ctx context.Context, data FileInfo, verify bool) (Stream, error) {
	if verify {
		_, err := Cached(ctx, p, Key{Kind: "verified", Name: data.Name}, func() (bool, int64, error) {
			return true, 0, p.Verify(ctx, data.Name)
		})
		if err != nil {
			return Stream{}, err
		}
	}
	marks, err := p.loadMarks(ctx, data, 1, p.ReadFile)
	if err != nil {
		return Stream{}, err
	}
	return p.openData(ctx, data, marks)
}

func (p *Part) openPackedIndex(ctx context.Context, streams []string, extension string) (Stream, bool, error) {
	members, err := Cached(ctx, p, Key{Kind: "packed"}, func() (map[string][]byte, int64, error) {
		archive, err := p.ReadFile(ctx, packedFile)
		if err != nil {
			return nil, 0, err
		}
		members, err := parsePacked(archive)
		return members, int64(len(archive)), p.Blame(packedFile, err)
	})
	if err != nil {
		return Stream{}, false, err
	}
	read := func(_ context.Context, name string) ([]byte, error) {
		if member, ok := members[name]; ok {
			return member, nil
		}
		return nil, p.Blame(packedFile+"/"+name, fs.ErrNotExist)
	}
	for _, stream := range streams {
		for _, name := range []string{stream + extension, hashedName(stream) + extension} {
			if member, ok := members[name]; ok {
				marks, err := p.loadMarks(ctx, FileInfo{Name: name, Size: Size{Stored: int64(len(member))}}, 1, read)
				return Stream{vfs.Memory(member), packedFile + "/" + name, marks, p.cache.Keys}, err == nil, err
			}
		}
	}
	return Stream{}, false, nil
}

// parsePacked reads an archive of small files. It has a version byte and a 64-bit count, then for
// each member a name and its 64-bit offset, size and (in version 1) decoded size, then the members.
func parsePacked(archive []byte) (map[string][]byte, error) {
	c := cursor{rest: archive}
	version := c.uint8()
	if version > 1 {
		return nil, errs.Unsupported("version %d of packed files", version)
	}
	members := map[string][]byte{}
	for n := c.uint64(); n > 0 && !c.failed; n-- {
		name, offset, size := c.string(), c.uint64(), c.uint64()
		if version == 1 {
			c.uint64()
		}
		body := cursor{rest: archive}
		body.take(offset)
		members[name] = body.take(size)
		c.failed = c.failed || body.failed
	}
	c.rest = nil
	return members, c.finish()
}
