package part

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/codec"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

const copyChunk = 4 << 20

// ErrEncrypted says that a part was not copied because its frames need a key.
var ErrEncrypted = errors.New("the part is encrypted")

// Copy lends the bytes of each file to out, piece by piece, and verifies them meanwhile. The files
// of a projection have a slash in their names. Those that tie the part to its server are left out.
func (p *Part) Copy(ctx context.Context, out func(name string, data []byte) error) error {
	files, err := p.files(ctx)
	if err != nil {
		return err
	}
	for _, name := range []string{checksumsFile, "columns.txt", "columns_substreams.txt", codecFile} {
		text, err := p.Dir.Join(name).ReadFile(ctx, maxMetadata)
		switch _, listed := files.find(name); {
		case listed || vfs.IsMissing(err) && name != checksumsFile:
			continue
		case err != nil:
			return p.Blame(name, err)
		case name == checksumsFile && filehash.Of(text) != files.fingerprint:
			return p.Blame(name, vfs.ErrChanged)
		}
		if err := out(name, text); err != nil {
			return err
		}
	}
	for _, listed := range files.sorted {
		copyOne := p.copyFile
		if strings.HasSuffix(listed.Name, projectionSuffix) {
			copyOne = p.copyProjection
		}
		if err := copyOne(ctx, listed, out); err != nil {
			return err
		}
	}
	if err := p.VerifySchema(ctx); err != nil { // which no checksum covers
		return err
	}
	return p.VerifyMetadata(ctx)
}

func (p *Part) copyProjection(ctx context.Context, listed FileInfo, out func(string, []byte) error) error {
	at := p.nested(listed.Name)
	if _, err := at.Dir.Stat(ctx); err != nil {
		return p.Blame(listed.Name, err)
	}
	projection, err := p.cache.Open(ctx, at)
	if err != nil {
		return err
	}
	defer p.cache.Forget([]*Part{projection})
	return projection.Copy(ctx, func(name string, data []byte) error { return out(listed.Name+"/"+name, data) })
}

func (p *Part) copyFile(ctx context.Context, listed FileInfo, out func(string, []byte) error) error {
	file, err := p.open(ctx, listed)
	if err != nil {
		return err
	}
	defer vfs.Release(file)
	size, nextFrame := file.Size(), int64(0)
	if !listed.Compressed && !strings.HasSuffix(listed.Name, ".cidx") && !strings.Contains(listed.Name, ".cmrk") {
		nextFrame = size
	}
	var digest filehash.Digest
	buf := make([]byte, min(size, copyChunk))
	for off := int64(0); off == 0 || off < size; off += copyChunk {
		end := min(off+copyChunk, size)
		file.Prefetch(ctx, end, min(size-end, 4*copyChunk))
		err := errs.Guard(func() error {
			data, err := file.Bytes(ctx, off, int(end-off), buf)
			if err != nil {
				return err
			}
			buf = append(buf[:0], data...) // so that the bytes which are hashed are those which are written
			for nextFrame < end && err == nil {
				nextFrame, err = skipPlainFrame(ctx, file, nextFrame)
			}
			return err
		})
		if err != nil {
			return p.Blame(listed.Name, err)
		}
		digest.Add(buf)
		if err := out(listed.Name, buf); err != nil {
			return err
		}
	}
	if digest.Sum() != listed.hash {
		return p.Blame(listed.Name, errHash)
	}
	return nil
}

// skipPlainFrame returns where the next frame begins, or the end of a file that turns out to hold none.
func skipPlainFrame(ctx context.Context, file vfs.File, at int64) (int64, error) {
	const hashSize, longestChain = 16, 32
	at += hashSize
	if at+codec.HeaderSize >= file.Size() {
		return file.Size(), nil
	}
	head, err := file.Bytes(ctx, at, int(min(file.Size()-at, codec.HeaderSize+longestChain)), nil)
	if err != nil {
		return 0, err
	}
	header, malformed := codec.ParseHeader(head)
	if malformed != nil {
		return file.Size(), nil
	}
	methods := head[:1]
	if chain := head[codec.HeaderSize:]; header.Method == codec.Multiple {
		methods = chain[1:min(1+int(chain[0]), len(chain))]
	}
	if slices.Contains(methods, byte(codec.AES128)) || slices.Contains(methods, byte(codec.AES256)) {
		return 0, ErrEncrypted
	}
	return at + codec.HeaderSize + int64(header.Payload), nil
}
