package place

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/mergetree/mergetree/internal/base/lock"
	"github.com/mergetree/mergetree/internal/storage/archive"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/toolbackup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// mounts keeps archives and backups open for as long as their files stay the same.
type mounts struct {
	system   *vfs.System
	base     vfs.Path // the base backup, if the user named it
	password string   // of zip archives
	keys     *crypt.Keys
	unwrap   func(context.Context, vfs.Path) (vfs.Path, error) // see [Place.unwrapFile]

	mu   lock.Mutex
	open map[vfs.Path]*mount // by the archive's file or the backup's list; nil once closed
}

type mount struct {
	stamp   vfs.Stamp
	hash    filehash.Hash // taken if the stamp can prove nothing
	archive *archive.Archive
	backup  *backup.Backup
	tool    *toolbackup.Backup
}

func newMounts(system *vfs.System) *mounts {
	return &mounts{system: system, open: map[vfs.Path]*mount{}}
}

func (m *mounts) close() {
	m.mu.MustLock()
	defer m.mu.Unlock()
	for _, mounted := range m.open {
		mounted.close()
	}
	m.open = nil
}

func (m *mount) close() {
	if m.archive != nil {
		m.archive.Close()
	}
	if m.tool != nil {
		m.tool.Close()
	}
}

// get returns the mount of file, which load fills unless it is known.
func (m *mounts) get(ctx context.Context, file vfs.Path, w *vfs.Watch, load func(*mount) error) (*mount, error) {
	info, err := w.Stat(ctx, file)
	if err != nil {
		return nil, err
	}
	if err := m.mu.Lock(ctx); err != nil {
		return nil, err
	}
	defer m.mu.Unlock()
	if m.open == nil {
		return nil, fs.ErrClosed
	}
	old := m.open[file]
	if old != nil && old.stamp.Proves(info.Stamp) {
		return old, nil
	}
	mounted := &mount{stamp: info.Stamp}
	if !info.Stamp.Proves(info.Stamp) || old != nil && old.hash != (filehash.Hash{}) {
		if mounted.hash, err = hashFile(ctx, file); err != nil {
			return nil, err
		}
		if old != nil && old.hash == mounted.hash && old.stamp.Matches(info.Stamp) {
			old.stamp = info.Stamp
			return old, nil
		}
	}
	if old != nil {
		m.drop(file)
	}
	if err := load(mounted); err != nil {
		return nil, err
	}
	m.open[file] = mounted
	return mounted, nil
}

// drop closes a mount, and forgets the backups that may have been read through it.
func (m *mounts) drop(file vfs.Path) {
	for other, mounted := range m.open {
		if other == file || mounted.archive == nil {
			mounted.close()
			delete(m.open, other)
		}
	}
}

func hashFile(ctx context.Context, path vfs.Path) (filehash.Hash, error) {
	file, err := path.Open(ctx)
	if err != nil {
		return filehash.Hash{}, err
	}
	defer vfs.Release(file)
	return filehash.OfFile(ctx, file)
}

// openOrUnwrap tries again if a file that cannot be opened is a stub or encrypted. Asking first
// would cost every other file a request.
func (m *mounts) openOrUnwrap(ctx context.Context, file vfs.Path, open func(vfs.Path) error) error {
	failure := open(file)
	if failure == nil {
		return nil
	}
	switch contents, err := m.unwrap(ctx, file); {
	case err != nil:
		return fmt.Errorf("%s: %w", file, err)
	case contents != file:
		return open(contents)
	}
	return failure
}

// archive returns the top directory of an archive.
func (m *mounts) archive(ctx context.Context, file vfs.Path, w *vfs.Watch) (vfs.Path, error) {
	mounted, err := m.get(ctx, file, w, func(mounted *mount) error {
		return m.openOrUnwrap(ctx, file, func(file vfs.Path) (err error) {
			mounted.archive, err = archive.Open(ctx, m.system, file, archive.Options{Password: m.password})
			return err
		})
	})
	if err != nil {
		return vfs.Path{}, err
	}
	return mounted.archive.Root(), nil
}

// backup returns the directory that the backup in dir stands for. opened is the path that led to it.
func (m *mounts) backup(ctx context.Context, dir, opened vfs.Path, w *vfs.Watch) (vfs.Path, error) {
	b, err := m.openBackup(ctx, dir, opened, w)
	if err != nil {
		return vfs.Path{}, err
	}
	return b.Root(), nil
}

func (m *mounts) openBackup(ctx context.Context, dir, opened vfs.Path, w *vfs.Watch) (*backup.Backup, error) {
	mounted, err := m.get(ctx, dir.Join(backup.ListFile), w, func(mounted *mount) error {
		return m.openOrUnwrap(ctx, dir.Join(backup.ListFile), func(list vfs.Path) (err error) {
			mounted.backup, err = backup.Open(ctx, list.Parent(), m.keys, func(ctx context.Context, b *backup.Backup) (*backup.Backup, error) {
				return m.findBase(ctx, b, dir, opened)
			})
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return mounted.backup, nil
}

// toolBackup returns the directory that a backup of clickhouse-backup stands for.
func (m *mounts) toolBackup(ctx context.Context, dir vfs.Path, options toolbackup.Options, w *vfs.Watch) (vfs.Path, error) {
	mounted, err := m.get(ctx, dir.Join(toolbackup.ListFile), w, func(mounted *mount) (err error) {
		mounted.tool, err = toolbackup.Open(ctx, m.system, dir, options)
		return err
	})
	if err != nil {
		return vfs.Path{}, err
	}
	return mounted.tool.Root(), nil
}
