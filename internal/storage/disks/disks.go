// Package disks finds a server's disks from where its data directory now lies, and shows the files
// of object and encrypted disks as those of a plain one.
//
// A disk beneath the server's own path is found beneath the data directory. One elsewhere is
// followed only if the data directory is still at that path, since a copy beside the original's
// other disks would mix two moments. The user names the rest. No recorded endpoint, credential or
// key is used unless the user trusts the configuration.
package disks

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// stubsFolder is where in a data directory each object disk has its tree of stubs.
	stubsFolder = "disks"
	// generatedPrefix begins the name that a server gives to a disk(...) without one.
	generatedPrefix = "__tmp_internal_"
)

// A Finder finds the disks of one data directory.
type Finder struct {
	DataDir vfs.Path
	Server  *serverconfig.Config
	Given   *Given
}

// A Root is the top directory of a disk that is within reach.
type Root struct {
	Path vfs.Path
	Name string // empty if it is unknown
	// Unrelated is set if neither the policy nor the user names it. It may serve another purpose.
	Unrelated bool

	disk disk // nil if it is unknown
}

// Roots returns every disk within reach, each once, the data directory first. It adds to w the folder that it lists.
func (f Finder) Roots(ctx context.Context, p Policy, w *vfs.Watch) []Root {
	roots := []Root{{Path: f.DataDir, Name: Default}}
	var recorded []vfs.Path // of the policy's disks, which the user may have moved or left out under any of their names
	add := func(root Root) {
		known := slices.ContainsFunc(roots, func(other Root) bool { return other.Path.Same(root.Path) }) || slices.Contains(recorded, root.Path)
		if root.Path != (vfs.Path{}) && !known {
			roots = append(roots, root)
		}
	}
	for _, d := range p.disks {
		add(Root{Path: f.locate(ctx, d), Name: d.name(), disk: d})
	}
	for _, d := range p.disks {
		recorded = append(recorded, f.follow(d.path(f.Server)))
	}
	given := f.Given.roots()
	for _, d := range f.knownDisks() {
		if !d.isRemote() || len(p.disks) == 0 { // no table waits for a store that it does not use
			root := f.locate(ctx, d)
			add(Root{Path: root, Name: d.name(), disk: d, Unrelated: !slices.ContainsFunc(given, root.Same)})
		}
	}
	for _, given := range f.Given.Unnamed {
		add(Root{Path: given, disk: p.onlyDisk()})
	}
	stubs := f.DataDir.Join(stubsFolder)
	entries, _ := w.List(ctx, stubs) // most servers have no such folder
	for _, entry := range entries {
		if _, named := f.Given.Named[entry.Name]; named || !entry.Dir && !entry.Link {
			continue
		}
		root := Root{Path: stubs.Join(entry.Name), Name: entry.Name, disk: namedDisk(f.Server, entry.Name)}
		if d := p.onlyDisk(); d != nil && d.hasGeneratedName() && strings.HasPrefix(entry.Name, generatedPrefix) {
			root.Path, root.disk = join(root.Path, d.below()), d
		}
		add(root)
	}
	return roots
}

func (p Policy) onlyDisk() disk {
	if len(p.disks) != 1 {
		return nil
	}
	return p.disks[0]
}

// RootAround returns dir as a root, of the disk that it lies on if that is known.
func (f Finder) RootAround(ctx context.Context, dir vfs.Path) Root {
	roots := f.Roots(ctx, Policy{}, new(vfs.Watch))
	for at := dir; at != at.Parent(); at = at.Parent() {
		if i := slices.IndexFunc(roots, func(root Root) bool { return root.Path == at }); i >= 0 {
			return Root{Path: dir, Name: roots[i].Name, disk: roots[i].disk}
		}
	}
	return Root{Path: dir}
}

func (f Finder) knownDisks() (known []disk) {
	for _, name := range slices.Concat(
		slices.Sorted(maps.Keys(f.Server.Disks)), slices.Sorted(maps.Keys(f.Given.Named)), slices.Sorted(maps.Keys(f.Given.NamedObjects)),
	) {
		known = append(known, namedDisk(f.Server, name))
	}
	return known
}

func (f Finder) isLeftOut(d disk) bool {
	return slices.ContainsFunc(d, func(l layer) bool {
		root, named := f.Given.Named[l.name]
		return named && root == vfs.Path{}
	})
}

// Locate returns the root of the disk of that name, or the zero Path if it is out of reach.
func (f Finder) Locate(ctx context.Context, name string) vfs.Path {
	return f.locate(ctx, namedDisk(f.Server, name))
}

func (f Finder) locate(ctx context.Context, d disk) vfs.Path {
	for i, l := range d {
		if root, named := f.Given.Named[l.name]; named {
			return join(root, d[:i].below())
		}
	}
	switch {
	case d.isRemote():
		root, _ := f.remoteRoot(ctx, d) // Check reports why not
		return root
	case d.base().Type == "":
		return join(f.locateUnrecorded(ctx, d.base().name), d.below())
	}
	return f.follow(d.path(f.Server))
}

// locateUnrecorded finds an object disk by its name alone.
func (f Finder) locateUnrecorded(ctx context.Context, name string) vfs.Path {
	if stubs := f.DataDir.Join(stubsFolder + "/" + name); stubs.IsDir(ctx) {
		return stubs
	}
	root, _ := f.Given.rootOver(f.Given.NamedObjects[name])
	return root
}

// follow returns where a path of the server's is now, or the zero Path.
func (f Finder) follow(recorded string) vfs.Path {
	if recorded == "" {
		return vfs.Path{}
	}
	home := serverPath(f.Server)
	if recorded = path.Clean(recorded); recorded == home {
		return f.DataDir
	}
	if below, ok := strings.CutPrefix(recorded, strings.TrimPrefix(home+"/", "./")); ok && vfs.IsLocal(below) {
		return f.DataDir.Join(below)
	}
	root, native := f.DataDir.Absolute(recorded)
	if native && (slices.ContainsFunc(f.Given.Unnamed, root.Same) || f.followsRecord()) {
		return root
	}
	return vfs.Path{}
}

// followsRecord reports whether the data directory is the server's own, and the user has given no
// path that might stand for one of its disks.
func (f Finder) followsRecord() bool {
	if home, native := f.DataDir.Absolute(serverPath(f.Server)); !native || !home.Same(f.DataDir) {
		return false
	}
	return !slices.ContainsFunc(f.Given.Unnamed, func(given vfs.Path) bool {
		return !given.Same(f.DataDir) && !slices.ContainsFunc(f.knownDisks(), func(d disk) bool {
			root, native := f.DataDir.Absolute(d.path(f.Server))
			return native && root.Same(given)
		})
	})
}

// join is Join for a root that may be the zero Path, and a folder that may be empty or end in a slash.
func join(root vfs.Path, folder string) vfs.Path {
	if folder = path.Clean(folder); root == (vfs.Path{}) || folder == "." {
		return root
	}
	return root.Join(folder)
}

// DataDirAround returns the data directory that has a disk in its folder disks, or else the disk.
func DataDirAround(ctx context.Context, disk vfs.Path) vfs.Path {
	if around := disk.Parent().Parent(); disk.Parent().Base() == stubsFolder && around.Join("metadata").IsDir(ctx) {
		return around
	}
	return disk
}
