package place

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/backup"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const shardsFolder = "shards"

// A cluster is a BACKUP ON CLUSTER: one list of files, with the metadata and data folders of each
// host under shards/<shard>/replicas/<replica>.
type cluster struct {
	hosts      []*dataDirectory
	oneReplica bool // the opened path names it
}

// openCluster opens the hosts of a backup. The opened path may name a shard, and a replica of it.
func (p *Place) openCluster(ctx context.Context, root vfs.Path, shard, replica string) (layout, error) {
	found := &cluster{oneReplica: replica != ""}
	shards, err := root.Join(shardsFolder).Folders(ctx)
	if err != nil {
		return nil, err
	}
	for _, folder := range shards {
		hosts, err := folder.Join("replicas").Folders(ctx)
		if err != nil {
			return nil, err
		}
		for _, host := range hosts {
			if (shard == "" || shard == folder.Base()) && (replica == "" || replica == host.Base()) {
				found.hosts = append(found.hosts, p.backupAt(host))
			}
		}
	}
	if len(found.hosts) == 0 {
		return nil, fmt.Errorf("%s: the backup lists no such shard or replica: %w", p.path, fs.ErrNotExist)
	}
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

func (*cluster) preferred() string                { return "" }
func (*cluster) home() vfs.Path                   { return vfs.Path{} }
func (*cluster) hint(context.Context, Key) string { return "" }

func (c *cluster) databases(ctx context.Context, w *vfs.Watch) ([]string, error) {
	return c.union(func(host *dataDirectory) ([]string, error) { return host.databases(ctx, w) })
}

func (c *cluster) tables(ctx context.Context, database string, w *vfs.Watch) ([]string, error) {
	return c.union(func(host *dataDirectory) ([]string, error) { return host.tables(ctx, database, w) })
}

func (c *cluster) union(list func(*dataDirectory) ([]string, error)) (all []string, err error) {
	for _, host := range c.hosts {
		names, err := list(host)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// locate takes the definition of the first host that has one.
func (c *cluster) locate(ctx context.Context, key Key, w *vfs.Watch) (first TableSpec, found bool, err error) {
	for _, host := range c.hosts {
		spec, has, err := host.locate(ctx, key, w)
		if err != nil {
			return TableSpec{}, false, err
		}
		spec.replicas, spec.oneReplica = host.root.Parent(), c.oneReplica
		switch {
		case !has:
		case found && spec.replicas != first.replicas:
			first.sharded = true
		case !found || spec.Defined() && !first.Defined():
			spec.sharded = first.sharded
			first, found = spec, true
		}
	}
	return first, found, nil
}
