package place

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/storage/archive"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// mounts keeps archives and backups open for as long as their files stay the same.
type mounts struct {
	system *vfs.System
	base   *vfs.Path // the base backup, if the user named it

	mu   sync.Mutex
	open map[vfs.Path]*mount // by the archive's file or the backup's list; nil once closed
}

type mount struct {
	stamp   vfs.Stamp
	hash    filehash.Hash // taken if the stamp can prove nothing
	archive *archive.Archive
	backup  *backup.Backup
}

func newMounts(system *vfs.System) *mounts {
	return &mounts{system: system, open: map[vfs.Path]*mount{}}
}

func (m *mounts) close() {
	m.mu.Lock()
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
}

// get returns the mount of file, which load fills unless it is known.
func (m *mounts) get(ctx context.Context, file vfs.Path, w *vfs.Watch, load func(*mount) error) (*mount, error) {
	info, err := w.Stat(ctx, file)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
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
	m.open[file].close()
	for other, mounted := range m.open {
		if other == file || mounted.backup != nil {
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

// archive returns the top directory of an archive.
func (m *mounts) archive(ctx context.Context, file vfs.Path, w *vfs.Watch) (vfs.Path, error) {
	mounted, err := m.get(ctx, file, w, func(mounted *mount) (err error) {
		mounted.archive, err = archive.Open(ctx, m.system, file)
		return err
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
	mounted, err := m.get(ctx, dir.Join(backup.ListFile), w, func(mounted *mount) (err error) {
		mounted.backup, err = backup.Open(ctx, dir, func(ctx context.Context, b *backup.Backup) (*backup.Backup, error) {
			return m.findBase(ctx, b, dir, opened)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return mounted.backup, nil
}

// findBase looks for the backup with the UUID that b names. The path that b records was one on
// another machine, and may not lead us anywhere, so it only says which neighbour to try first.
func (m *mounts) findBase(ctx context.Context, b *backup.Backup, dir, opened vfs.Path) (*backup.Backup, error) {
	var candidates []vfs.Path
	folders := []vfs.Path{dir.Parent(), opened.Parent()}
	if m.base != nil {
		if _, err := m.base.Stat(ctx); err != nil {
			return nil, fmt.Errorf("base_backup: %s", err.Error()) // unwrapped, or it would read as a missing file of a part
		}
		candidates, folders = append(candidates, *m.base), append(folders, m.base.Parent())
	}
	var others []vfs.Path
	for _, folder := range slices.Compact(folders) {
		entries, _ := folder.List(ctx) // a folder that cannot be listed offers no candidates
		for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
			switch path := folder.Join(entry.Name); {
			case strings.Contains(b.Base, "/"+entry.Name+"'") || strings.Contains(b.Base, "'"+entry.Name+"'"):
				candidates = append(candidates, path)
			case entry.Dir || entry.Link || hasArchiveName(entry.Name):
				others = append(others, path)
			}
		}
	}
	for _, candidate := range append(candidates, others...) {
		if base := m.backupAt(ctx, candidate); base != nil && base.UUID == b.BaseUUID {
			return base, nil
		}
	}
	return nil, fmt.Errorf("%s is an incremental backup, and its base %s with UUID %s was not found; put it beside it, or name it with the DSN key base_backup",
		dir, b.Base, b.BaseUUID)
}

func hasArchiveName(name string) bool {
	return strings.Contains(name, ".tar") || slices.ContainsFunc([]string{".zip", ".zipx", ".tgz", ".tzst"}, func(suffix string) bool {
		return strings.HasSuffix(name, suffix)
	})
}

// backupAt returns the backup in a folder or an archive, or nil if there is no readable one.
func (m *mounts) backupAt(ctx context.Context, path vfs.Path) *backup.Backup {
	var w vfs.Watch
	dir := path
	if path.IsFile(ctx) {
		var err error
		if dir, err = m.archive(ctx, path, &w); err != nil {
			return nil
		}
		if top, _ := dir.Folders(ctx); len(top) == 1 && !dir.Join(backup.ListFile).IsFile(ctx) {
			dir = top[0]
		}
	}
	b, _ := m.openBackup(ctx, dir, path, &w)
	return b
}
