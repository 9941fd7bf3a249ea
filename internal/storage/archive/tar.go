package archive

import (
	"archive/tar"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

func newBzip2Reader(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func (a *Archive) unpackTar(ctx context.Context, decompress func(io.Reader) (io.ReadCloser, error)) error {
	stream, err := decompress(vfs.NewReader(ctx, a.file))
	if err != nil {
		return damaged(err)
	}
	defer vfs.Release(stream)
	plain, err := a.system.Copy(stream)
	if err != nil {
		return damaged(err)
	}
	vfs.Release(a.file)
	a.file = vfs.Share(plain)
	return a.indexTar(ctx)
}

// A member is where a file's bytes lie in a tar.
type member struct {
	off, size int64
	sparse    bool
}

func (a *Archive) indexTar(ctx context.Context) error {
	const blockSize = 512
	source := vfs.NewReader(ctx, a.file)
	reader := tar.NewReader(source)
	members := map[string]member{} // for hard links, which mutations and FREEZE make many of
	var end int64
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// Only the closing block of zeros shows that no part was cut off.
			if a.file.Size() < end+blockSize {
				return errs.Corrupt("the archive is cut short")
			}
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // the tree vets names itself
			return damaged(err)
		}
		off, err := source.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		m := member{off, header.Size, isSparse(header)}
		if end = off; !m.sparse {
			end += (header.Size + blockSize - 1) / blockSize * blockSize
		}
		if err := a.addTarMember(header, m, members); err != nil {
			return err
		}
	}
}

func (a *Archive) addTarMember(header *tar.Header, m member, members map[string]member) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return a.tree.AddDir(header.Name)
	case tar.TypeSymlink:
		return a.tree.AddLink(header.Name, header.Linkname)
	case tar.TypeLink:
		var ok bool
		if m, ok = members[path.Clean(header.Linkname)]; !ok {
			return errs.Corrupt("%s is a link to %s, which the archive lacks", header.Name, header.Linkname)
		}
	case tar.TypeReg, tar.TypeGNUSparse:
	default:
		return nil
	}
	members[path.Clean(header.Name)] = m
	return a.tree.AddFile(header.Name, m.size, func(context.Context) (vfs.File, error) {
		if m.sparse {
			return nil, errs.Unsupported("files that tar --sparse has packed; unpack the archive and open the folder")
		}
		return a.section(m.off, m.size)
	})
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}
