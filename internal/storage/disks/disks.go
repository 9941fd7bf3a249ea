// Package disks finds a server's disks from where its data directory now lies.
//
// A disk beneath the server's own path is found beneath the data directory. One elsewhere is
// followed only if the data directory is still at that path, since a copy beside the original's
// other disks would mix two moments. The user names the rest.
package disks

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// stubsFolder is where in a data directory each object disk has its tree of stubs.
const stubsFolder = "disks"

// Given is the roots of the disks that the user named.
type Given struct {
	Unnamed []vfs.Path
	Named   map[string]vfs.Path // the zero Path leaves a disk out
}

func (g Given) all() []vfs.Path {
	return slices.AppendSeq(slices.Clone(g.Unnamed), maps.Values(g.Named))
}

// A Finder finds the disks of one data directory.
type Finder struct {
	DataDir vfs.Path
	Server  *serverconfig.Config
	Given   Given
}

// A Root is the top directory of a disk that is within reach.
type Root struct {
	Path vfs.Path
	Name string // empty if it is unknown
	// Opaque says what kind of disk it is, if its folders can be listed but its files cannot be read.
	Opaque string
	// Unrelated is set if neither the policy nor the user names it. It may serve another purpose.
	Unrelated bool
}

// Roots returns every disk within reach, each once, the data directory first. It adds to w the folder that it lists.
func (f Finder) Roots(ctx context.Context, p Policy, w *vfs.Watch) []Root {
	roots := []Root{{Path: f.DataDir, Name: Default}}
	add := func(root Root) {
		known := slices.ContainsFunc(roots, func(other Root) bool { return other.Path.Same(root.Path) })
		if root.Path != (vfs.Path{}) && !known {
			roots = append(roots, root)
		}
	}
	for i, d := range slices.Concat(p.disks, f.knownDisks()) {
		root := Root{Path: f.locate(d), Name: d.name, Opaque: d.opaque}
		root.Unrelated = i >= len(p.disks) && !slices.ContainsFunc(f.Given.all(), root.Path.Same)
		add(root)
	}
	for _, given := range f.Given.Unnamed {
		add(Root{Path: given})
	}
	stubs := f.DataDir.Join(stubsFolder)
	entries, _ := w.List(ctx, stubs) // most servers have no such folder
	for _, entry := range entries {
		if _, named := f.Given.Named[entry.Name]; !named && (entry.Dir || entry.Link) {
			add(Root{Path: stubs.Join(entry.Name), Name: entry.Name})
		}
	}
	return roots
}

func (f Finder) knownDisks() (known []disk) {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(f.Server.Disks)), slices.Sorted(maps.Keys(f.Given.Named))) {
		known = append(known, namedDisk(f.Server, name, 0))
	}
	return known
}

func (f Finder) isLeftOut(name string) bool {
	root, named := f.Given.Named[name]
	return named && root == vfs.Path{}
}

// locate returns where a disk is now, or the zero Path.
func (f Finder) locate(d disk) vfs.Path {
	if root, named := f.Given.Named[d.name]; named || d.path == "" {
		return root
	}
	home, recorded := serverPath(f.Server), path.Clean(d.path)
	if recorded == home {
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
			root, native := f.DataDir.Absolute(d.path)
			return native && root.Same(given)
		})
	})
}

// DataDirAround returns the data directory that has a disk in its folder disks, or else the disk.
func DataDirAround(ctx context.Context, disk vfs.Path) vfs.Path {
	if around := disk.Parent().Parent(); disk.Parent().Base() == stubsFolder && around.Join("metadata").IsDir(ctx) {
		return around
	}
	return disk
}

// Check returns an error that names a disk of the policy which is out of reach, if there is one.
//
// A server makes a table's directory on every disk of its policy, so a disk is within reach if it
// is among holding, the roots that have the directory. If the copy has lost its empty folders, it
// is enough that a disk has any table's.
func (f Finder) Check(ctx context.Context, p Policy, holding []Root, lostEmptyFolders bool) error {
	if len(p.disks) == 0 {
		return f.checkUnrecorded(p, holding)
	}
	var missing []disk
	for _, d := range p.disks {
		root := f.locate(d)
		switch {
		case root == f.DataDir || f.isLeftOut(d.name):
		case root == vfs.Path{}:
			missing = append(missing, d)
		case slices.ContainsFunc(holding, func(other Root) bool { return other.Path.Same(root) }):
		case lostEmptyFolders && (root.Join("store").IsDir(ctx) || root.Join("data").IsDir(ctx)):
		default:
			missing = append(missing, d)
		}
	}
	var spare int // given disks that have the directory, and can only be the missing ones
	for _, root := range holding {
		isDataDir := root.Path == f.DataDir || root.Path.Join(serverconfig.Folder).IsDir(ctx)
		if slices.ContainsFunc(f.Given.Unnamed, root.Path.Same) && !isDataDir && !f.belongsTo(p, root.Path) {
			spare++
		}
	}
	if len(missing) <= spare {
		return nil
	}
	return f.outOfReach(p, missing)
}

func (f Finder) belongsTo(p Policy, root vfs.Path) bool {
	return slices.ContainsFunc(p.disks, func(d disk) bool { return f.locate(d).Same(root) })
}

// checkUnrecorded takes the user's word for which disks a policy has.
func (f Finder) checkUnrecorded(p Policy, holding []Root) error {
	given := f.Given.all()
	if len(given) == 0 {
		return errs.Unsupported("it has %s, whose disks the server has not recorded; name the root of each with the DSN key disk", p.setting)
	}
	for _, root := range holding {
		if slices.ContainsFunc(given, root.Path.Same) {
			return nil
		}
	}
	return errs.Unsupported("it has %s, but no path given with the DSN key disk has its directory", p.setting)
}

func (f Finder) outOfReach(p Policy, missing []disk) error {
	var names []string
	for _, d := range missing {
		if d.opaque != "" && d.path == "" {
			return errs.Unsupported("it has %s, and %s is %s", p.setting, f.spell(d), d.opaque)
		}
		names = append(names, f.spell(d))
	}
	key := "disk"
	if first := missing[0]; first.name != "" {
		key += "." + first.name
	}
	return errs.Unsupported("it has %s, and its directory is out of reach on %s; give the root of each such disk in the DSN, as in %s=PATH",
		p.setting, strings.Join(names, " or "), key)
}

// spell names a disk, and where it was looked for. The path of a disk(...) counts as a secret.
func (f Finder) spell(d disk) string {
	switch root := f.locate(d); {
	case d.name == "":
		return "that disk"
	case root != vfs.Path{} && f.Server.Disks[d.name].Type != "":
		return "disk " + d.name + " (looked for in " + root.String() + ")"
	}
	return "disk " + d.name
}
