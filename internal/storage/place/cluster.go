package place

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const shardsFolder = "shards"

// A cluster is a BACKUP ON CLUSTER: one list of files, with the metadata and data folders of each
// host under shards/<shard>/replicas/<replica>.
type cluster struct {
	union            // of the hosts
	opened     []int // the shards
	listed     int   // the highest number of a shard, opened or not
	oneReplica bool  // the opened path names it
}

// openCluster opens the hosts of a backup. The opened path may name a shard, and a replica of it.
func (p *Place) openCluster(ctx context.Context, root vfs.Path, shard, replica string) (layout, error) {
	found, shard := &cluster{oneReplica: replica != ""}, cmp.Or(shard, p.onlyShard)
	shards, err := root.Join(shardsFolder).Folders(ctx)
	if err != nil {
		return nil, err
	}
	for _, folder := range shards {
		number, err := strconv.Atoi(folder.Base())
		if err != nil || number < 1 {
			return nil, errs.Corrupt("%s is not the folder of a shard", folder)
		}
		found.listed = max(found.listed, number)
		hosts, err := folder.Join("replicas").Folders(ctx)
		if err != nil {
			return nil, err
		}
		for _, host := range hosts {
			if (shard == "" || shard == folder.Base()) && (replica == "" || replica == host.Base()) {
				found.union, found.opened = append(found.union, p.backupAt(host)), append(found.opened, number)
			}
		}
	}
	if len(found.union) == 0 {
		return nil, fmt.Errorf("%s: the backup lists no such shard or replica: %w", p.path, fs.ErrNotExist)
	}
	slices.Sort(found.opened)
	found.opened = slices.Compact(found.opened)
	return found, nil
}

// hostPath matches what may follow "shards", down to the folder of a table.
var hostPath = regexp.MustCompile(`^(?:/(\d+)(?:/replicas(?:/(\d+)(/[^/]+(?:/[^/]+){0,2})?)?)?)?$`)

// withinCluster recognises a path below the shards folder of a backup. It need not exist, since a
// backup stores equal files only once.
func (p *Place) withinCluster(ctx context.Context, w *vfs.Watch) (layout, error) {
	const deepest = 7 // shards/<shard>/replicas/<replica>/data/<database>/<table>
	dir, below := p.path, ""
	for range deepest {
		match := hostPath.FindStringSubmatch(below)
		if dir.Base() != shardsFolder || match == nil || !dir.Parent().Join(backup.ListFile).IsFile(ctx) {
			dir, below = dir.Parent(), "/"+dir.Base()+below
			continue
		}
		root, err := p.mounts.backup(ctx, dir.Parent(), p.path, w)
		if err != nil {
			return nil, err
		}
		found, err := p.openCluster(ctx, root, match[1], match[2])
		if inHost := strings.Split(match[3], "/"); err == nil && len(inHost) == 4 {
			return only(ctx, found, Key{unescape(p.path.Parent()), unescape(p.path)}, p.loneTable)
		}
		return found, err
	}
	return nil, nil
}

// locate takes the definition of the first host that has one.
func (c *cluster) locate(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, bool, error) {
	spec, found, err := c.union.locate(ctx, key, w)
	if found {
		spec.replicas, spec.oneReplica, spec.Sharded = spec.root.Parent(), c.oneReplica, len(c.opened) > 1
	}
	return spec, found, err
}
