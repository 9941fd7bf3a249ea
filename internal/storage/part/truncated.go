package part

import (
	"context"
	"errors"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A truncatedFile has the size that it should have. Reading beyond what is left of it fails.
type truncatedFile struct {
	vfs.File
	size int64
}

func (f truncatedFile) Size() int64 { return f.size }

// AllowTruncated takes the results of OpenStream or OpenCompact, and opens the file after all if its
// only fault is that its end is cut off. The frames before the cut have checksums of their own.
func (p *Part) AllowTruncated(ctx context.Context, stream Stream, refusal error) (Stream, error) {
	if stream.Name == "" || !errors.Is(refusal, errs.ErrCorrupt) {
		return stream, refusal
	}
	files, err := p.files(ctx)
	if err != nil {
		return Stream{}, err
	}
	file, err := p.Dir.Join(stream.Name).Open(ctx)
	if err != nil {
		return Stream{}, refusal
	}
	listed, _ := files.find(stream.Name)
	if file.Size() >= listed.Stored || p.replaced(ctx) {
		vfs.Release(file)
		return Stream{}, refusal
	}
	stream.File = truncatedFile{file, listed.Stored}
	return stream, nil
}
