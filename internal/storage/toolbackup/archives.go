package toolbackup

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/cache"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lock"
	"github.com/mergetree/mergetree/internal/storage/archive"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// maxArchives is above the 3,000 parts that ClickHouse allows a partition, and far below the
	// mappings that Linux allows a process.
	maxArchives = 4096
	// maxUnpacking bounds the memory of the decoders, each of which has a window of megabytes.
	maxUnpacking = 8
)

// archives keeps those open that were used last.
type archives struct {
	system    *vfs.System
	open      *cache.LRU[*archiveFile, *archive.Archive]
	unpacking chan struct{}
	closed    atomic.Bool
}

// An archiveFile is one that a table's description names.
type archiveFile struct {
	opening    lock.Mutex
	path       vfs.Path
	compressed bool
}

func newArchives(system *vfs.System) *archives {
	return &archives{
		system: system, unpacking: make(chan struct{}, maxUnpacking),
		open: cache.New[*archiveFile](maxArchives, (*archive.Archive).Close),
	}
}

func (a *archives) close() {
	a.closed.Store(true)
	a.open.Clear()
}

// root returns the archive's top directory.
func (a *archives) root(ctx context.Context, file *archiveFile) (vfs.Path, error) {
	if err := file.opening.Lock(ctx); err != nil {
		return vfs.Path{}, err
	}
	defer file.opening.Unlock()
	if known, ok := a.open.Get(file); ok {
		return known.Root(), nil
	}
	if file.compressed {
		select {
		case a.unpacking <- struct{}{}:
			defer func() { <-a.unpacking }()
		case <-ctx.Done():
			return vfs.Path{}, errs.OfContext(ctx)
		}
	}
	opened, err := archive.Open(ctx, a.system, file.path, archive.Options{Piece: true})
	if vfs.IsMissing(err) {
		err = errs.Corrupt("%s is missing", file.path)
	} else if errors.Is(err, archive.ErrNotArchive) {
		err = errs.Corrupt("%w", err)
	}
	if err != nil {
		return vfs.Path{}, err
	}
	if a.open.Put(file, opened, 1); a.closed.Load() {
		a.open.Clear()
		return vfs.Path{}, fs.ErrClosed
	}
	return opened.Root(), nil
}
