package shard

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
)

// replica returns a host that has a shard's first blocks, merged at random.
func replica(random *rand.Rand, shard, blocks int) Host {
	table := &Table{Replicated: true, Keeper: fmt.Sprint("/t/", shard), Parts: map[string]Part{}}
	for first := 0; first < blocks; {
		last := first + random.IntN(blocks-first)
		info, _ := part.ParseName(fmt.Sprintf("all_%d_%d_1", first, last), false)
		table.Parts[info.Name], first = Part{info, fmt.Sprint(shard, info.Name)}, last+1
	}
	return Host{Name: fmt.Sprint(shard, " ", blocks), Server: &serverconfig.Config{}, Table: func(string) (*Table, error) { return table, nil }}
}

func TestEachShardCountsOnceWithItsFullestReplica(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var hosts []Host
		want := map[string]bool{}
		for shard := range 2 + random.IntN(3) {
			most := 0
			for range 1 + random.IntN(3) {
				blocks := random.IntN(6) + 1
				hosts, most = append(hosts, replica(random, shard, blocks)), max(most, blocks)
			}
			want[fmt.Sprint(shard, " ", most)] = true
		}
		random.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
		shares, err := Cluster{Name: "c"}.Shares(t.Context(), hosts)
		if err != nil || len(shares) != len(want) {
			t.Fatalf("seed %d: %d shares of %d, %v", seed, len(shares), len(want), err)
		}
		for i, share := range shares {
			if name := hosts[share.Host].Name; !want[name] || share.Number != i+1 {
				t.Fatalf("seed %d: share %d is from %q, with the number %d", seed, i, name, share.Number)
			}
			delete(want, hosts[share.Host].Name)
		}
	}
}
