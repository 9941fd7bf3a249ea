package place

import (
	"context"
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
func (p *Place) Server(ctx context.Context) *serverconfig.Config {
	if known := p.server.Load(); known != nil && known.Watch.Holds(ctx) {
		return known.Value
	}
	latest := &vfs.Watched[*serverconfig.Config]{Value: unrecorded}
	layout, err := p.detect(ctx, &latest.Watch)
	if err != nil {
		return unrecorded // the look-up that follows reports it
	}
	if home := layout.home(); home != (vfs.Path{}) {
		latest.Value = p.recordIn(ctx, home, &latest.Watch)
	} else {
		_, _ = latest.Watch.Stat(ctx, p.path) // notices a path that comes back as a data directory
	}
	keep(ctx, &p.server, latest)
	return latest.Value
}

// recordIn returns the configuration in a data directory. While that stays the same, so does the pointer.
func (p *Place) recordIn(ctx context.Context, dataDir vfs.Path, w *vfs.Watch) *serverconfig.Config {
	known := p.record.Load()
	if known == nil || known.Value.dataDir != dataDir || !known.Watch.Holds(ctx) {
		latest := &vfs.Watched[record]{}
		latest.Value = record{dataDir, serverconfig.Read(ctx, dataDir, &latest.Watch)}
		if known != nil && reflect.DeepEqual(known.Value.config, latest.Value.config) {
			latest.Value.config = known.Value.config
		}
		known = latest
		keep(ctx, &p.record, latest)
	}
	w.Merge(known.Watch)
	return known.Value.config
}

func (p *Place) finder(dataDir vfs.Path, server *serverconfig.Config) disks.Finder {
	return disks.Finder{DataDir: dataDir, Server: server, Given: p.disks}
}

// homeAround returns the data directory that dir lies in, if that records its server.
func homeAround(ctx context.Context, dir vfs.Path) vfs.Path {
	const deepest = 8 // disks/<disk>/shadow/<name>/store/<prefix>/<uuid>/<part>
	for range deepest {
		branch := dir.Base()
		if dir = dir.Parent(); slices.Contains([]string{"store", "data", "disks", freezeFolder}, branch) && dir.Join(serverconfig.Folder).IsDir(ctx) {
			return dir
		}
	}
	return vfs.Path{}
}
