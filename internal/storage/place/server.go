package place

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
func (p *Place) Server() *serverconfig.Config {
	if known := p.server.Load(); known != nil && known.Watch.Holds() {
		return known.Value
	}
	latest := &vfs.Watched[*serverconfig.Config]{Value: unrecorded}
	layout, err := p.detect(&latest.Watch)
	if err != nil {
		return unrecorded // the look-up that follows reports it
	}
	if home := layout.home(); home != (vfs.Path{}) {
		latest.Value = p.recordIn(home, &latest.Watch)
	} else {
		_, _ = latest.Watch.Stat(p.path) // notices a path that comes back as a data directory
	}
	p.server.Store(latest)
	return latest.Value
}

// recordIn returns the configuration in a data directory. While that stays the same, so does the pointer.
func (p *Place) recordIn(dataDir vfs.Path, w *vfs.Watch) *serverconfig.Config {
	known := p.record.Load()
	if known == nil || known.Value.dataDir != dataDir || !known.Watch.Holds() {
		latest := &vfs.Watched[record]{}
		latest.Value = record{dataDir, serverconfig.Read(dataDir, latest.Watch.Stat)}
		if known != nil && reflect.DeepEqual(known.Value.config, latest.Value.config) {
			latest.Value.config = known.Value.config
		}
		known = latest
		p.record.Store(latest)
	}
	w.Merge(known.Watch)
	return known.Value.config
}

func (p *Place) finder(dataDir vfs.Path, server *serverconfig.Config) disks.Finder {
	return disks.Finder{DataDir: dataDir, Server: server, Given: p.disks}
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
