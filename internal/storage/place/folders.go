package place

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// formatFile is in every table directory that a server made.
const formatFile = "format_version.txt"

// Traits are what a table's definition says about where its parts are.
type Traits struct {
	UUID       string
	Settings   []parse.Setting
	Replicated bool
	Attached   bool // it begins with ATTACH, as a server's do
}

// Folders finds the directories of one version of a table.
type Folders struct {
	place  *Place
	spec   TableSpec
	traits Traits
	folder string // the table's directory, relative to a disk's root
	link   string // the same by its name, if it goes by its UUID
	finder disks.Finder
	policy disks.Policy
}

// Folders returns the finder of a table's directories.
func (p *Place) Folders(spec TableSpec, traits Traits) (*Folders, error) {
	f := &Folders{
		place: p, spec: spec, traits: traits, folder: spec.folder,
		finder: p.finder(spec.root, spec.Server), policy: disks.Choose(spec.Server, traits.Settings, traits.Replicated),
	}
	p.disks.TakeKeys(spec.Server, f.policy)
	if f.folder != "" || spec.Dir != (vfs.Path{}) {
		return f, nil
	}
	f.folder = namedFolder(spec.Stored)
	if traits.UUID != "" && !spec.InBackup {
		if !isUUID(traits.UUID) {
			return nil, errs.Corrupt("%q is no UUID", traits.UUID)
		}
		f.folder, f.link = storeName(traits.UUID), f.folder
	}
	return f, nil
}

// OneFolder returns the finder of the directory of a table that has files but no parts. The
// server's defaults for MergeTree tables do not choose its disk.
func (p *Place) OneFolder(spec TableSpec, traits Traits) (*Folders, error) {
	namesDisk := func(s parse.Setting) bool { return s.Name == "disk" || s.Name == "storage_policy" }
	f, err := p.Folders(spec, traits)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(traits.Settings, namesDisk) {
		f.policy = disks.OneDisk(spec.Server, disks.Default)
	}
	return f, nil
}

// Directory finds the table's only directory. It returns none for a table that is empty in a backup.
func (f *Folders) Directory(ctx context.Context) (dir vfs.Path, found bool, err error) {
	if f.spec.IsFrozen() {
		return dir, false, errs.Unsupported("FREEZE keeps only the rows of MergeTree tables")
	}
	dirs, err := f.Directories(ctx, new(vfs.Watch))
	switch {
	case err != nil || len(dirs) == 0:
		return dir, false, err
	case len(dirs) > 1:
		return dir, false, errs.Unsupported("it has files in both %s and %s", dirs[0].Path, dirs[1].Path)
	}
	return dirs[0].Path, true, nil
}

func namedFolder(key Key) string {
	return "data/" + part.Escape(key.Database) + "/" + part.Escape(key.Name)
}

// A Directory holds a table's parts on one disk. Disk 0 is that of the opened path.
type Directory struct {
	Path vfs.Path
	Disk int
	// In these only the mutations count, or only the parts.
	SkipParts, SkipMutations bool
}

// Directories finds the table's directory on every disk that has one.
func (f *Folders) Directories(ctx context.Context, w *vfs.Watch) ([]Directory, error) {
	switch {
	case f.spec.Dir != vfs.Path{}:
		dir, err := f.place.unwrapDir(ctx, f.spec.Dir)
		return []Directory{{Path: dir}}, err
	case f.spec.InBackup:
		return f.directoriesInBackup(ctx, w)
	case f.isWholeDisk():
		return f.directoryAsDisk(ctx, w)
	}
	return f.directoriesOnDisks(ctx, w)
}

func (f *Folders) directoriesOnDisks(ctx context.Context, w *vfs.Watch) (dirs []Directory, err error) {
	var holding []disks.Root
	keptEmptyFolders := false
	for disk, root := range f.finder.Roots(ctx, f.policy, w) {
		if root.Unrelated && !f.hasUUIDOn(ctx, root.Path, w) {
			continue
		}
		found, err := f.directoriesOn(ctx, root, disk, w)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			holding = append(holding, root)
			keptEmptyFolders = keptEmptyFolders || found[0].Path.Join("detached").IsDir(ctx)
		} else if _, err := root.Path.Stat(ctx); err != nil && slices.Contains(f.finder.Given.Unnamed, root.Path) {
			return nil, fmt.Errorf("disk: %w", err)
		}
		dirs = append(dirs, found...)
	}
	if err := f.finder.Check(ctx, f.policy, holding, !keptEmptyFolders); err != nil {
		return nil, err
	}
	switch {
	case f.spec.folder == "" && !f.traits.Attached && (len(dirs) == 0 || !dirs[0].Path.Join(formatFile).IsFile(ctx)):
		return nil, errs.Corrupt("this looks like a backup without its %s file; %s", backup.ListFile, vfs.EmbedHint)
	case len(dirs) == 0:
		return nil, errs.Corrupt("its directory %s is missing", f.spec.root.Join(f.folder))
	}
	return dirs, nil
}

// hasUUIDOn reports whether a disk has a directory with the table's UUID. Only that proves parts on
// an unrelated disk to be the table's, as they are if the recorded policy is out of date.
func (f *Folders) hasUUIDOn(ctx context.Context, root vfs.Path, w *vfs.Watch) bool {
	if f.spec.freeze != "" {
		root = root.Join(f.spec.freeze)
	}
	_, err := w.Stat(ctx, root.Join(f.folder))
	return err == nil && strings.HasPrefix(f.folder, "store/")
}

// directoriesOn returns the table's directory on one disk, if there is one. A FREEZE has a
// directory of its own, but leaves the mutations in the table's.
func (f *Folders) directoriesOn(ctx context.Context, root disks.Root, disk int, w *vfs.Watch) (dirs []Directory, err error) {
	frozen := f.spec.freeze != ""
	live, found, err := f.directoryIn(ctx, root.Path, w)
	if err != nil {
		return nil, err
	}
	if found {
		dirs = append(dirs, Directory{Path: live, Disk: disk, SkipParts: frozen, SkipMutations: frozen && !f.spec.followsTable()})
	}
	if frozen {
		copied := root.Path.Join(f.spec.freeze).Join(f.folder)
		if _, err := w.Stat(ctx, copied); err == nil {
			dirs = append(dirs, Directory{Path: copied, Disk: disk})
		} else if !vfs.IsMissing(err) {
			return nil, err
		}
	}
	if root.Path == f.finder.DataDir && !f.policy.IsWrapped() && !f.place.disks.ExpectsWrapping() {
		return dirs, nil // if they are wrapped after all, their files say what to give
	}
	for i := range dirs {
		root.Path = dirs[i].Path
		if dirs[i].Path, err = f.finder.Unwrap(ctx, root, ""); err != nil {
			return nil, err
		}
	}
	return dirs, nil
}

func isPart(entry vfs.Entry) bool {
	_, ok := part.ParseEntry(entry, false)
	return ok
}

func (f *Folders) directoryIn(ctx context.Context, root vfs.Path, w *vfs.Watch) (path vfs.Path, found bool, err error) {
	path = root.Join(f.folder)
	info, err := w.Stat(ctx, path)
	if vfs.IsMissing(err) && f.link != "" {
		// The copy may have followed the links and left store behind. A link itself may lead anywhere.
		path = root.Join(f.link)
		if _, notLink := path.ReadLink(ctx); notLink != nil {
			info, err = w.Stat(ctx, path)
			info.Dir = info.Dir && isTableDir(ctx, path)
		}
	}
	if vfs.IsMissing(err) {
		return path, false, nil
	}
	return path, info.Dir, err
}
