package place

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
)

// A Shard is a share of a cluster's rows that this place holds.
type Shard struct {
	Number   int    // counted from 1; 0 if the record does not tell
	Database string // where tables lie whose database is not named; may be empty
}

// Shards returns the shards of a cluster, which must all be here unless Config.LocalShard is set.
// With eachReplica every replica counts as a shard.
func (p *Place) Shards(ctx context.Context, cluster string, eachReplica bool) ([]Shard, error) {
	server := p.Server(ctx)
	cluster = server.Expand(cluster)
	recorded := server.Clusters[cluster]
	if eachReplica {
		recorded = nil
		for _, replica := range slices.Concat(server.Clusters[cluster]...) {
			recorded = append(recorded, serverconfig.Shard{replica})
		}
	}
	var here []Shard
	var missing []string
	for i, shard := range recorded {
		if own := slices.IndexFunc(shard, server.IsSelf); own >= 0 {
			here = append(here, Shard{i + 1, shard[own].Database})
		} else {
			missing = append(missing, fmt.Sprintf("%d (%s)", i+1, addresses(shard)))
		}
	}
	const remedy = "to read only the rows that are here, add local_shard=1 to the DSN"
	switch {
	case len(here) > 0 && (len(missing) == 0 || p.localShard):
		return here, nil
	case p.localShard && len(recorded) == 1:
		return []Shard{{Number: 1}}, nil
	case p.localShard:
		return []Shard{{}}, nil
	case len(recorded) == 0:
		return nil, errs.Unsupported("the files do not record the shards of cluster %q; %s", cluster, remedy)
	case len(here) == 0:
		return nil, errs.Unsupported("nothing recorded shows which shard of cluster %q is here, if any: %s; %s", cluster, strings.Join(missing, ", "), remedy)
	}
	return nil, errs.Unsupported("shards of cluster %q are missing: %s; %s", cluster, strings.Join(missing, ", "), remedy)
}

func addresses(shard serverconfig.Shard) string {
	list := make([]string, len(shard))
	for i, replica := range shard {
		list[i] = strconv.Quote(replica.Host + ":" + replica.Port)
	}
	return strings.Join(list, " or ")
}
