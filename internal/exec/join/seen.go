package join

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// seenKeys is the right keys that a worker has had lately.
type seenKeys struct {
	recent  *hashtable.Recent
	account memory.Account
}

func (s *spec) newSeenKeys() *seenKeys {
	var keys []*types.Type
	for _, key := range s.node.Keys {
		keys = append(keys, key.Right.Type())
	}
	seen := &seenKeys{account: memory.Account{Budget: s.team.Budget}}
	seen.recent = hashtable.NewLayout(keys).NewRecent(&seen.account)
	return seen
}

// firsts returns the rows that remain without some that repeat a key, or nil for all.
func (s *seenKeys) firsts(a *vector.Arena, keys []vector.Vector, rows int) []uint32 {
	runs := hashtable.Runs(a, keys, rows)
	if runs != nil {
		keys, rows = vector.Batch{Columns: keys}.Take(a, runs).Columns, len(runs)
	}
	if s.account.Budget.Tight() || !s.recent.Wants(rows) {
		return runs
	}
	numbers, known := vector.Alloc[uint32](a, rows), uint32(s.recent.Len())
	s.recent.Insert(a, keys, rows, numbers)
	// Going backwards, each key's first row is written last. Those known before share a spare place.
	added := uint32(s.recent.Len()) - known
	firsts := vector.Alloc[uint32](a, int(added)+1)
	for row := rows - 1; row >= 0; row-- {
		firsts[min(numbers[row]-known, added)] = uint32(row)
	}
	if s.recent.Full() {
		s.recent.Restart()
	}
	if runs != nil {
		return vector.Gather(a, runs, firsts[:added])
	}
	return firsts[:added]
}
