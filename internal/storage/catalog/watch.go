package catalog

import (
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A watch is the files and directories that a result was derived from, as they were before they
// were read.
type watch []watchedPath

type watchedPath struct {
	path    vfs.Path
	stamp   vfs.Stamp
	missing bool
}

type watched[T any] struct {
	value T
	watch watch
}

// stat describes path and watches it, even if it is missing.
func (w *watch) stat(path vfs.Path) (vfs.Info, error) {
	info, err := path.Stat()
	if !slices.ContainsFunc(*w, func(s watchedPath) bool { return s.path == path }) {
		*w = append(*w, watchedPath{path, info.Stamp, vfs.IsMissing(err)})
	}
	return info, err
}

func (w *watch) list(dir vfs.Path) ([]vfs.Entry, error) {
	if _, err := w.stat(dir); err != nil {
		return nil, err
	}
	return dir.List()
}

// holds reports whether everything is sure to be unchanged.
func (w *watch) holds() bool {
	for _, seen := range *w {
		info, err := seen.path.Stat()
		if seen.missing && vfs.IsMissing(err) {
			continue
		}
		if err != nil || !seen.stamp.Proves(info.Stamp) {
			return false
		}
	}
	return true
}
