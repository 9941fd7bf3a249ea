// Package shard decides which of several servers' files to read, so that each shard of a cluster
// counts once, whatever its replicas, and none is missing.
//
// The best evidence that there is decides: the cluster's recorded shards, a replicated table's path in
// Keeper, the numbers of a BACKUP ON CLUSTER, the macro shard, and last the parts themselves.
package shard

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// A Host is the files of one server, or of one shard of a BACKUP ON CLUSTER.
type Host struct {
	Name   string // for messages
	Number int    // of the shard in a BACKUP ON CLUSTER; else 0
	Listed int    // the highest number of a shard in that backup, opened or not
	Server *serverconfig.Config
	// Table describes the host's copy of the table in question, or returns nil if that has no parts.
	// The database is the cluster's default one for the host, and may be empty.
	Table func(database string) (*Table, error)
}

// A Share is the rows of one shard.
type Share struct {
	Host     int    // the index of the one to read
	Number   int    // counted from 1; 0 if nothing tells
	Database string // where tables lie whose database is not named; may be empty
}

// A candidate is a host that may give a share.
type candidate struct {
	Share
	host  Host
	table *Table
}

// stated returns the number of the host's shard, if it or its macro states one.
func (h Host) stated() (int, bool) {
	if h.Number > 0 {
		return h.Number, true
	}
	number, err := strconv.Atoi(h.Server.Macros["shard"])
	return number, err == nil && number >= 0
}

// OfTable returns the shares of a table that every host has. If all shards have the same rows,
// which is then the answer of any server, there is one. With partial, shards may be missing.
func OfTable(ctx context.Context, hosts []Host, partial bool) ([]Share, error) {
	groups, err := groupByShard(ctx, hosts)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseInEach(groups)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(chosen, func(c candidate) bool { return !c.table.equals(chosen[0].table) }) {
		return sharesOf(chosen[:1]), nil
	}
	missing := gaps(hosts)
	if len(missing) == 0 {
		missing = unclaimedInAny(hosts)
	}
	if len(missing) > 0 && !partial {
		return nil, errs.Unsupported("shards are missing, or lack the table: %s; %s", strings.Join(missing, ", "), remedy)
	}
	return sharesOf(chosen), nil
}

func sharesOf(chosen []candidate) (shares []Share) {
	for _, c := range chosen {
		shares = append(shares, c.Share)
	}
	return shares
}

// groupByShard gathers replicas, and numbers the groups as their hosts state, or else in their order.
func groupByShard(ctx context.Context, hosts []Host) (groups [][]candidate, err error) {
	all := make([]candidate, len(hosts))
	for i, host := range hosts {
		all[i] = candidate{Share: Share{Host: i}, host: host}
	}
	if err := describe(ctx, all); err != nil {
		return nil, err
	}
	for _, c := range all {
		if groups, err = addToGroup(groups, c); err != nil {
			return nil, err
		}
	}
	numbers := statedNumbers(hosts)
	for i, group := range groups {
		for j := range group {
			if group[j].Number = i + 1; numbers != nil {
				group[j].Number = numbers[group[0].Host]
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b []candidate) int { return a[0].Number - b[0].Number })
	return groups, nil
}

// describe fills in the tables, side by side since the hosts may be in a store.
func describe(ctx context.Context, candidates []candidate) error {
	return vfs.SideBySide(ctx, len(candidates), func(i int) (err error) {
		c := &candidates[i]
		c.table, err = c.host.Table(c.Database)
		return err
	})
}

// gaps returns the first of the numbers that the hosts' own leave out.
func gaps(hosts []Host) (missing []string) {
	const mostNamed = 16
	numbers, highest := statedNumbers(hosts), 0
	for i, number := range numbers {
		highest = max(highest, number, hosts[i].Listed)
	}
	for n := 1; n <= highest && len(missing) < mostNamed; n++ {
		if !slices.Contains(numbers, n) {
			missing = append(missing, strconv.Itoa(n))
		}
	}
	return missing
}

// statedNumbers returns each host's, counted from 1, or nil unless all state one.
func statedNumbers(hosts []Host) []int {
	numbers := make([]int, len(hosts))
	for i, host := range hosts {
		var ok bool
		if numbers[i], ok = host.stated(); !ok {
			return nil
		}
	}
	if slices.Min(numbers) == 0 {
		for i := range numbers {
			numbers[i]++
		}
	}
	return numbers
}

func addToGroup(groups [][]candidate, c candidate) ([][]candidate, error) {
	for i, group := range groups {
		for _, other := range group {
			same, err := areReplicas(c, other)
			if err != nil {
				return nil, err
			}
			if same {
				groups[i] = append(group, c)
				return groups, nil
			}
		}
	}
	return append(groups, []candidate{c}), nil
}

func areReplicas(a, b candidate) (bool, error) {
	same, stated := statedShardIsSame(a.host, b.host)
	switch {
	case a.table != nil && b.table != nil && a.table.Keeper != "" && b.table.Keeper != "":
		// Shards that each have a Keeper of their own may use one path, but then their parts differ.
		return a.table.Keeper == b.table.Keeper && (same || !a.table.contradicts(b.table)), nil
	case stated:
		return same, nil
	case a.table == nil || b.table == nil:
		return false, errs.Unsupported("nothing shows whether %s and %s are replicas of one shard, as the parts of a MergeTree table would", b.host.Name, a.host.Name)
	}
	return a.table.sharesPart(b.table) && !a.table.contradicts(b.table), nil
}

func statedShardIsSame(a, b Host) (same, stated bool) {
	if a.Number > 0 && b.Number > 0 {
		return a.Number == b.Number, true
	}
	own, other := a.Server.Macros["shard"], b.Server.Macros["shard"]
	return own == other && own != "", own != "" && other != ""
}

func chooseInEach(groups [][]candidate) (chosen []candidate, err error) {
	for _, group := range groups {
		best, err := choose(group)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, best)
	}
	return chosen, nil
}

// choose returns the first of a shard's replicas that has the rows of all the others.
func choose(replicas []candidate) (candidate, error) {
	for _, c := range replicas {
		lacks := func(other candidate) bool { return other.Host != c.Host && !c.table.standsFor(other.table) }
		if !slices.ContainsFunc(replicas, lacks) {
			return c, nil
		}
	}
	return candidate{}, errs.Unsupported("its rows differ between %s and %s, which are replicas of one shard; name only one of them",
		replicas[0].host.Name, replicas[1].host.Name)
}
