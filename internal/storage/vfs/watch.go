package vfs

import (
	"context"
	"slices"
)

// A Watch is the files and directories that a result was derived from, as they were before they
// were read.
type Watch []watchedPath

type watchedPath struct {
	path    Path
	stamp   Stamp
	missing bool
}

// Watched is a result with its Watch.
type Watched[T any] struct {
	Value T
	Watch Watch
}

// Stat describes path and watches it, even if it is missing.
func (w *Watch) Stat(ctx context.Context, path Path) (Info, error) {
	info, err := path.Stat(ctx)
	if !slices.ContainsFunc(*w, func(s watchedPath) bool { return s.path == path }) {
		*w = append(*w, watchedPath{path, info.Stamp, IsMissing(err)})
	}
	return info, err
}

// List lists a directory and watches it.
func (w *Watch) List(ctx context.Context, dir Path) ([]Entry, error) {
	if _, err := w.Stat(ctx, dir); err != nil {
		return nil, err
	}
	return dir.List(ctx)
}

// Holds reports whether everything is sure to be unchanged.
func (w *Watch) Holds(ctx context.Context) bool {
	for _, seen := range *w {
		info, err := seen.path.Stat(ctx)
		if seen.missing && IsMissing(err) {
			continue
		}
		if err != nil || !seen.stamp.Proves(info.Stamp) {
			return false
		}
	}
	return true
}

// Merge adds what another watch has seen.
func (w *Watch) Merge(other Watch) {
	for _, seen := range other {
		if !slices.Contains(*w, seen) {
			*w = append(*w, seen)
		}
	}
}

// Add watches a path that the caller has looked at itself. With the zero Stamp, the watch never holds.
func (w *Watch) Add(path Path, stamp Stamp) { *w = append(*w, watchedPath{path: path, stamp: stamp}) }
