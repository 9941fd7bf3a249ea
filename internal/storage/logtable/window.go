package logtable

import (
	"context"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/frame"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/serialization"
)

// firstWindow is the size of ClickHouse's largest usual frame.
const firstWindow = 1 << 20

// A window is the next decoded bytes of a file. Only decoding shows how many are needed, so a
// decoder that runs out of them widens the window and tries again.
type window struct {
	path   vfs.Path
	file   vfs.File
	frames frame.Reader
	at     frame.Position // of data
	data   []byte
	used   int  // of data
	wanted int  // the bytes to decode at a time
	atEnd  bool // data reaches the file's end
	blamed bool // decoding has failed in the last range
}

var _ serialization.AppendedStream = (*window)(nil)

func (s *Snapshot) openWindow(ctx context.Context, name string, budget *memory.Budget) (*window, error) {
	info, listed := s.files[name]
	w := &window{path: s.dir.Join(name), file: vfs.Memory(nil), wanted: firstWindow}
	if !listed {
		return nil, errs.Corrupt("file %s is missing", w.path)
	}
	var err error
	if info.Size > 0 {
		if w.file, err = w.path.Open(ctx); err != nil {
			return nil, changedIfMissing(err)
		}
	}
	if w.file.Size() < info.Size {
		vfs.Release(w.file)
		return nil, vfs.ErrChanged
	}
	w.frames.SetBudget(budget)
	w.frames.SetKeys(s.keys)
	w.frames.Reset(vfs.NewInput(ctx, prefix{w.file, info.Size}))
	return w, nil
}

// A prefix is a file without the bytes of unfinished INSERTs.
type prefix struct {
	vfs.File
	size int64
}

func (p prefix) Size() int64 { return p.size }

// Range decodes more only when half of the window is used up, since that may move all of it.
func (w *window) Range(*vector.Arena) (_ []byte, err error) {
	if w.blamed = false; w.atEnd || len(w.data)-w.used >= w.wanted/2 {
		return w.data[w.used:], nil
	}
	if w.used > 0 {
		w.at, w.used = w.frames.After(w.used), 0
	}
	if w.data, err = w.frames.AtLeast(w.at, w.wanted); err != nil {
		return nil, fmt.Errorf("file %s: %w", w.path, err)
	}
	w.atEnd = len(w.data) < w.wanted
	return w.data, nil
}

func (w *window) Advance(n int) { w.used += n }

func (w *window) Blame(err error) error {
	w.blamed = true
	return fmt.Errorf("file %s, from %d bytes after position %v: %w", w.path, w.used, w.at, err)
}

// widen reports whether more bytes may mend the failure.
func (w *window) widen() bool {
	if !w.blamed || w.atEnd {
		return false
	}
	w.wanted, w.blamed = 2*w.wanted, false
	return true
}

func (w *window) close() {
	w.frames.Release()
	vfs.Release(w.file)
}
