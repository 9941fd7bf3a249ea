package bind

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

const shardColumn = "_shard_num"

// clusterUse is how a statement reads the files of several servers.
type clusterUse struct {
	distributed bool           // through a Distributed table or cluster()
	local       *catalog.Table // by the name of a table whose rows differ from shard to shard
}

// check refuses a statement that does both. ClickHouse would give each shard its own rows of the
// local table, where we would give it those of all.
func (u clusterUse) check() error {
	if u.distributed && u.local != nil {
		return errs.Unsupported("table %s has other rows on each shard, and is read beside a Distributed table; "+
			"read it too through a Distributed table or cluster(), and choose one shard with _shard_num if each has a copy", u.local)
	}
	return nil
}

// shardRows reads a source on each shard of a cluster.
func (s *scope) shardRows(cluster string, eachReplica bool, source *parse.Table, columns []*catalog.Column) (rowSource, error) {
	nameIn := func(database string) (parse.TableName, bool) {
		if source.Function != nil {
			return source.Name, false
		}
		name := parse.TableName{Database: cmp.Or(source.Name.Database, database, s.env.Database), Table: source.Name.Table}
		return name, name.Database != "system"
	}
	shares, err := s.binder.Catalog.ClusterShares(s.binder.Context, cluster, eachReplica, nameIn)
	if s.binder.cluster.distributed = true; err != nil {
		return nil, err
	}
	return s.overShares(shares, func(share catalog.Share) (*linkedRows, error) {
		own := *source
		own.Name, _ = nameIn(share.Database)
		local, err := s.table(&own)
		if err != nil {
			return nil, err
		}
		return &linkedRows{rowSource: local.rows, env: s.env, label: own.Name.Database + "." + own.Name.Table, columns: columns, filter: local.filter}, nil
	})
}

// shardedRows reads a table that several hosts have, by its own name.
func (s *scope) shardedRows(t *catalog.Table, final bool) (rowSource, error) {
	shares, err := t.Shares(s.binder.Context)
	if err != nil {
		return nil, err
	}
	if len(shares) > 1 {
		s.binder.cluster.local = t
	}
	return s.overShares(shares, func(share catalog.Share) (*linkedRows, error) {
		own, err := s.catalogRows(share.Table, final)
		return &linkedRows{rowSource: own, env: s.env, label: t.String()}, err
	})
}

// overShares joins the rows of the shards. While each is bound, names mean its host's tables.
func (s *scope) overShares(shares []catalog.Share, bind func(catalog.Share) (*linkedRows, error)) (rowSource, error) {
	if err := s.binder.cluster.check(); err != nil {
		return nil, err
	}
	members, err := each(shares, func(share catalog.Share) (rowSource, error) {
		defer s.binder.use(share.Catalog)()
		rows, err := bind(share)
		if err != nil && share.Host != "" {
			err = within(share.Host, err)
		}
		if err != nil || share.Number == 0 {
			return rows, err
		}
		// Within a union, a constant lets a condition drop whole shards. Alone, it must look like a column.
		var number expr.Expr = expr.NewConst(types.UInt32, vector.Of(uint32(share.Number)))
		if len(shares) == 1 {
			number, err = s.apply("materialize", number)
		}
		rows.constants = map[string]expr.Expr{shardColumn: number}
		return rows, err
	})
	if err != nil {
		return nil, err
	}
	return s.unionRows(members), nil
}

// use makes names mean the tables of a catalog, until restore is called.
func (b *Binder) use(c *catalog.Catalog) (restore func()) {
	outer := b.Catalog
	b.Catalog = c
	return func() { b.Catalog = outer }
}
