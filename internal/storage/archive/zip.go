package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	localMagic      = "PK\x03\x04"
	localHeaderSize = 30 // which ends in the lengths of the name and of the extra field
	maxLinkText     = 4096

	methodLZMA = 14

	flagEncrypted  = 1 << 0
	flagEndMarker  = 1 << 1 // of LZMA
	flagDescriptor = 1 << 3
)

var zipMethods = map[uint16]decompressor{zip.Store: stored, zip.Deflate: unDeflate, 12: unBzip2, 93: unZstd, 95: unXZ}

// A zipMember is an entry of a zip's directory.
type zipMember struct {
	*zip.FileHeader
	header int64 // where its local header is
}

// A directoryReader feeds package zip, which keeps the offset of a local header to itself. Once the
// directory is read it makes every header look empty, so that DataOffset tells that offset without a request.
type directoryReader struct{ source *window }

func (r *directoryReader) ReadAt(p []byte, off int64) (int, error) {
	if r.source != nil {
		return r.source.ReadAt(p, off)
	}
	clear(p)
	copy(p, localMagic)
	return len(p), nil
}

func (a *Archive) indexZip(ctx context.Context) error {
	source := newWindow(ctx, a.file, directoryWindow)
	directory := &directoryReader{source}
	reader, err := zip.NewReader(directory, a.file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the tree vets names itself
		return source.damaged(err)
	}
	directory.source = nil
	for _, file := range reader.File {
		off, err := file.DataOffset()
		if err == nil {
			err = a.addZipMember(ctx, zipMember{&file.FileHeader, off - localHeaderSize})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) addZipMember(ctx context.Context, m zipMember) error {
	name := strings.ReplaceAll(m.Name, `\`, "/") // as some Windows tools write them
	switch {
	case m.header < 0 || m.CompressedSize64 > uint64(a.file.Size()) || m.UncompressedSize64 >= math.MaxInt64:
		return errs.Corrupt("%.200q lies outside the archive", name)
	case strings.HasSuffix(name, "/") || m.Mode().IsDir():
		return a.tree.AddDir(name)
	case m.Mode()&fs.ModeSymlink == 0 || m.UncompressedSize64 > maxLinkText:
		return a.tree.AddFile(name, int64(m.UncompressedSize64), func(ctx context.Context) (vfs.File, error) { return a.openZipMember(ctx, m) })
	}
	file, err := a.openZipMember(ctx, m)
	if err != nil {
		return err
	}
	defer vfs.Release(file)
	target, err := vfs.ReadAll(ctx, file)
	if err != nil {
		return err
	}
	return a.tree.AddLink(name, string(target))
}

func (a *Archive) openZipMember(ctx context.Context, m zipMember) (vfs.File, error) {
	if err := a.retain(a.file); err != nil {
		return nil, err
	}
	defer vfs.Release(a.file)

	// Small members are copied even if they are stored, since that checks their CRC.
	inPlace := m.Method == zip.Store && m.Flags&flagEncrypted == 0 && m.UncompressedSize64 > vfs.SmallFile
	const usualExtra = 128
	wanted := int64(localHeaderSize + len(m.Name) + usualExtra)
	if !inPlace {
		wanted += min(int64(m.CompressedSize64), streamWindow)
	}
	source := newWindow(ctx, a.file, max(wanted, headerWindow))
	var header [localHeaderSize]byte
	if _, err := source.ReadAt(header[:], m.header); err != nil || !bytes.HasPrefix(header[:], []byte(localMagic)) {
		return nil, source.damaged(zip.ErrFormat)
	}
	off := m.header + localHeaderSize + int64(binary.LittleEndian.Uint16(header[26:])) + int64(binary.LittleEndian.Uint16(header[28:]))
	if inPlace {
		return a.section(a.file, off, int64(m.UncompressedSize64))
	}
	return a.unpackZipMember(m, source, source.stream(off, int64(m.CompressedSize64)))
}

func (a *Archive) unpackZipMember(m zipMember, source *window, raw *io.SectionReader) (vfs.File, error) {
	packed, err := a.decrypt(m, raw)
	if errors.Is(err, ErrPassword) || errors.Is(err, errs.ErrUnsupported) {
		return nil, err
	}
	if err != nil {
		return nil, source.damaged(err)
	}
	decompress := zipMethods[packed.method]
	if packed.method == methodLZMA {
		decompress = m.unLZMA
	}
	if decompress == nil {
		return nil, errs.Unsupported("zip compression method %d; unpack the archive and open the folder", packed.method)
	}
	if m.UncompressedSize64 == 0 { // for which some writers start no stream
		return vfs.Memory{}, nil
	}
	stream, err := decompress(packed)
	if err != nil {
		return nil, source.damaged(err)
	}
	sum := crc32.NewIEEE()
	file, err := a.copyExactly(io.TeeReader(stream, sum), int64(m.UncompressedSize64))
	if err != nil {
		return nil, source.damaged(err)
	}
	if err := packed.verify(sum.Sum32()); err != nil {
		vfs.Release(file)
		return nil, source.damaged(err)
	}
	return file, nil
}

// unLZMA turns the header that a zip gives the stream, which is a version, a length and five bytes
// of properties, into that of a .lzma file, which is the properties and a size.
func (m zipMember) unLZMA(r io.Reader) (io.Reader, error) {
	var header [9]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	size := m.UncompressedSize64
	if m.Flags&flagEndMarker != 0 {
		size = math.MaxUint64
	}
	return unLZMA(io.MultiReader(bytes.NewReader(binary.LittleEndian.AppendUint64(header[4:], size)), r))
}
