package catalog

import (
	"context"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A DetachedPart is a directory under a table's detached folder.
type DetachedPart struct {
	part.Info        // zero if Directory is no part's name
	Directory string // the name with any prefix
	Reason    string // the prefix, such as "broken-on-start"; empty if a user detached it
	Path      vfs.Path
	Disk      int
}

// DetachedParts lists the parts that are set aside, and so are no part of the table.
func (t *Table) DetachedParts(ctx context.Context) ([]DetachedPart, error) {
	if t.IsSharded() {
		return concatOver(ctx, t.copies, func(own hostTable, ctx context.Context) ([]DetachedPart, error) { return own.table.DetachedParts(ctx) })
	}
	if t.storage == nil || t.storage.spec.LonePart {
		return nil, nil
	}
	dirs, err := t.storage.directories(ctx, new(vfs.Watch))
	if err != nil {
		return nil, err
	}
	var parts []DetachedPart
	for _, dir := range dirs {
		if dir.SkipParts {
			continue
		}
		folders, err := dir.Path.Join("detached").Folders(ctx)
		if err != nil {
			return nil, err
		}
		for _, folder := range folders {
			detached := parseDetachedName(folder.Base(), t.storage.dated)
			detached.Path, detached.Disk = folder, dir.Disk
			parts = append(parts, detached)
		}
	}
	return parts, nil
}

// parseDetachedName reads [<reason>_]<part>[_try<n>].
func parseDetachedName(directory string, dated bool) DetachedPart {
	detached := DetachedPart{Directory: directory}
	name, _, _ := strings.Cut(directory, "_try")
	var ok bool
	if detached.Info, ok = part.ParseEntry(vfs.Entry{Name: name, Dir: true}, dated); ok {
		return detached
	}
	reason, name, _ := strings.Cut(name, "_")
	if info, ok := part.ParseEntry(vfs.Entry{Name: name, Dir: true}, dated); ok {
		detached.Info, detached.Reason = info, reason
	}
	return detached
}
