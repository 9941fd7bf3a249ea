package disks

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/disks/stub"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A wrapping is what stands between a file and its contents.
type wrapping int

const (
	none wrapping = iota
	stubs
	encryption
)

// Unwrap returns the root of a disk such that the files in one of its folders give their contents,
// although they are stubs, encrypted or both. An empty folder stands for the root itself.
//
// The files decide, since a disk may be unrecorded or share its root with an encrypted one. If objects
// or keys are lacking, it is the files that then fail, so that a table without parts there can be read.
func (f Finder) Unwrap(ctx context.Context, root Root, folder string) (vfs.Path, error) {
	return f.UnwrapFiles(ctx, root, samples(ctx, root.Path, folder))
}

// UnwrapFiles is Unwrap for files that are known by their names below the root.
func (f Finder) UnwrapFiles(ctx context.Context, root Root, names []string) (vfs.Path, error) {
	top := root.Path
	for range maxWrapping {
		found, err := wrappingOf(ctx, top, names)
		missing, isMissing := errors.AsType[*stub.MissingError](err)
		switch {
		case isMissing: // and so are the others, which is no damage but the wrong place
			return top, errs.Unsupported("its files are stubs, and %s; give the path or URL of the disk's objects with the DSN key objects", missing.Error())
		case vfs.IsInterruption(err):
			return top, err
		case found == stubs:
			top = f.stubObjects(ctx, root.disk).Over(top)
		case found == encryption:
			top = f.Given.Keys.Over(top)
		default:
			return top, nil
		}
	}
	return top, nil
}

// samples names a few files in a folder and its parts, so that one which is damaged, foreign or just
// removed does not decide.
func samples(ctx context.Context, root vfs.Path, folder string) (names []string) {
	entries, _ := join(root, folder).List(ctx) // the caller lists it too, and reports any failure
	var files, inParts []string
	for _, entry := range entries {
		if _, isPart := part.ParseEntry(entry, false); isPart {
			inParts = append(inParts, path.Join(folder, entry.Name, "columns.txt"))
		} else if !entry.Dir && !entry.Link && !entry.IsJunk() {
			files = append(files, path.Join(folder, entry.Name))
		}
	}
	const each = 2
	return slices.Concat(inParts[max(len(inParts)-each, 0):], files[:min(len(files), each)])
}

// wrappingOf returns what any of some files shows. It fails only if none can be read.
func wrappingOf(ctx context.Context, dir vfs.Path, names []string) (wrapping, error) {
	starts, failures := make([][]byte, len(names)), make([]error, len(names))
	if err := vfs.SideBySide(ctx, len(names), func(i int) error {
		starts[i], failures[i] = dir.Join(names[i]).ReadStart(ctx, crypt.HeaderSize)
		return nil
	}); err != nil {
		return none, err
	}
	switch {
	case slices.ContainsFunc(starts, stub.IsStub):
		return stubs, nil
	case slices.ContainsFunc(starts, crypt.IsEncrypted):
		return encryption, nil
	case slices.ContainsFunc(starts, func(start []byte) bool { return len(start) > 0 }):
		return none, nil
	}
	return none, cmp.Or(failures...)
}
