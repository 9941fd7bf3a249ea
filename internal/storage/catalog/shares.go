package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/internal/storage/shard"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A Share is where the rows of one shard are.
type Share struct {
	Catalog  *Catalog // of the host to read them from
	Host     string   // its name, if there are several
	Number   int      // counted from 1; 0 if nothing tells
	Database string   // where tables lie whose database is not named; may be empty
	Table    *Table   // only from [Table.Shares]
}

type host struct {
	place.Host
	catalog *Catalog
}

func (c *Catalog) allHosts(ctx context.Context, w *vfs.Watch) (hosts []host, err error) {
	found, err := c.whole.Hosts(ctx, w)
	for _, h := range found {
		own := c.whole
		if h.Place != own.Place {
			own = newCatalog(h.Place, c.parts)
			own.whole = c.whole
			known, _ := c.whole.hosts.LoadOrStore(h.Place, own)
			own = known.(*Catalog)
		}
		hosts = append(hosts, host{h, own})
	}
	return hosts, err
}

// ClusterShares returns one for each shard of a cluster, which must all be here unless
// Config.LocalShard is set. table returns the name of what is read in a shard's default database,
// and false for a table function.
func (c *Catalog) ClusterShares(ctx context.Context, cluster string, eachReplica bool, table func(database string) (parse.TableName, bool)) ([]Share, error) {
	hosts, err := c.allHosts(ctx, new(vfs.Watch))
	if err != nil {
		return nil, err
	}
	wanted := shard.Cluster{Name: cluster, EachReplica: eachReplica, Partial: c.whole.localShard}
	described := make([]shard.Host, len(hosts))
	for i, h := range hosts {
		described[i] = h.describe(ctx, func(database string) (*Table, error) {
			name, ok := table(database)
			if !ok {
				return nil, nil
			}
			return h.catalog.Table(ctx, name.Database, name.Table)
		})
	}
	chosen, err := wanted.Shares(ctx, described)
	shares := make([]Share, len(chosen))
	for i, share := range chosen {
		if shares[i] = (Share{Catalog: hosts[share.Host].catalog, Number: share.Number, Database: share.Database}); len(hosts) > 1 {
			shares[i].Host = hosts[share.Host].Name
		}
	}
	return shares, err
}

// Shares returns one for each shard of a sharded table, or just one if all have the same rows.
func (t *Table) Shares(ctx context.Context) ([]Share, error) {
	described := make([]shard.Host, len(t.copies))
	for i, own := range t.copies {
		described[i] = own.describe(ctx, func(string) (*Table, error) { return own.table, nil })
	}
	chosen, err := shard.OfTable(ctx, described, t.copies[0].catalog.whole.localShard)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", t, err)
	}
	shares := make([]Share, len(chosen))
	for i, share := range chosen {
		own := t.copies[share.Host]
		shares[i] = Share{Catalog: own.catalog, Host: own.Name, Number: share.Number, Table: own.table}
	}
	return shares, nil
}

func (h host) describe(ctx context.Context, find func(database string) (*Table, error)) shard.Host {
	return shard.Host{Name: h.Name, Number: h.Number, Listed: h.Listed, Server: h.Server(ctx), Table: func(database string) (*shard.Table, error) {
		t, err := find(database)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.Name, err)
		}
		if t == nil || t.Kind != MergeTree {
			return nil, nil
		}
		described, err := t.describe(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", h.Name, err)
		}
		return described, nil
	}}
}

// describe gives no digest to a part that cannot be read, which the query will report if it needs it.
func (t *Table) describe(ctx context.Context) (*shard.Table, error) {
	snapshot, err := t.PartialSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	described := &shard.Table{Replicated: t.Engine.Replicated, Keeper: t.keeperPath(), Parts: map[string]shard.Part{}}
	for _, p := range snapshot.Damaged {
		described.Parts[p.Name] = shard.Part{Info: p.Info}
	}
	for _, data := range snapshot.Parts {
		for _, p := range append(slices.Clone(data.Patches), data) {
			digest, err := part.Cached(ctx, p.Part, part.Key{Kind: "digest"}, func() (string, int64, error) {
				digests, err := p.Digests(ctx)
				return digests.All, int64(len(digests.All)), err
			})
			if err != nil && !part.IsDamage(err) {
				return nil, err
			}
			described.Parts[p.Name] = shard.Part{Info: p.Info, Digest: digest}
		}
	}
	return described, nil
}

// keeperPath returns that of a replicated table, or "" if a macro in it is unknown.
func (t *Table) keeperPath() string {
	spec := t.storage.spec
	if t.Engine.KeeperPath == "" {
		return ""
	}
	own := strings.NewReplacer("{database}", spec.Stored.Database, "{table}", spec.Stored.Name, "{uuid}", cmp.Or(spec.UUID(), "{uuid}"))
	if path := own.Replace(spec.Server.Expand(t.Engine.KeeperPath)); !strings.Contains(path, "{") {
		return strings.TrimSuffix(path, "/")
	}
	return ""
}
