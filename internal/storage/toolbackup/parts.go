package toolbackup

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	maxChain = 1000          // of bases, to end a cycle
	witness  = "columns.txt" // which every part has
)

// A storedPart is one that a table's description lists.
type storedPart struct {
	listedPart
	table    *contents
	disk     string
	broken   bool
	archive  *archiveFile   // if it has one of its own
	folder   lazy[vfs.Path] // zero if it has none
	wrappers lazy[[]wrapper]
}

// folders returns the directories that have the part's files: several, if it spans numbered archives.
func (p *storedPart) folders(ctx context.Context) ([]vfs.Path, error) {
	for range maxChain {
		if p.broken {
			return nil, errs.Corrupt("clickhouse-backup left the part out of %s, as broken", p.table.backup.dir)
		}
		found, err := p.ownFolders(ctx)
		switch {
		case err != nil:
			return nil, err
		case len(found) > 0:
			return found, p.unwrap(ctx, found)
		case !p.Required:
			return nil, p.notFound()
		}
		if p, err = p.inBase(ctx); err != nil {
			return nil, err
		}
	}
	return nil, errs.Corrupt("the chain of base backups of %s has no end", p.table.backup.dir)
}

// ownFolders looks even for a part that is marked as the base's, since a download links those in.
func (p *storedPart) ownFolders(ctx context.Context) (found []vfs.Path, err error) {
	files := p.table.numbered[p.disk]
	switch {
	case p.archive != nil:
		files = []*archiveFile{p.archive}
	case p.Required:
		files = nil
	}
	// A download may still name the archives that it came from, so only a store is spared the look.
	if len(files) == 0 || !p.table.backup.dir.Slow() {
		folder, err := p.folder.get(ctx, p.findFolder)
		if err != nil || folder != (vfs.Path{}) {
			return []vfs.Path{folder}, err
		}
	}
	for _, file := range files {
		root, err := p.table.backup.archives.root(ctx, file)
		if err != nil {
			return nil, err
		}
		if folder := root.Join(p.Name); folder.IsDir(ctx) {
			found = append(found, folder)
		}
	}
	return found, nil
}

func (p *storedPart) findFolder(ctx context.Context) (vfs.Path, error) {
	for _, folder := range p.candidates() {
		// A file tells of its directory even where directories cannot be listed.
		if _, err := folder.Join(witness).Stat(ctx); !vfs.IsMissing(err) {
			return folder, err
		}
	}
	return vfs.Path{}, nil
}

// candidates returns the places where the part may lie as a directory.
func (p *storedPart) candidates() (folders []vfs.Path) {
	b := p.table.backup
	if objects := b.options.Objects; b.isPlain(p.disk) && objects != (vfs.Path{}) {
		return []vfs.Path{objects.Join(b.list.Name + "/" + p.disk + "/shadow/" + p.table.folder + "/" + p.Name)}
	}
	for _, disk := range []string{p.disk, p.Rebalanced} {
		if disk == "" {
			continue
		}
		for _, dir := range b.foldersOn(disk) {
			folders = append(folders, dir.Join("shadow/"+p.table.folder+"/"+disk+"/"+p.Name))
		}
	}
	return folders
}

// isPlain reports an object disk without stubs.
func (b *Backup) isPlain(disk string) bool {
	return strings.HasPrefix(b.list.MetadataTypes[disk], "plain")
}

// foldersOn returns where the backup's folder for a disk may be. The recorded root of a disk counts
// as it does for a data directory: beneath the opened one, or if that is still where it was written.
func (b *Backup) foldersOn(disk string) []vfs.Path {
	own, folders := "backup/"+b.list.Name, []vfs.Path{b.dir}
	for _, root := range append([]vfs.Path{b.options.Disks.Named[disk]}, b.options.Disks.Unnamed...) {
		switch {
		case root == vfs.Path{}:
		case root.Parent().Base() == "backup": // the folder of this backup, or of one that requires it
			folders = append(folders, root.Parent().Join(b.list.Name))
		default:
			folders = append(folders, root.Join(own))
		}
	}
	home, recorded := path.Clean(b.list.Disks[disks.Default]), path.Clean(b.list.Disks[disk])
	if home == recorded || b.dir.Parent().Base() != "backup" {
		return folders
	}
	if below, ok := strings.CutPrefix(recorded, home+"/"); ok {
		return append(folders, b.dir.Parent().Parent().Join(below+"/"+own))
	}
	if written, ok := b.dir.Absolute(home + "/" + own); ok && written.Same(b.dir) {
		if there, ok := b.dir.Absolute(recorded + "/" + own); ok {
			return append(folders, there)
		}
	}
	return folders
}

func (p *storedPart) notFound() error {
	switch b := p.table.backup; {
	case b.isPlain(p.disk) && b.options.Objects == vfs.Path{}:
		return errNoObjects(p.disk)
	case p.disk != disks.Default && b.list.Format == "" && !b.isPlain(p.disk):
		return errs.Unsupported("the part is on disk %s, where the backup has a folder of its own, which was not found or lacks it; "+
			"give the disk's root with the DSN key disk.%[1]s", p.disk)
	default:
		return errs.Corrupt("%s lists the part, but does not have it", b.dir)
	}
}

// inBase returns the same part in the base backup, where it may be on any disk.
func (p *storedPart) inBase(ctx context.Context) (*storedPart, error) {
	base, err := p.table.backup.base.get(ctx, p.table.backup.openBase)
	if err != nil {
		return nil, err
	}
	var older *storedPart
	if t := base.tables[p.table.key()]; t != nil {
		c, err := t.get(ctx)
		if err != nil {
			return nil, err
		}
		older = c.parts[p.Name]
	}
	switch {
	case older == nil:
		return nil, errs.Corrupt("the base backup %s lacks the part", base.dir)
	case differ(p.table.Hashes[p.Name], older.table.Hashes[p.Name]) || differ(p.table.Checksums[p.Name], older.table.Checksums[p.Name]):
		return nil, errs.Corrupt("the base backup %s has another part of that name", base.dir)
	}
	return older, nil
}

// differ reports whether two values are both stated, and not the same.
func differ[T comparable](a, b T) bool { return cmp.Or(a, b) != cmp.Or(b, a) }
