package catalog

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// formatFile is in every table directory that a server made.
const formatFile = "format_version.txt"

// A storage is where the parts of one version of a table lie, and the last listing of them.
type storage struct {
	source      source
	cache       *part.Cache
	label       string // the table's name in messages
	granularity int
	dated       bool
	replicated  bool

	folder   string // the table's directory, relative to a disk's root
	link     string // the same by its name, if it goes by its UUID
	finder   disks.Finder
	policy   disks.Policy
	attached bool // its definition begins with ATTACH, as a server's do

	listing sync.Mutex
	latest  atomic.Pointer[listing]
}

// storageOf returns the storage of a table whose definition, if it has one, states the settings.
func (c *Catalog) storageOf(t *Table, src source, settings []parse.Setting, attached bool) (*storage, error) {
	s := &storage{
		source: src, cache: c.parts, label: t.String(), granularity: t.Granularity, dated: t.Engine.OldSyntax,
		replicated: t.Engine.Replicated, folder: src.folder, attached: attached,
		finder: c.finder(src.root, src.server), policy: disks.Choose(src.server, settings, t.Engine.Replicated),
	}
	if s.folder != "" || src.dir != (vfs.Path{}) {
		return s, nil
	}
	s.folder = namedFolder(src.stored)
	if t.UUID != "" && !src.inBackup {
		if !isUUID(t.UUID) {
			return nil, errs.Corrupt("%q is no UUID", t.UUID)
		}
		s.folder, s.link = storeName(t.UUID), s.folder
	}
	return s, nil
}

func namedFolder(key tableKey) string {
	return "data/" + part.Escape(key.database) + "/" + part.Escape(key.name)
}

func (s *storage) release() {
	if last := s.latest.Load(); last != nil {
		s.cache.Forget(last.opened())
	}
}

// A directory holds a table's parts on one disk. Disk 0 is that of the opened path.
type directory struct {
	path vfs.Path
	disk int
	// In these only the mutations count, or only the parts.
	skipParts, skipMutations bool
}

// directories finds the table's directory on every disk that has one.
func (s *storage) directories(w *watch) (dirs []directory, err error) {
	switch {
	case s.source.dir != vfs.Path{}:
		return []directory{{path: s.source.dir}}, nil
	case s.source.inBackup:
		dirs, err = s.directoriesInBackup(w)
	default:
		dirs, err = s.directoriesOnDisks(w)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", s.label, err)
	}
	return dirs, nil
}

func (s *storage) directoriesOnDisks(w *watch) (dirs []directory, err error) {
	var holding []disks.Root
	keptEmptyFolders := false
	for disk, root := range s.finder.Roots(s.policy, w.list) {
		if root.Unrelated && !s.hasUUIDOn(root.Path, w) {
			continue
		}
		found, err := s.directoriesOn(root, disk, w)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			holding = append(holding, root)
			keptEmptyFolders = keptEmptyFolders || found[0].path.Join("detached").IsDir()
		} else if _, err := root.Path.Stat(); err != nil && slices.Contains(s.finder.Given.Unnamed, root.Path) {
			return nil, fmt.Errorf("disk: %w", err)
		}
		dirs = append(dirs, found...)
	}
	if err := s.finder.Check(s.policy, holding, !keptEmptyFolders); err != nil {
		return nil, err
	}
	switch {
	case s.source.folder == "" && !s.attached && (len(dirs) == 0 || !dirs[0].path.Join(formatFile).IsFile()):
		return nil, errs.Corrupt("this looks like a backup without its %s file; %s", backup.ListFile, vfs.EmbedHint)
	case len(dirs) == 0:
		return nil, errs.Corrupt("its directory %s is missing", s.source.root.Join(s.folder))
	}
	return dirs, nil
}

// hasUUIDOn reports whether a disk has a directory with the table's UUID. Only that proves parts on
// an unrelated disk to be the table's, as they are if the recorded policy is out of date.
func (s *storage) hasUUIDOn(root vfs.Path, w *watch) bool {
	if s.source.freeze != "" {
		root = root.Join(s.source.freeze)
	}
	_, err := w.stat(root.Join(s.folder))
	return err == nil && strings.HasPrefix(s.folder, "store/")
}

// directoriesOn returns the table's directory on one disk, if there is one. A FREEZE has a
// directory of its own, but leaves the mutations in the table's.
func (s *storage) directoriesOn(root disks.Root, disk int, w *watch) (dirs []directory, err error) {
	frozen := s.source.freeze != ""
	live, found, err := s.directoryIn(root.Path, w)
	if err != nil {
		return nil, err
	}
	if found {
		dirs = append(dirs, directory{path: live, disk: disk, skipParts: frozen, skipMutations: frozen && !s.source.followsTable()})
	}
	if frozen {
		copied := root.Path.Join(s.source.freeze).Join(s.folder)
		if _, err := w.stat(copied); err == nil {
			dirs = append(dirs, directory{path: copied, disk: disk})
		} else if !vfs.IsMissing(err) {
			return nil, err
		}
	}
	for _, dir := range dirs {
		if root.Opaque != "" && dir.holdsData(w) {
			return nil, errs.Unsupported("it has parts on disk %s, which is %s; open a BACKUP of the table", root.Name, root.Opaque)
		}
	}
	return dirs, nil
}

// holdsData reports whether the directory has parts that count, or may have.
func (d directory) holdsData(w *watch) bool {
	entries, err := w.list(d.path)
	return !d.skipParts && (err != nil || slices.ContainsFunc(entries, isPart))
}

func isPart(entry vfs.Entry) bool {
	_, ok := parsePartName(entry, false)
	return ok
}

func (s *storage) directoryIn(root vfs.Path, w *watch) (path vfs.Path, found bool, err error) {
	path = root.Join(s.folder)
	info, err := w.stat(path)
	if vfs.IsMissing(err) && s.link != "" {
		// The copy may have followed the links and left store behind. A link itself may lead anywhere.
		path = root.Join(s.link)
		if _, notLink := path.ReadLink(); notLink != nil {
			info, err = w.stat(path)
			info.Dir = info.Dir && isTableDir(path)
		}
	}
	if vfs.IsMissing(err) {
		return path, false, nil
	}
	return path, info.Dir, err
}
