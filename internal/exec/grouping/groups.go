package grouping

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

// Groups is some groups, numbered from 0, with the state of each call.
type Groups struct {
	shape  *shape
	table  *hashtable.Table // nil if there are no keys, and so one group
	states []aggregate.States
	sized  int // the groups that the states know of
	// Each call has an account of its own, since different workers may be merging different calls.
	accounts     []memory.Account
	tableAccount memory.Account
}

// shape is what all Groups of one Grouper have in common.
type shape struct {
	calls      []Call
	keys, args *hashtable.Layout // each nil if there are none
	budget     *memory.Budget
}

func (s *shape) newGroups() *Groups {
	g := &Groups{shape: s, states: make([]aggregate.States, len(s.calls)), accounts: make([]memory.Account, len(s.calls))}
	for i, call := range s.calls {
		g.accounts[i].Budget = s.budget
		g.states[i] = call.New(&g.accounts[i])
	}
	if s.keys != nil {
		g.tableAccount.Budget = s.budget
		g.table = s.keys.NewTableIn(&g.tableAccount)
	}
	g.resize()
	return g
}

// Len returns the number of groups.
func (g *Groups) Len() int {
	if g.table == nil {
		return 1
	}
	return g.table.Len()
}

// Keys returns the keys of the given groups, which ascend. Those not wanted may be nil.
func (g *Groups) Keys(a *vector.Arena, groups []uint32, wanted []bool) []vector.Vector {
	if g.table == nil {
		return nil
	}
	packed := g.table.Packed()
	if first, n := int(groups[0]), len(groups); int(groups[n-1]) == first+n-1 {
		packed = packed.Slice(first, first+n)
	} else {
		packed = packed.Take(a, groups)
	}
	return g.shape.keys.Unpack(a, packed, wanted)
}

// Results returns one call's results for the given groups.
func (g *Groups) Results(a *vector.Arena, call int, groups []uint32) (vector.Vector, error) {
	return g.states[call].Results(a, groups)
}

func (g *Groups) resize() {
	if g.sized != g.Len() {
		g.sized = g.Len()
		for _, states := range g.states {
			states.Resize(g.sized)
		}
	}
}

// countable reports whether the calls need to know only how many rows a group has.
func (g *Groups) countable() bool {
	return g.shape.args == nil && !slices.ContainsFunc(g.states, func(states aggregate.States) bool {
		_, ok := states.(aggregate.Repeatable)
		return !ok
	})
}

// insert takes in rows of any groups. Of a long run of equal keys, only the first is looked up.
func (g *Groups) insert(a *vector.Arena, keys []vector.Vector, args vector.Batch) error {
	const countedRun, longRun, fewGroups = 4, 32, 256 // rows are counted quickly enough among few groups
	if g.Len() > fewGroups && g.countable() {
		if firsts := hashtable.RunsOver(a, keys, args.Rows, countedRun); firsts != nil {
			groups := vector.Alloc[uint32](a, len(firsts))
			g.table.Insert(a, vector.Batch{Columns: keys}.Take(a, firsts).Columns, len(firsts), groups)
			return g.add(a, groups, runLengths(a, firsts, args.Rows))
		}
	}
	in := &aggregate.Input{Arena: a, Rows: args.Rows, Groups: vector.Alloc[uint32](a, args.Rows)}
	if in.Runs = hashtable.RunsOver(a, keys, args.Rows, longRun); in.Runs == nil {
		g.table.Insert(a, keys, args.Rows, in.Groups)
	} else {
		numbers := vector.Alloc[uint32](a, len(in.Runs))
		g.table.Insert(a, vector.Batch{Columns: keys}.Take(a, in.Runs).Columns, len(numbers), numbers)
		for run, number := range numbers {
			from, to := in.Run(run)
			vector.SetAll(in.Groups[from:to], number)
		}
	}
	g.resize()
	return g.addToStates(in, args)
}

// add takes in rows whose groups are in the table already. If the calls take no argument and yet
// there is one, it says how many rows each stands for.
func (g *Groups) add(a *vector.Arena, groups []uint32, args vector.Batch) error {
	g.resize()
	if groups != nil && g.shape.args == nil && len(args.Columns) > 0 {
		for _, states := range g.states {
			states.(aggregate.Repeatable).AddRepeated(groups, vector.Values[uint64](a, args.Columns[0]))
		}
		return g.charge()
	}
	return g.addToStates(&aggregate.Input{Arena: a, Rows: args.Rows, Groups: groups}, args)
}

func (g *Groups) addToStates(in *aggregate.Input, args vector.Batch) error {
	for i, call := range g.shape.calls {
		in.Args = in.Args[:0]
		for _, arg := range call.Args {
			in.Args = append(in.Args, args.Columns[arg])
		}
		if err := g.states[i].Add(in); err != nil {
			return err
		}
	}
	return g.charge()
}

// absorb takes in the given groups of a workerTable, which other workers may be drawing on too.
func (g *Groups) absorb(a *vector.Arena, from *workerTable, groups []uint32) error {
	defer a.Rewind(a.Mark())
	into := vector.Zeros[uint32](a, len(groups))
	if g.table != nil {
		g.table.InsertPacked(from.table.Packed().Take(a, groups), into)
		g.resize()
	}
	for i := range g.states {
		if err := from.mergeInto(g.states[i], i, into, groups); err != nil {
			return err
		}
	}
	return g.charge()
}

func (g *Groups) stateBytes() (total int) {
	for _, states := range g.states {
		total += states.Bytes()
	}
	return total
}

func (g *Groups) bytes() int {
	if g.table == nil {
		return g.stateBytes()
	}
	return g.table.Bytes() + g.stateBytes()
}

// charge counts the small objects that some states hold.
func (g *Groups) charge() error {
	for i, states := range g.states {
		if err := g.accounts[i].Resize(states.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (g *Groups) reset() {
	g.table.Reset()
	g.resize()
}

func (g *Groups) close() {
	if g == nil {
		return
	}
	for i := range g.accounts {
		g.accounts[i].Close()
	}
	g.tableAccount.Close()
	g.table, g.states = nil, nil
}

// runLengths returns the argument that stands for runs of rows, given the first of each.
func runLengths(a *vector.Arena, firsts []uint32, rows int) vector.Batch {
	lengths, end := vector.Alloc[uint64](a, len(firsts)), uint32(rows)
	for i, first := range slices.Backward(firsts) {
		lengths[i], end = uint64(end-first), first
	}
	return vector.Batch{Columns: []vector.Vector{vector.Of(lengths...)}, Rows: len(firsts)}
}
