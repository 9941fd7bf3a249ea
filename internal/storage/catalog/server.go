package catalog

import (
	"reflect"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// unrecorded stands for the server of a backup, or of parts that lie in no data directory.
var unrecorded = &serverconfig.Config{}

// A record is the configuration in one data directory.
type record struct {
	dataDir vfs.Path
	config  *serverconfig.Config
}

// Server returns what the server that wrote the place has recorded about itself, which may be nothing.
func (c *Catalog) Server() *serverconfig.Config {
	if known := c.server.Load(); known != nil && known.watch.holds() {
		return known.value
	}
	latest := &watched[*serverconfig.Config]{value: unrecorded}
	place, err := c.detect(&latest.watch)
	if err != nil {
		return unrecorded // the look-up that follows reports it
	}
	if home := place.home(); home != (vfs.Path{}) {
		latest.value = c.recordIn(home, &latest.watch)
	} else {
		_, _ = latest.watch.stat(c.path) // notices a path that comes back as a data directory
	}
	c.server.Store(latest)
	return latest.value
}

// recordIn returns the configuration in a data directory. While that stays the same, so does the pointer.
func (c *Catalog) recordIn(dataDir vfs.Path, w *watch) *serverconfig.Config {
	known := c.record.Load()
	if known == nil || known.value.dataDir != dataDir || !known.watch.holds() {
		latest := &watched[record]{}
		latest.value = record{dataDir, serverconfig.Read(dataDir, latest.watch.stat)}
		if known != nil && reflect.DeepEqual(known.value.config, latest.value.config) {
			latest.value.config = known.value.config
		}
		known = latest
		c.record.Store(latest)
	}
	w.merge(known.watch)
	return known.value.config
}

func (c *Catalog) finder(dataDir vfs.Path, server *serverconfig.Config) disks.Finder {
	return disks.Finder{DataDir: dataDir, Server: server, Given: c.disks}
}

// homeAround returns the data directory that dir lies in, if that records its server.
func homeAround(dir vfs.Path) vfs.Path {
	const deepest = 8 // disks/<disk>/shadow/<name>/store/<prefix>/<uuid>/<part>
	for range deepest {
		branch := dir.Base()
		if dir = dir.Parent(); slices.Contains([]string{"store", "data", "disks", freezeFolder}, branch) && dir.Join(serverconfig.Folder).IsDir() {
			return dir
		}
	}
	return vfs.Path{}
}

// merge adds what another watch has seen.
func (w *watch) merge(other watch) {
	for _, seen := range other {
		if !slices.Contains(*w, seen) {
			*w = append(*w, seen)
		}
	}
}
