package archive

import (
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	methodBzip2   = 12
	flagEncrypted = 1
	maxLinkText   = 4096
)

func (a *Archive) indexZip(ctx context.Context) error {
	reader, err := zip.NewReader(vfs.NewReader(context.WithoutCancel(ctx), a.file), a.file.Size()) // it outlives the statement
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {                                        // the tree vets names itself
		return damaged(err)
	}
	reader.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(maxWindow)))
	reader.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	for _, member := range reader.File {
		name := strings.ReplaceAll(member.Name, `\`, "/") // as some Windows tools write them
		switch {
		case strings.HasSuffix(name, "/") || member.Mode().IsDir():
			err = a.tree.AddDir(name)
		case member.Mode()&fs.ModeSymlink != 0 && member.UncompressedSize64 <= maxLinkText:
			err = a.addZipLink(ctx, name, member)
		default:
			err = a.tree.AddFile(name, int64(member.UncompressedSize64), func(ctx context.Context) (vfs.File, error) { return a.openZipMember(ctx, member) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) addZipLink(ctx context.Context, name string, member *zip.File) error {
	file, err := a.openZipMember(ctx, member)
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

func (a *Archive) openZipMember(_ context.Context, member *zip.File) (vfs.File, error) {
	if member.Flags&flagEncrypted != 0 {
		return nil, errs.Unsupported("zip archives with a password; unpack it and open the folder")
	}
	if err := a.retain(); err != nil {
		return nil, err
	}
	defer vfs.Release(a.file)

	// Small members are copied even if they are stored, since that checks their CRC.
	if member.Method == zip.Store && member.UncompressedSize64 > vfs.SmallFile {
		off, err := member.DataOffset()
		if err != nil {
			return nil, damaged(err)
		}
		return a.section(off, int64(member.UncompressedSize64))
	}
	stream, err := member.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, errs.Unsupported("zip compression method %d; unpack the archive and open the folder", member.Method)
	}
	if err != nil {
		return nil, damaged(err)
	}
	defer vfs.Release(stream)
	file, err := a.system.Copy(stream)
	return file, damaged(err)
}
