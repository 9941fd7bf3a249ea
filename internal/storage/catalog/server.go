package catalog

import (
	"reflect"

	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Server returns what the server that wrote the place has recorded about itself, which may be
// nothing. While that stays the same, so does the pointer.
func (c *Catalog) Server() *serverconfig.Config { return c.recordedServer().value }

func (c *Catalog) recordedServer() *watched[*serverconfig.Config] {
	known := c.server.Load()
	if known != nil && known.watch.holds() {
		return known
	}
	latest := &watched[*serverconfig.Config]{value: &serverconfig.Config{}}
	switch place, err := c.detect(&latest.watch); {
	case err != nil: // the look-up that follows reports it
		return latest
	case place.home() != vfs.Path{}:
		latest.value = serverconfig.Read(place.home(), latest.watch.stat)
	default:
		_, _ = latest.watch.stat(c.path) // notices a path that comes back as a data directory
	}
	if known != nil && reflect.DeepEqual(known.value, latest.value) {
		latest.value = known.value
	}
	c.server.Store(latest)
	return latest
}

// homeAround returns the data directory that dir lies in, or is, if that records its server.
func homeAround(dir vfs.Path) vfs.Path {
	const deepest = 7 // shadow/<name>/store/<prefix>/<uuid>/<part>, or the same under detached
	var branch string
	for range deepest + 1 {
		if (branch == "" || branch == "store" || branch == "data" || branch == "shadow") && dir.Join(serverconfig.Folder).IsDir() {
			return dir
		}
		branch, dir = dir.Base(), dir.Parent()
	}
	return vfs.Path{}
}
