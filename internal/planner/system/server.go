package system

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// This file has the tables that come from the server's recorded configuration.

func (t Tables) macros() *bind.Generated {
	recorded := t.Catalog.Server(t.Context).Macros
	return generate(func() ([]string, error) { return slices.Sorted(maps.Keys(recorded)), nil },
		str("macro", func(name string) string { return name }),
		str("substitution", func(name string) string { return recorded[name] }),
	)
}

type disk struct {
	name string
	root vfs.Path // zero if it is out of reach
	// layers is the disk and those that it wraps, outermost first.
	layers []serverconfig.Disk
}

func (t Tables) listDisks() (all []disk, _ error) {
	roots, err := t.Catalog.Disks(t.Context)
	recorded := t.Catalog.Server(t.Context).Disks
	for _, name := range slices.Sorted(maps.Keys(roots)) {
		d := disk{name: name, root: roots[name]}
		for ; recorded[name].Type != "" && len(d.layers) < len(recorded); name = recorded[name].Wraps {
			d.layers = append(d.layers, recorded[name])
		}
		all = append(all, d)
	}
	return all, err
}

func (d disk) path() string {
	if d.root == (vfs.Path{}) {
		return ""
	}
	return place.FolderText(d.root)
}

func (d disk) has(kind string) bool {
	return slices.ContainsFunc(d.layers, func(layer serverconfig.Disk) bool { return layer.Type == kind })
}

// kind is empty for a disk that the server has not recorded, unless that is the data directory.
func (d disk) kind() string {
	switch {
	case slices.ContainsFunc(d.layers, func(layer serverconfig.Disk) bool { return layer.Type != "local" && layer.Wraps == "" }):
		return "ObjectStorage"
	case d.layers != nil || d.name == disks.Default:
		return "Local"
	}
	return ""
}

func (t Tables) disks() *bind.Generated {
	return generate(t.listDisks,
		str("name", func(d disk) string { return d.name }),
		str("path", disk.path),
		str("type", disk.kind),
		flag("is_encrypted", func(d disk) bool { return d.has("encrypted") }),
		flag("is_remote", func(d disk) bool { return d.kind() == "ObjectStorage" }),
	)
}
