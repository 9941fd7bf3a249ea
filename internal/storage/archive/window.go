package archive

import (
	"context"
	"io"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Sizes of reads. Smaller ones cost round trips to a store, and larger ones bytes that nobody wants.
const (
	headerWindow    = 16 << 10 // a header, and the small members after it
	streamWindow    = 4 << 20
	directoryWindow = 32 << 20 // all of a zip's directory, as a rule
	nearby          = 64 << 10 // a gap that costs less to read than to skip
)

// windowsAhead keeps a store busy while a stream is decoded.
const windowsAhead = 4

// A window serves the small reads of decoders from few large ones, which double while the reads go
// forward in short steps. One goroutine uses it, for as long as its context lasts.
type window struct {
	ctx         context.Context
	file        vfs.File
	least, last int64 // sizes of reads
	streamEnd   int64 // everything up to here will be read, and so is fetched ahead
	start       int64
	data        []byte // may be a view of the file
	failure     error  // of the file, as against its contents

	reads, bytes int64 // so far
}

func newWindow(ctx context.Context, file vfs.File, least int64) *window {
	return &window{ctx: ctx, file: file, least: least}
}

// stream returns a reader of bytes that will all be read, in order.
func (w *window) stream(off, size int64) *io.SectionReader {
	w.streamEnd = min(off+size, w.file.Size())
	return io.NewSectionReader(w, off, size)
}

// ReadAt implements [io.ReaderAt].
func (w *window) ReadAt(p []byte, off int64) (n int, err error) {
	w.failure = errs.Guard(func() error {
		for at := off; n < len(p) && at < w.file.Size(); at = off + int64(n) {
			if at < w.start || at >= w.start+int64(len(w.data)) {
				if err := w.moveTo(at); err != nil {
					return err
				}
			}
			n += copy(p[n:], w.data[at-w.start:])
		}
		return nil
	})
	if w.failure == nil && n < len(p) {
		return n, io.EOF
	}
	return n, w.failure
}

func (w *window) moveTo(off int64) (err error) {
	if w.ctx.Err() != nil {
		return errs.OfContext(w.ctx)
	}
	size := w.least
	if gap := off - w.start - int64(len(w.data)); gap >= 0 && gap <= nearby {
		size = max(size, min(2*w.last, streamWindow))
	}
	ahead := size // a store would add to a read that is not announced
	if left := w.streamEnd - off; left > 0 {
		size, ahead = min(left, streamWindow), min(left, windowsAhead*streamWindow)
	}
	w.file.Prefetch(w.ctx, off, ahead)
	w.reads, w.bytes = w.reads+1, w.bytes+size
	w.start, w.last = off, size
	w.data, err = w.file.Bytes(w.ctx, off, int(min(size, w.file.Size()-off)), nil)
	return err
}
