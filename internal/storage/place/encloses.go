package place

import (
	"context"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Encloses reports whether a directory of the operating system, named without links, is or lies in
// the opened path, the data directory around that, one of its disks or the base of a backup.
func (p *Place) Encloses(ctx context.Context, native string) (bool, error) {
	for _, server := range p.several {
		if inside, err := server.Encloses(ctx, native); inside || err != nil {
			return inside, err
		}
	}
	dir, err := p.system.Path(native)
	if err != nil {
		return false, err
	}
	layout, err := p.detect(ctx, new(vfs.Watch))
	if err != nil {
		return false, err
	}
	disks, err := p.Disks(ctx)
	if err != nil {
		return false, err
	}
	roots := slices.Concat([]vfs.Path{p.path, layout.home(), p.mounts.base}, p.disks.Unnamed, slices.Collect(maps.Values(disks)))
	for below := (vfs.Path{}); dir != below; dir, below = dir.Parent(), dir {
		if slices.ContainsFunc(roots, dir.Same) {
			return true, nil
		}
	}
	return false, nil
}
