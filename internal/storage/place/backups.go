package place

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/toolbackup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/storage/vfs/filehash"
)

// openBackup returns the place of the backup in dir.
func (p *Place) openBackup(ctx context.Context, dir vfs.Path, w *vfs.Watch) (layout, error) {
	root, err := p.mounts.backup(ctx, dir, p.path, w)
	switch {
	case err != nil:
		return nil, err
	case root.Join(shardsFolder).IsDir(ctx):
		return p.openCluster(ctx, root, "", "")
	case root.Join("metadata").IsDir(ctx) || root.Join("data").IsDir(ctx):
		return p.backupAt(root), nil
	}
	return nil, errs.Unsupported("%s is a backup that holds no database or table", dir)
}

func (p *Place) backupAt(root vfs.Path) *dataDirectory {
	return &dataDirectory{place: p, root: root, server: unrecorded, inBackup: true}
}

// openToolBackup returns the place of what clickhouse-backup wrote in dir.
func (p *Place) openToolBackup(ctx context.Context, dir vfs.Path, w *vfs.Watch) (layout, error) {
	root, err := p.mounts.toolBackup(ctx, dir, toolbackup.Options{Disks: p.disks, Base: p.mounts.base, Objects: p.objectDiskPath}, w)
	if err != nil {
		return nil, err
	}
	found := p.backupAt(root)
	found.byTool = true
	return found, nil
}

// directoriesInBackup returns none for an empty table. A backup gathers the parts of all disks.
func (f *Folders) directoriesInBackup(ctx context.Context, w *vfs.Watch) (dirs []Directory, err error) {
	hosts := []vfs.Path{f.spec.root}
	if f.spec.replicas != (vfs.Path{}) && (f.traits.Replicated || !f.spec.oneReplica) {
		if hosts, err = f.spec.replicas.Folders(ctx); err != nil {
			return nil, err
		}
	}
	hasMutations := false // which every replica may list
	for _, host := range hosts {
		dir := host.Join(f.folder)
		if _, err := w.Stat(ctx, dir); err == nil {
			dirs = append(dirs, Directory{Path: dir, SkipMutations: hasMutations})
			hasMutations = hasMutations || dir.Join(backup.MutationsFolder).IsDir(ctx)
		} else if !vfs.IsMissing(err) {
			return nil, err
		}
	}
	if len(dirs) == 0 {
		return nil, f.checkNotRefreshed(ctx, w)
	}
	return dirs, f.checkReplicasAgree(ctx, dirs)
}

// checkNotRefreshed tells an empty table from one whose rows a backup leaves out, which takes every definition.
func (f *Folders) checkNotRefreshed(ctx context.Context, w *vfs.Watch) error {
	view, ok := f.place.backupAt(f.spec.root).index(ctx, w).refreshedBy[f.spec.Stored]
	if !ok {
		return errs.OfContext(ctx)
	}
	return errs.Unsupported("the backup leaves out its rows, since the refreshable view %s.%s replaces them; "+
		"make one with backup_data_from_refreshable_materialized_view_targets = 1", view.Database, view.Name)
}

// checkReplicasAgree makes sure that a part's name stands for the same rows on every replica, so
// that each is counted once. Unless the table is replicated, they must also have the same parts.
func (f *Folders) checkReplicasAgree(ctx context.Context, dirs []Directory) error {
	if len(dirs) < 2 {
		return nil
	}
	var files []vfs.Path
	var counts []int
	for _, dir := range dirs {
		entries, err := dir.Path.List(ctx)
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry vfs.Entry) bool { return !isPart(entry) })
		for _, entry := range entries {
			files = append(files, dir.Path.Join(entry.Name+"/checksums.txt"))
		}
		counts = append(counts, len(entries))
	}
	hashes := make([]filehash.Hash, len(files))
	if err := vfs.SideBySide(ctx, len(files), func(i int) (err error) {
		hashes[i], err = hashFile(ctx, files[i])
		return err
	}); err != nil {
		return err
	}
	differ := errs.Unsupported("its rows differ from replica to replica; open the folder of one, in %s", f.spec.replicas)
	byPart := map[string]filehash.Hash{}
	for i, file := range files {
		if other, seen := byPart[file.Parent().Base()]; seen && other != hashes[i] {
			return differ
		}
		byPart[file.Parent().Base()] = hashes[i]
	}
	if !f.traits.Replicated && slices.Min(counts) < len(byPart) {
		return differ
	}
	return nil
}
