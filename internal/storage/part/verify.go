package part

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// Verify reads a whole file and checks it against checksums.txt. A projection is checked file by file.
func (p *Part) Verify(ctx context.Context, name string) error {
	files, err := p.files(ctx)
	if err != nil {
		return err
	}
	listed, ok := files.find(name)
	switch {
	case !ok:
		return p.Blame(name, fs.ErrNotExist)
	case !files.hashed():
		return p.Blame(checksumsFile, fs.ErrNotExist)
	case strings.HasSuffix(name, projectionSuffix):
		return p.verifyProjection(ctx, name)
	}
	file, err := p.open(ctx, listed)
	if err != nil {
		return err
	}
	defer vfs.Release(file)
	hash, err := filehash.OfFile(ctx, file)
	if err == nil && hash != listed.hash {
		err = errHash
	}
	return p.Blame(name, err)
}

func (p *Part) verifyProjection(ctx context.Context, name string) error {
	at := p.nested(name)
	if _, err := at.Dir.Stat(ctx); err != nil {
		return p.Blame(name, err)
	}
	projection, err := p.cache.Open(ctx, at)
	if err != nil {
		return err
	}
	defer p.cache.Forget([]*Part{projection})
	return projection.VerifyAll(ctx)
}

// VerifyAll checks the part's list of columns and every file, and returns the first fault.
func (p *Part) VerifyAll(ctx context.Context) error {
	files, err := p.Files(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := p.Verify(ctx, file.Name); err != nil {
			return err
		}
	}
	_, _, err = p.loadSchema(ctx)
	return err
}

// VerifySchema reads the part's list of columns anew, and checks it against its files.
func (p *Part) VerifySchema(ctx context.Context) error {
	schema, _, err := p.loadSchema(ctx)
	if err != nil {
		return err
	}
	for _, column := range schema.Columns {
		if _, err := column.Type(); errors.Is(err, errs.ErrCorrupt) {
			return err
		}
	}
	return nil
}

// VerifyMetadata checks what every read of the part depends on: its columns and its granules.
func (p *Part) VerifyMetadata(ctx context.Context) error {
	if _, err := p.Schema(ctx); err != nil {
		return err
	}
	_, err := p.Granules(ctx)
	return err
}

// VerifySizes checks that each file is there and of the right size, without reading any.
func (p *Part) VerifySizes(ctx context.Context) error {
	files, err := p.Files(ctx)
	if err != nil {
		return err
	}
	for _, file := range files {
		info, err := p.Dir.Join(file.Name).Stat(ctx)
		if err == nil && !info.Dir {
			err = file.checkSize(info.Size)
		}
		if err != nil {
			return p.Blame(file.Name, err)
		}
	}
	return nil
}
