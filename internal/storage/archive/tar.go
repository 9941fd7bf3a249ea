package archive

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const tarBlock = 512

func isTarHeader(block []byte) bool {
	const magicAt = 257
	return len(block) > magicAt && bytes.HasPrefix(block[magicAt:], []byte("ustar"))
}

// A member is a file of a tar.
type member struct {
	size int64
	open func(context.Context) (vfs.File, error)
}

// A tarWalk goes through a tar's headers, and fills a tree.
type tarWalk struct {
	reader   *tar.Reader
	position func() int64 // in the tar
	end      int64        // of the last member
	tree     *vfs.Tree
	files    map[string]member // for hard links, which mutations and FREEZE make many of
}

func (a *Archive) walk(source io.Reader, position func() int64) *tarWalk {
	return &tarWalk{reader: tar.NewReader(source), position: position, tree: a.tree, files: map[string]member{}}
}

func (a *Archive) indexTar(source *window) error {
	whole := io.NewSectionReader(source, 0, a.file.Size())
	walk := a.walk(whole, func() int64 {
		off, _ := whole.Seek(0, io.SeekCurrent) // cannot fail
		return off
	})
	for fetched := int64(0); ; {
		if walk.end >= fetched && source.reads >= readsPerStretch && a.Root().Slow() && !a.Piece {
			fetched = prefetchHeaders(source, walk.end)
		}
		header, err := walk.nextFile()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			off, size := walk.position(), header.Size
			err = walk.add(header.Name, member{size, func(context.Context) (vfs.File, error) { return a.section(a.file, off, size) }})
		}
		if err != nil {
			return source.damaged(err)
		}
	}
}

// nextFile stops before the bytes of the next file that has any, which the caller adds.
func (w *tarWalk) nextFile() (*tar.Header, error) {
	for {
		header, err := w.reader.Next()
		// Only the closing block of zeros shows that no part was cut off.
		if errors.Is(err, io.EOF) && w.position() < w.end+tarBlock {
			return nil, errs.Corrupt("the archive is cut short")
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // the tree vets names itself
			return nil, err
		}
		if w.end = w.position(); header.Typeflag == tar.TypeReg && !isSparse(header) {
			w.end += (header.Size + tarBlock - 1) / tarBlock * tarBlock
			return header, nil
		}
		if err := w.addOther(header); err != nil {
			return nil, err
		}
	}
}

func (w *tarWalk) add(name string, m member) error {
	w.files[path.Clean(name)] = m
	return w.tree.AddFile(name, m.size, m.open)
}

func (w *tarWalk) addOther(header *tar.Header) error {
	switch {
	case header.Typeflag == tar.TypeDir:
		return w.tree.AddDir(header.Name)
	case header.Typeflag == tar.TypeSymlink:
		return w.tree.AddLink(header.Name, header.Linkname)
	case header.Typeflag == tar.TypeLink:
		m, ok := w.files[path.Clean(header.Linkname)]
		if !ok {
			return errs.Corrupt("%s is a link to %s, which the archive lacks", header.Name, header.Linkname)
		}
		return w.add(header.Name, m)
	case isSparse(header):
		return w.add(header.Name, member{header.Size, func(context.Context) (vfs.File, error) {
			return nil, errs.Unsupported("files that tar --sparse has packed; unpack the archive and open the folder")
		}})
	}
	return nil
}

func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}
