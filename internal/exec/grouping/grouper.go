// Package grouping computes aggregates by key, in many workers and within a memory budget.
//
// Each worker starts with a table of its own, which is all that most queries need. When that
// has outgrown the cache it takes no new key, but goes on absorbing the rows of those it has,
// which tend to be the frequent ones. Other rows are split 256 ways by hash and buffered.
// If too few rows hit the table, the worker gives it up and buffers them all. Where rows
// are only counted, a run of equal keys is buffered once.
//
// A partition's rows are aggregated together, so its table stays in cache. That happens in
// rounds for as long as aggregating makes the data smaller, and otherwise only at the end,
// when one table per worker serves for partition after partition. Short of memory, the buffers
// go to disk: they hold rows and not states, so every aggregate function can spill.
//
// The rows that one worker adds reach each group in order.
package grouping

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

const (
	partitions = 1 << hashtable.PartitionBits

	// A worker's table takes no new key beyond either size. Lower, and middling numbers of
	// groups pay for buffering; higher, and the table misses the cache and is slow to merge.
	hotGroups = 1 << 17
	hotBytes  = 8 << 20
	// It stops at trialGroups already if nearly every row so far has had a new key.
	trialGroups = 1 << 14
	// hitWindow is the rows over which a full table must prove its use.
	hitWindow = 1 << 17
)

// A Call is one aggregate function.
type Call struct {
	New  func(*memory.Account) aggregate.States
	Args []int // positions among the arguments that Add is given
}

// A Grouper aggregates the rows of one operator.
type Grouper struct {
	shape
	team    *workers.Team
	locals  workers.Local[local]
	file    spill.File
	scratch workers.Local[Groups] // for partitions that have no table of their own

	split      func() *[partitions]partition
	tableBytes atomic.Int64 // of all partitions
}

// local is one worker's state.
type local struct {
	hot        *Groups
	full       bool         // hot takes no new key
	byRuns     bool         // from then on, rows are collapsed
	retired    *workerTable // hot, once it takes no row at all
	rows, hits int
	buffer     *buffer
	counter    *counter // nil unless collapsed rows have keys that are costly to buffer
	rounds     int
	postponed  int // the size that the buffer must reach before the next round

}

// New returns a grouper for the given keys, of which there may be none. It spills into tempDir.
func New(team *workers.Team, keys, args []*types.Type, calls []Call, tempDir spill.Dir) *Grouper {
	g := &Grouper{shape: shape{calls: calls, budget: team.Budget}, team: team, file: spill.File{Dir: tempDir}}
	if len(keys) > 0 {
		g.keys = hashtable.NewLayout(keys)
		if len(args) > 0 {
			g.args = hashtable.NewLayout(args)
		}
	}
	g.locals = workers.NewLocal(team, func() *local { return &local{hot: g.newGroups()} })
	g.scratch = workers.NewLocal(team, g.newGroups)
	g.split = sync.OnceValue(func() *[partitions]partition { return new([partitions]partition) })
	return g
}

// Add takes in a batch. Different workers may call it at the same time.
func (g *Grouper) Add(w *workers.Worker, keys []vector.Vector, args vector.Batch) error {
	a, l := w.Arena, g.locals.Of(w)
	defer a.Rewind(a.Mark())
	keys = withoutLooseCodes(a, keys)
	if l.byRuns {
		keys, args = g.collapse(a, keys, args.Rows)
	}
	switch {
	case g.keys == nil:
		return l.hot.add(a, nil, args)
	case !l.full:
		err := l.hot.insert(a, keys, args)
		l.rows += args.Rows
		if n := l.hot.Len(); n > hotGroups || n > trialGroups && n > l.rows-l.rows/16 ||
			l.hot.table.Bytes() > hotBytes || g.squeezed(l) {
			g.startBuffering(a, l, keys, args.Rows)
		}
		return err
	case l.retired == nil:
		if err := g.addOrBuffer(a, l, keys, args); err != nil {
			return err
		}
	default:
		l.postpone(a, g.keys.PackKeys(a, keys, args.Rows), args)
	}
	return g.relieve(w, l)
}

// startBuffering follows the batch that has filled a worker's table.
func (g *Grouper) startBuffering(a *vector.Arena, l *local, keys []vector.Vector, rows int) {
	const longKey = 64 // shorter ones cost less to buffer than to look for
	repeats := len(l.hot.table.Packed().Data) > longKey*l.hot.Len() && 3*l.rows > 4*l.hot.Len() && !g.budget.Tight()
	l.full, l.rows = true, 0
	l.byRuns = len(g.calls) == 0 || l.hot.countable() && (repeats || hashtable.Runs(a, keys, rows) != nil)
	if l.buffer = newBuffer(g.formatFor(l), g.team); l.byRuns && repeats {
		l.counter = newCounter(l.buffer)
	}
}

// postpone buffers rows that the worker's table does not take.
func (l *local) postpone(a *vector.Arena, keys hashtable.Packed, args vector.Batch) {
	if l.counter != nil {
		l.counter.add(a, keys, args)
	} else {
		l.buffer.add(a, keys, args)
	}
}

// withoutLooseCodes unwraps the keys that have an entry for each row, as a filtered sparse column has, since their codes hide runs.
func withoutLooseCodes(a *vector.Arena, keys []vector.Vector) []vector.Vector {
	for i, key := range keys {
		if dict, ok := key.(*vector.Dict); ok && dict.ID == 0 && dict.Values.Len() >= dict.Len() {
			keys = slices.Clone(keys)
			keys[i] = vector.Unwrap(a, dict)
		}
	}
	return keys
}

// Spilled reports whether any row has gone to disk.
func (g *Grouper) Spilled() bool { return g.file.Used() }

// collapse makes one row of each run of equal keys. If there are calls, its argument is the run's length.
func (g *Grouper) collapse(a *vector.Arena, keys []vector.Vector, rows int) ([]vector.Vector, vector.Batch) {
	firsts, runs := hashtable.Runs(a, keys, rows), vector.Batch{Columns: keys, Rows: rows}
	if firsts != nil {
		runs = runs.Take(a, firsts)
	}
	if len(g.calls) == 0 {
		return runs.Columns, vector.Batch{Rows: runs.Rows}
	}
	if firsts == nil {
		firsts = vector.Sequence(a, rows)
	}
	return runs.Columns, runLengths(a, firsts, rows)
}

func (g *Grouper) formatFor(l *local) format {
	if l.byRuns && len(g.calls) > 0 {
		return newFormat(g.keys, hashtable.NewLayout([]*types.Type{types.UInt64}))
	}
	return newFormat(g.keys, g.args)
}

// squeezed reports whether a worker's table is large enough to matter when memory is short.
func (g *Grouper) squeezed(l *local) bool { return l.hot.bytes() > leastSpill && g.budget.Tight() }

// addOrBuffer gives a full table the rows whose keys it has, and buffers the rest.
func (g *Grouper) addOrBuffer(a *vector.Arena, l *local, keys []vector.Vector, args vector.Batch) error {
	var packed hashtable.Packed
	groups := vector.Alloc[uint32](a, args.Rows)
	_, coded := keys[0].(*vector.Dict)
	if coded = coded && len(keys) == 1; coded {
		l.hot.table.Find(a, keys, args.Rows, groups)
	} else {
		packed = g.keys.PackKeys(a, keys, args.Rows)
		l.hot.table.FindPacked(packed, groups)
	}
	hits, misses := sift(a, groups)
	if len(hits) > 0 && len(g.calls) > 0 {
		if err := l.hot.add(a, groups[:len(hits)], args.Take(a, hits)); err != nil {
			return err
		}
	}
	if coded {
		packed = g.keys.PackKeys(a, []vector.Vector{keys[0].Take(a, misses)}, len(misses))
	} else {
		packed = packed.Take(a, misses)
	}
	l.rows, l.hits = l.rows+args.Rows, l.hits+len(hits)
	if l.rows >= hitWindow && l.hits < l.rows/g.rowsPerHit() || l.hot.stateBytes() > leastSpill && g.budget.Tight() {
		g.retire(a, l)
	} else if l.rows >= hitWindow {
		l.rows, l.hits = 0, 0
	}
	l.postpone(a, packed, args.Take(a, misses))
	return nil
}

// rowsPerHit is how many probes one hit pays for. Strings cost more to buffer than words.
func (g *Grouper) rowsPerHit() int {
	if g.keys.Variable() {
		return 5
	}
	return 3
}

// sift returns the rows that were found and those that were not, and moves the groups of
// the former to the front.
func sift(a *vector.Arena, groups []uint32) (hits, misses []uint32) {
	hits, misses = vector.Alloc[uint32](a, len(groups)), vector.Alloc[uint32](a, len(groups))
	missed := 0
	for row, group := range groups {
		hits[row-missed], groups[row-missed], misses[missed] = uint32(row), group, uint32(row)
		missed += int(group >> 31)
	}
	return hits[:len(groups)-missed], misses[:missed]
}

// Close releases the grouper's memory and file.
func (g *Grouper) Close() {
	split := false
	for l := range g.locals.All() {
		l.hot.close()
		l.buffer.release()
		if l.counter != nil {
			l.counter.account.Close()
		}
		split = split || l.full || l.retired != nil
	}
	for scratch := range g.scratch.All() {
		scratch.close()
	}
	if split {
		for i := range g.split() {
			g.split()[i].groups.close()
		}
	}
	g.file.Close()
}
