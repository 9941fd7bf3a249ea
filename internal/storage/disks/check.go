package disks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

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
		root := f.locate(ctx, d)
		switch {
		case root == f.DataDir || f.isLeftOut(d):
		case d.hasGeneratedName() && slices.ContainsFunc(holding, Root.hasGeneratedName):
		case root == vfs.Path{}:
			missing = append(missing, d)
		case slices.ContainsFunc(holding, func(other Root) bool { return other.Path.Same(root) }):
		case lostEmptyFolders && !d.isRemote() && (root.Join("store").IsDir(ctx) || root.Join("data").IsDir(ctx)):
		default:
			missing = append(missing, d)
		}
	}
	var spare int // given disks that have the directory, and can only be the missing ones
	for _, root := range holding {
		isDataDir := root.Path == f.DataDir || root.Path.Join(serverconfig.Folder).IsDir(ctx)
		if slices.ContainsFunc(f.Given.Unnamed, root.Path.Same) && !isDataDir && !f.belongsTo(ctx, p, root.Path) {
			spare++
		}
	}
	if len(missing) <= spare {
		return nil
	}
	return f.outOfReach(ctx, p, missing)
}

func (r Root) hasGeneratedName() bool { return strings.HasPrefix(r.Name, generatedPrefix) }

func (f Finder) belongsTo(ctx context.Context, p Policy, root vfs.Path) bool {
	return slices.ContainsFunc(p.disks, func(d disk) bool { return f.locate(ctx, d).Same(root) })
}

// checkUnrecorded takes the user's word for which disks a policy has.
func (f Finder) checkUnrecorded(p Policy, holding []Root) error {
	given := f.Given.roots()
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

func (f Finder) outOfReach(ctx context.Context, p Policy, missing []disk) error {
	var names []string
	for _, d := range missing {
		if d.isRemote() && f.locate(ctx, d) == (vfs.Path{}) {
			_, err := f.remoteRoot(ctx, d)
			return fmt.Errorf("it has %s: %w", p.setting, err)
		}
		names = append(names, f.spell(ctx, d))
	}
	key := "disk"
	if first := missing[0]; first.name() != "" {
		key += "." + first.name()
	}
	return errs.Unsupported("it has %s, and its directory is out of reach on %s; give the root of each such disk in the DSN, as in %s=PATH",
		p.setting, strings.Join(names, " or "), key)
}

// spell names a disk, and where it was looked for. The path of a disk(...) counts as a secret.
func (f Finder) spell(ctx context.Context, d disk) string {
	switch root := f.locate(ctx, d); {
	case d.name() == "":
		return "that disk"
	case root != vfs.Path{} && f.Server.Disks[d.name()].Type != "":
		return "disk " + d.name() + " (looked for in " + root.String() + ")"
	}
	return "disk " + d.name()
}

// TableRoot returns the root of a policy's one disk, which is a table's directory. Nothing there says
// which table's, so a disk without a name goes by that of the table, and no unnamed path stands for it.
func (f Finder) TableRoot(ctx context.Context, p Policy, table string) (Root, error) {
	d := slices.Clone(p.disks[0])
	if d.name() == "" {
		d[0].name = table
	}
	root := Root{Path: f.locate(ctx, d), Name: d.name(), disk: d}
	if root.Path == (vfs.Path{}) {
		return root, f.outOfReach(ctx, p, []disk{d})
	}
	return root, nil
}
