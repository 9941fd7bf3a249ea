package place

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/archive"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// findBase looks for the backup with the UUID that b names. The path that b records was one on
// another machine, and may not lead us anywhere, so it only says which neighbour to try first.
// In a store no other is tried, since each may cost a download.
func (m *mounts) findBase(ctx context.Context, b *backup.Backup, dir, opened vfs.Path) (*backup.Backup, error) {
	var named []vfs.Path
	folders := []vfs.Path{dir.Parent(), opened.Parent()}
	if m.base != (vfs.Path{}) {
		named, folders = append(named, m.base), append(folders, m.base.Parent())
	}
	folders = slices.Compact(folders)
	for _, folder := range folders {
		if name := b.BaseName(); vfs.IsLocal(name) {
			named = append(named, folder.Join(name))
		}
	}
	// The cause is not wrapped, or it might read as a missing file of a part.
	advice := "put it beside it, or name it with the DSN key base_backup"
	for _, candidate := range named {
		base, err := m.backupAt(ctx, candidate)
		if err == nil && base.UUID == b.BaseUUID {
			return base, nil
		}
		if err != nil && candidate == m.base {
			advice = "base_backup: " + err.Error()
		} else if err != nil && !vfs.IsMissing(err) && !errors.Is(err, archive.ErrNotArchive) {
			advice = err.Error()
		}
	}
	for _, folder := range slices.DeleteFunc(folders, vfs.Path.Slow) {
		entries, _ := folder.List(ctx) // a folder that cannot be listed offers no candidates
		for _, entry := range entries {
			if entry.IsJunk() || !entry.Dir && !entry.Link && !archive.HasName(entry.Name) {
				continue
			}
			if base, err := m.backupAt(ctx, folder.Join(entry.Name)); err == nil && base.UUID == b.BaseUUID {
				return base, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is an incremental backup, and its base %s with UUID %s was not found; %s", dir, b.Base, b.BaseUUID, advice)
}

// backupAt returns the backup in a folder or an archive.
func (m *mounts) backupAt(ctx context.Context, path vfs.Path) (_ *backup.Backup, err error) {
	var w vfs.Watch
	dir := path
	if path.IsFile(ctx) {
		if dir, err = m.archive(ctx, path, &w); err != nil {
			return nil, err
		}
		if top, _ := dir.Folders(ctx); len(top) == 1 && !dir.Join(backup.ListFile).IsFile(ctx) {
			dir = top[0]
		}
	}
	return m.openBackup(ctx, dir, path, &w)
}
