package rewritable

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	maxPrefixFile = 64 << 10
	randomLetters = 32
	writeWindow   = time.Second
)

// A record is one prefix.path.
type record struct {
	dir   string // empty if the file is gone
	stamp vfs.Stamp
}

// folders is the directories of a disk at one moment. It never changes.
type folders struct {
	records map[string]record // by the random name
	dirs    map[string]*directory
}

type directory struct {
	stored []string // the random names that claim it; none for a mere parent
	below  []string // the names of its directories
}

// readFolders reads the records that are not proved to be as they were in last.
func readFolders(ctx context.Context, root vfs.Path, last *folders) (*folders, error) {
	meta := root.Join(metaFolder)
	entries, err := meta.List(ctx)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), vfs.Entry.IsJunk)
	if i := slices.IndexFunc(entries, func(entry vfs.Entry) bool { return !entry.Dir || !isRandomName(entry.Name) }); i >= 0 {
		return nil, errs.Unsupported("%s belongs to a later layout of plain_rewritable disks", meta.Join(entries[i].Name))
	}
	records := make([]record, len(entries))
	if err := vfs.SideBySide(ctx, len(entries), func(i int) (err error) {
		records[i], err = readRecord(ctx, meta.Join(entries[i].Name+"/"+prefixFile), last.records[entries[i].Name])
		return err
	}); err != nil {
		return nil, err
	}
	f := &folders{map[string]record{}, map[string]*directory{".": {stored: []string{rootFolder}}}}
	for i, r := range records {
		if r.dir != "" {
			f.records[entries[i].Name] = r
			dir := f.add(r.dir)
			dir.stored = append(dir.stored, entries[i].Name)
		}
	}
	return f, f.checkNoPartIsLost(ctx, root)
}

// checkNoPartIsLost looks for a part whose prefix.path is gone, as after a copy that was cut short.
// A server writes that before a directory's files and removes it after them.
func (f *folders) checkNoPartIsLost(ctx context.Context, root vfs.Path) error {
	entries, err := root.List(ctx)
	if err != nil && !vfs.IsMissing(err) {
		return err
	}
	for _, entry := range entries {
		if _, recorded := f.records[entry.Name]; recorded || len(entry.Name) != randomLetters || !isRandomName(entry.Name) {
			continue
		}
		record := root.Join(metaFolder + "/" + entry.Name + "/" + prefixFile)
		if !record.IsFile(ctx) && root.Join(entry.Name+"/columns.txt").IsFile(ctx) {
			return errs.Corrupt("%s holds a part, but %s, which says of which table, is missing", root.Join(entry.Name), record)
		}
	}
	return nil
}

func isRandomName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
}

func readRecord(ctx context.Context, file vfs.Path, known record) (record, error) {
	var text []byte
	info, err := file.Stat(ctx)
	if err == nil && known.stamp.Proves(info.Stamp) {
		return known, nil
	}
	if err == nil {
		text, err = file.ReadFile(ctx, maxPrefixFile)
	}
	dir, whole := strings.CutSuffix(string(text), "/")
	switch {
	case vfs.IsMissing(err): // removed since the listing
		return record{}, nil
	case err != nil:
		return record{}, err
	case strings.Contains(dir, "\n"):
		return record{}, errs.Unsupported("%s belongs to a later layout of plain_rewritable disks", file)
	case !whole && time.Since(info.Stamp.Modified()).Abs() < writeWindow: // a local store writes in place
		return record{}, fmt.Errorf("%s: %w", file, vfs.ErrChanged)
	case !whole || !vfs.IsLocal(dir):
		return record{}, errs.Corrupt("%s names no directory of its disk", file)
	}
	return record{dir, info.Stamp}, nil
}

// add returns a directory, after making it and its parents if need be.
func (f *folders) add(name string) *directory {
	if f.dirs[name] == nil {
		f.dirs[name] = &directory{}
		parent := f.add(path.Dir(name))
		parent.below = append(parent.below, path.Base(name))
	}
	return f.dirs[name]
}
