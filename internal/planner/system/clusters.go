package system

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
)

type replica struct {
	serverconfig.Replica
	cluster       string
	shard, number uint32 // both from 1
}

// knownClusters returns those of the configuration. A fixture is also the whole of each that a table names.
func (t Tables) knownClusters() (map[string][]serverconfig.Shard, error) {
	server := t.Catalog.Server(t.Context)
	if !server.IsFixture {
		return server.Clusters, nil
	}
	clusters := maps.Clone(server.Clusters)
	tables, err := Tables{Binder: t.Binder}.list()
	for _, table := range tables {
		if definition := table.definition(); definition.Kind == catalog.Distributed {
			clusters[server.Expand(definition.Link.Cluster)] = server.Clusters["default"]
		}
	}
	return clusters, err
}

func (t Tables) replicas() (all []replica, _ error) {
	clusters, err := t.knownClusters()
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		for i, shard := range clusters[name] {
			for j, recorded := range shard {
				all = append(all, replica{recorded, name, uint32(i + 1), uint32(j + 1)})
			}
		}
	}
	return all, err
}

// address looks up no name. It is empty for one, as it is in ClickHouse for a name that does not resolve.
func (r replica) address() string {
	if r.Host == "localhost" {
		return "127.0.0.1"
	}
	if address, err := netip.ParseAddr(r.Host); err == nil {
		return address.String()
	}
	return ""
}

func (r replica) replicatesInternally() bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(r.InternalReplication))
}

// recordedNumber reads a number of a definition or a configuration, which a server has checked.
func recordedNumber(text string, usual uint64) uint64 {
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return n
	}
	return usual
}

func (t Tables) clusters() *bind.Generated {
	const usualPort = 9000
	return withAlias(generate(t.replicas,
		str("cluster", func(r replica) string { return r.cluster }),
		number("shard_num", types.UInt32, func(r replica) uint32 { return r.shard }),
		str("shard_name", func(r replica) string { return r.ShardName }),
		number("shard_weight", types.UInt32, func(r replica) uint32 { return uint32(recordedNumber(r.Weight, 1)) }),
		flag("internal_replication", replica.replicatesInternally),
		number("replica_num", types.UInt32, func(r replica) uint32 { return r.number }),
		str("host_name", func(r replica) string { return r.Host }),
		str("host_address", replica.address),
		number("port", types.UInt16, func(r replica) uint16 { return uint16(recordedNumber(r.Port, usualPort)) }),
		flag("is_local", func(r replica) bool { return t.Catalog.Server(t.Context).IsSelf(r.Replica) }),
		str("user", func(r replica) string { return cmp.Or(r.User, "default") }),
		str("default_database", func(r replica) string { return r.Database }),
	), "name", "cluster")
}
