package shard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
)

const remedy = "name the others with the DSN key shard, or add local_shard=1 to read only the rows that are here"

// A Cluster is what a Distributed table or the function cluster asks for.
type Cluster struct {
	Name        string // may hold macros
	EachReplica bool   // every replica counts as a shard
	Partial     bool   // the user has asked for the rows that are here, although shards may be missing
}

// Shares returns one for each of the cluster's shards.
func (c Cluster) Shares(ctx context.Context, hosts []Host) ([]Share, error) {
	recorded, claims := c.claims(hosts)
	here, missing := split(recorded, claims)
	name, several := hosts[0].Server.Expand(c.Name), !c.EachReplica && (len(hosts) > 1 || hosts[0].Number > 0)
	switch {
	case len(here) > 0 && len(missing) == 0:
		return amongClaims(ctx, here)
	case several && len(recorded) == 0:
		return c.unrecorded(ctx, name, hosts)
	case several && !allClaim(hosts, claims):
		return c.byCount(ctx, name, hosts, claims)
	case len(here) > 0 && c.Partial:
		return amongClaims(ctx, here)
	case len(hosts) == 1 && (c.Partial && len(recorded) == 1 || hosts[0].Server.IsFixture):
		return []Share{{Number: 1}}, nil
	case c.Partial:
		shares := make([]Share, len(hosts))
		for i := range shares {
			shares[i].Host = i
		}
		return shares, nil
	case len(recorded) == 0:
		return nil, errs.Unsupported("the files do not record the shards of cluster %q; %s", name, remedy)
	case len(here) == 0:
		return nil, errs.Unsupported("nothing recorded shows which shard of cluster %q is here, if any: %s; %s", name, strings.Join(missing, ", "), remedy)
	}
	return nil, errMissing(name, missing)
}

func errMissing(cluster string, missing []string) error {
	return errs.Unsupported("shards of cluster %q are missing: %s; %s", cluster, strings.Join(missing, ", "), remedy)
}

// claims returns the longest record of the cluster, and for each shard the hosts that find themselves in it.
func (c Cluster) claims(hosts []Host) (longest []serverconfig.Shard, claims [][]candidate) {
	for i, host := range hosts {
		recorded := host.Server.Clusters[hosts[0].Server.Expand(c.Name)]
		if c.EachReplica {
			replicas := slices.Concat(recorded...)
			recorded = make([]serverconfig.Shard, len(replicas))
			for j := range replicas {
				recorded[j] = replicas[j : j+1]
			}
		}
		if len(recorded) > len(longest) {
			longest, claims = recorded, append(claims, make([][]candidate, len(recorded)-len(longest))...)
		}
		for j, shard := range recorded {
			if own := slices.IndexFunc(shard, host.Server.IsSelf); own >= 0 {
				claims[j] = append(claims[j], candidate{Share: Share{i, j + 1, shard[own].Database}, host: host})
			}
		}
	}
	return longest, claims
}

// split returns the claims of the shards that have any, and names the others.
func split(recorded []serverconfig.Shard, claims [][]candidate) (here [][]candidate, missing []string) {
	for i, shard := range recorded {
		if len(claims[i]) > 0 {
			here = append(here, claims[i])
		} else {
			missing = append(missing, fmt.Sprintf("%d (%s)", i+1, addresses(shard)))
		}
	}
	return here, missing
}

// unclaimedInAny names the fewest shards that the hosts lack to be a recorded cluster of theirs.
func unclaimedInAny(hosts []Host) (fewest []string) {
	for _, name := range slices.Sorted(maps.Keys(hosts[0].Server.Clusters)) {
		recorded, claims := Cluster{Name: name}.claims(hosts)
		switch here, missing := split(recorded, claims); {
		case len(here) < 2 || !allClaim(hosts, claims):
		case len(missing) == 0:
			return nil
		case fewest == nil || len(missing) < len(fewest):
			fewest = missing
		}
	}
	return fewest
}

func claimOf(host int, claims [][]candidate) int {
	return slices.IndexFunc(claims, func(shard []candidate) bool {
		return slices.ContainsFunc(shard, func(c candidate) bool { return c.Host == host })
	})
}

func allClaim(hosts []Host, claims [][]candidate) bool {
	for i := range hosts {
		if claimOf(i, claims) < 0 {
			return false
		}
	}
	return true
}

// amongClaims looks at tables only where there is a choice.
func amongClaims(ctx context.Context, groups [][]candidate) ([]Share, error) {
	for _, group := range groups {
		if len(group) == 1 {
			continue
		}
		if err := describe(ctx, group); err != nil {
			return nil, err
		}
	}
	chosen, err := chooseInEach(groups)
	return sharesOf(chosen), err
}

// unrecorded takes the hosts for the whole cluster, unless their numbers show a gap.
func (c Cluster) unrecorded(ctx context.Context, name string, hosts []Host) ([]Share, error) {
	if missing := gaps(hosts); len(missing) > 0 && !c.Partial {
		return nil, errMissing(name, missing)
	}
	groups, err := groupByShard(ctx, hosts)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseInEach(groups)
	return sharesOf(chosen), err
}

// byCount serves hosts that the record knows by other names. They must make as many shards as it
// has, and take the numbers that no host claims, in their order.
func (c Cluster) byCount(ctx context.Context, name string, hosts []Host, claims [][]candidate) ([]Share, error) {
	groups, err := groupByShard(ctx, hosts)
	switch {
	case err != nil:
		return nil, err
	case len(groups) > len(claims):
		return nil, errs.Unsupported("cluster %q has %d shards, but the DSN names %d, and nothing shows which are its own", name, len(claims), len(groups))
	case len(groups) < len(claims) && !c.Partial:
		return nil, errs.Unsupported("shards of cluster %q are missing: it has %d, and the DSN names %d; %s", name, len(claims), len(groups), remedy)
	}
	chosen, err := chooseInEach(groups)
	if err != nil {
		return nil, err
	}
	free := 0
	for i, group := range groups {
		chosen[i].Number = 0
		for _, replica := range group {
			chosen[i].Number = max(chosen[i].Number, claimOf(replica.Host, claims)+1)
		}
		for ; chosen[i].Number == 0 && free < len(claims); free++ {
			if len(claims[free]) == 0 {
				chosen[i].Number = free + 1
			}
		}
	}
	return sharesOf(chosen), nil
}

func addresses(shard serverconfig.Shard) string {
	list := make([]string, len(shard))
	for i, replica := range shard {
		list[i] = strconv.Quote(replica.Host + ":" + replica.Port)
	}
	return strings.Join(list, " or ")
}
