package disks

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/crypt"
	"github.com/mergetree/mergetree/internal/storage/disks/rewritable"
	"github.com/mergetree/mergetree/internal/storage/disks/stub"
	"github.com/mergetree/mergetree/internal/storage/disks/web"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// NewGiven returns a Given that names nothing yet.
func NewGiven() *Given {
	return &Given{
		Named: map[string]vfs.Path{}, NamedObjects: map[string]vfs.Path{}, Keys: new(crypt.Keys),
		mounted: map[vfs.Path]vfs.Path{}, followed: map[objectsKey]*stub.Objects{},
	}
}

// Given is what the user has said about the disks. Its fields do not change once it is in use.
type Given struct {
	// The roots of disks.
	Unnamed []vfs.Path
	Named   map[string]vfs.Path // the zero Path leaves a disk out

	// Where the objects of object disks are.
	Objects      []vfs.Path
	NamedObjects map[string]vfs.Path

	Keys *crypt.Keys
	// Trust lets us use the endpoints, credentials and keys in configurations and definitions.
	Trust bool
	// Access and Connect serve for such endpoints.
	Access  bucket.Access
	Connect func(context.Context, bucket.Location) (vfs.Path, error)

	// These make equal paths of the same place, so that what is cached for it is found again.
	mu       sync.Mutex
	mounted  map[vfs.Path]vfs.Path // by where the objects are
	followed map[objectsKey]*stub.Objects
}

// ForOtherServer returns what also holds for another shard. The roots of disks would lend it the
// first one's parts, whereas its stubs can name no objects but its own.
func (g *Given) ForOtherServer() *Given {
	other := NewGiven()
	other.Keys, other.Trust, other.Access, other.Connect = g.Keys, g.Trust, g.Access, g.Connect
	other.Objects = slices.AppendSeq(slices.Clone(g.Objects), maps.Values(g.NamedObjects))
	for name, root := range g.Named {
		if root == (vfs.Path{}) {
			other.Named[name] = root
		}
	}
	return other
}

// roots returns the roots of disks that the user named.
func (g *Given) roots() []vfs.Path {
	roots := slices.AppendSeq(slices.Clone(g.Unnamed), maps.Values(g.Named))
	for _, objects := range g.NamedObjects {
		if root, ok := g.rootOver(objects); ok {
			roots = append(roots, root)
		}
	}
	return roots
}

// ExpectsWrapping reports whether the user has given something that only stubs or encrypted files need.
func (g *Given) ExpectsWrapping() bool {
	return g.Trust || !g.Keys.IsEmpty() || len(g.Objects)+len(g.NamedObjects) > 0
}

// Mount returns the root of the plain_rewritable or web disk whose objects are in dir, or else dir.
func (g *Given) Mount(ctx context.Context, dir vfs.Path) vfs.Path {
	switch {
	case rewritable.IsDisk(ctx, dir):
		return g.mount(dir, rewritable.Open)
	case dir.Slow() && web.HasIndex(ctx, dir):
		return g.mount(dir, web.Open)
	}
	return dir
}

// RootAt returns the root of a disk from the path that the user gave for it, which must exist.
func (g *Given) RootAt(ctx context.Context, dir vfs.Path) (vfs.Path, error) {
	if rewritable.IsDisk(ctx, dir) {
		return g.mount(dir, rewritable.Open), nil
	}
	_, err := dir.List(ctx)
	if errors.Is(err, errors.ErrUnsupported) { // only the tables' directories have indexes
		return g.mount(dir, web.Open), nil
	}
	return dir, err
}

// AddObjects says where the objects of a disk are. An empty name stands for any disk.
func (g *Given) AddObjects(ctx context.Context, disk string, objects vfs.Path) {
	root := objects
	if rewritable.IsDisk(ctx, objects) {
		root = g.mount(objects, rewritable.Open)
	}
	switch {
	case disk != "":
		g.NamedObjects[disk] = objects
	case root != objects: // it has folders, which show whose it is
		g.Unnamed = append(g.Unnamed, root)
	default:
		g.Objects = append(g.Objects, objects)
	}
}

func (g *Given) mount(objects vfs.Path, open func(vfs.Path) vfs.Path) vfs.Path {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, ok := g.mounted[objects]; !ok {
		g.mounted[objects] = open(objects)
	}
	return g.mounted[objects]
}

// rootOver returns what Mount has made of a place, if that is a disk of its own.
func (g *Given) rootOver(objects vfs.Path) (vfs.Path, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	root, ok := g.mounted[objects]
	return root, ok
}

// TakeKeys adds the keys that a server has recorded and those in a policy, if they are trusted.
func (g *Given) TakeKeys(server *serverconfig.Config, p Policy) {
	if !g.Trust {
		return
	}
	keys := slices.Clone(server.CodecKeys)
	for _, recorded := range server.Disks {
		keys = append(keys, recorded.Keys...)
	}
	for _, l := range slices.Concat(p.disks...) {
		keys = append(keys, l.Keys...)
	}
	for _, key := range keys {
		_ = g.Keys.Add(string(key)) // one that is no key has encrypted nothing
	}
}
