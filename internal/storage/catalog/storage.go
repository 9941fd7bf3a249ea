package catalog

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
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

	stored   string     // the directory relative to a disk's root, if the table has a UUID
	named    string     // the same by its name
	disks    []vfs.Path // other than the root
	policy   string     // the setting that puts parts on other disks, if any
	attached bool       // its definition begins with ATTACH, as a server's do

	listing sync.Mutex
	latest  atomic.Pointer[listing]
}

func (c *Catalog) storageOf(t *Table, src source, attached bool) (*storage, error) {
	s := &storage{
		source: src, cache: c.parts, label: t.String(), granularity: t.Granularity, dated: t.Engine.OldSyntax,
		named: "data/" + part.Escape(src.stored.database) + "/" + part.Escape(src.stored.name), attached: attached,
	}
	if src.inBackup { // which gathers the parts of all disks
		return s, nil
	}
	if t.UUID != "" {
		if !isUUID(t.UUID) {
			return nil, errs.Corrupt("%q is no UUID", t.UUID)
		}
		s.stored = storeName(t.UUID)
	}
	s.disks = c.disks
	for _, setting := range []string{"storage_policy", "disk"} {
		if value, ok := t.Settings[setting]; ok && value != "default" {
			s.policy = fmt.Sprintf("%s = '%s'", setting, value)
		}
	}
	return s, nil
}

func (s *storage) release() {
	if last := s.latest.Load(); last != nil {
		s.cache.Forget(last.opened())
	}
}

// A directory holds a table's parts on one disk. Disk 0 is the opened path, and n is Config.Disks[n-1].
type directory struct {
	path vfs.Path
	disk int
}

// directories finds the table's directory on every disk that has one.
func (s *storage) directories(w *watch) ([]directory, error) {
	if !s.source.defined() {
		return []directory{{path: s.source.dir}}, nil
	}
	var dirs []directory
	for disk, root := range slices.Concat([]vfs.Path{s.source.root}, s.disks) {
		path, found, err := s.directoryIn(root, w)
		if err != nil {
			return nil, err
		}
		if found {
			dirs = append(dirs, directory{path, disk})
		} else if _, err := root.Stat(); err != nil {
			return nil, fmt.Errorf("disk: %w", err)
		}
	}
	switch {
	case s.source.inBackup: // an empty table has no directory
	case s.policy != "" && len(s.disks) == 0:
		return nil, errs.Unsupported("table %s has %s, so its parts may lie on other disks; name the root of each with the DSN key disk",
			s.label, s.policy)
	case s.policy != "" && (len(dirs) == 0 || dirs[len(dirs)-1].disk == 0):
		return nil, fmt.Errorf("table %s has %s, but no path given with the DSN key disk has its directory, %s", s.label, s.policy, s.relative())
	case !s.attached && (len(dirs) == 0 || !dirs[0].path.Join(formatFile).IsFile()):
		return nil, errs.Corrupt("table %s: this looks like a backup without its %s file; %s", s.label, backup.ListFile, vfs.EmbedHint)
	case len(dirs) == 0:
		return nil, errs.Corrupt("table %s: its directory %s is missing", s.label, s.source.root.Join(s.relative()))
	}
	return dirs, nil
}

func (s *storage) relative() string {
	if s.stored != "" {
		return s.stored
	}
	return s.named
}

func (s *storage) directoryIn(root vfs.Path, w *watch) (path vfs.Path, found bool, err error) {
	path = root.Join(s.relative())
	info, err := w.stat(path)
	if vfs.IsMissing(err) && s.stored != "" {
		// The copy may have followed the links and left store behind. A link itself may lead anywhere.
		path = root.Join(s.named)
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
