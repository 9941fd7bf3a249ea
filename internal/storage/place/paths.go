package place

import (
	"context"
	"path"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// This file says where things are, for the system tables.

// DefinitionPath spells the file of a table's definition, relative to the data directory if it lies
// there. It returns "" if there is none.
func (s TableSpec) DefinitionPath() string {
	if !s.Defined() {
		return ""
	}
	return relative(s.root, s.File)
}

// DefinitionTime returns when that file was written, or the start of 1970.
func (s TableSpec) DefinitionTime(ctx context.Context) time.Time {
	var info vfs.Info
	if s.Defined() {
		info, _ = s.File.Stat(ctx)
	}
	return info.Stamp.Modified()
}

func relative(root, file vfs.Path) string {
	var below string
	for at := file; at != root; at = at.Parent() {
		if at == at.Parent() {
			return file.String()
		}
		below = path.Join(at.Base(), below)
	}
	return below
}

// FolderText spells a directory as ClickHouse does, with a slash at its end.
func FolderText(dir vfs.Path) string { return strings.TrimSuffix(dir.String(), "/") + "/" }

// DatabasePaths spells the folders of a database's data and definitions, the second as
// [TableSpec.DefinitionPath] does. They are empty for a database that has no such folders.
func (p *Place) DatabasePaths(ctx context.Context, name string) (data, definitions string) {
	var w vfs.Watch
	layout, _ := p.detect(ctx, &w)
	d, ok := layout.(*dataDirectory)
	if !ok {
		return "", ""
	}
	dir, err := d.databaseDir(ctx, name, &w)
	switch {
	case err == nil && isUUID(dir.Base()):
		return FolderText(d.root.Join("store")), relative(d.root, dir) + "/"
	case err == nil && dir.IsDir(ctx):
		return FolderText(d.root.Join("data/" + part.Escape(name))), relative(d.root, dir) + "/"
	}
	return FolderText(d.root), ""
}

// Disks returns, by name, the root of each disk that the server has recorded, the user has named or
// the data directory has a folder for. One that is out of reach has the zero Path.
func (p *Place) Disks(ctx context.Context) (map[string]vfs.Path, error) {
	layout, err := p.detect(ctx, new(vfs.Watch))
	if err != nil {
		return nil, err
	}
	home, server := layout.home(), p.Server(ctx)
	if home == (vfs.Path{}) {
		return map[string]vfs.Path{disks.Default: p.path}, nil
	}
	all, finder := map[string]vfs.Path{}, p.finder(home, server)
	for _, root := range finder.Roots(ctx, disks.Policy{}, new(vfs.Watch)) {
		all[root.Name] = root.Path
	}
	delete(all, "")
	for name := range server.Disks { // Roots lists a cache and what it wraps only once
		all[name] = finder.Locate(ctx, name)
	}
	return all, nil
}

// DiskNames returns the name of each [Directory.Disk], or "" for a disk that the user gave without
// one. It returns nil for parts that lie on no server's disks.
func (f *Folders) DiskNames(ctx context.Context) (names []string) {
	if f.spec.Dir != (vfs.Path{}) || f.spec.InBackup {
		return nil
	}
	if f.isWholeDisk() {
		root, _ := f.wholeDisk(ctx) // listing the parts reports any failure
		return []string{root.Name}
	}
	for _, root := range f.finder.Roots(ctx, f.policy, new(vfs.Watch)) {
		names = append(names, root.Name)
	}
	return names
}
