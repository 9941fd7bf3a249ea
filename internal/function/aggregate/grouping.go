package aggregate

import (
	"errors"
	"iter"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A grouping knows the group of each of some numbered items.
type grouping struct {
	account *memory.Account
	owners  []uint32 // empty while there is only one group
	counts  []uint32 // of each group's items

	// The items of group g are order[starts[g]:starts[g+1]]. This is worked out when it is needed.
	starts, order []uint32
}

func (g *grouping) bytes() int {
	return 4 * (cap(g.owners) + cap(g.counts) + cap(g.starts) + cap(g.order))
}

func (g *grouping) resize(groups int) {
	if len(g.counts) == 1 && groups > 1 {
		g.owners = memory.Resized(g.account, g.owners, int(g.counts[0]))
	}
	if g.counts = memory.Resized(g.account, g.counts, groups); groups == 0 {
		g.owners, g.starts = g.owners[:0], g.starts[:0]
	}
}

// add makes an item for each of the given owners.
func (g *grouping) add(owners []uint32) {
	start := len(g.owners)
	if len(g.counts) == 1 {
		start = int(g.counts[0])
	}
	if start+len(owners) > unlimited {
		panic(errs.Limit("an aggregate function holds more than %d values", unlimited))
	}
	if len(g.counts) == 1 {
		g.counts[0] += uint32(len(owners))
		return
	}
	g.owners = memory.Resized(g.account, g.owners, start+len(owners))
	copy(g.owners[start:], owners)
	for _, group := range owners {
		g.counts[group]++
	}
}

func (g *grouping) index() {
	if len(g.order) == len(g.owners) && len(g.starts) == len(g.counts)+1 {
		return
	}
	g.starts, g.order = memory.Resized(g.account, g.starts, len(g.counts)+1), memory.Resized(g.account, g.order, len(g.owners))
	next, total := g.starts[1:], uint32(0)
	for group, count := range g.counts {
		next[group], total = total, total+count
	}
	for item, group := range g.owners {
		g.order[next[group]] = uint32(item)
		next[group]++
	}
}

// items returns the items of the given groups, oldest first, and the offsets of each group's.
func (g *grouping) items(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets = vector.Zeros[int](a, len(groups)+1)
	for i, group := range groups {
		offsets[i+1] = offsets[i] + int(g.counts[group])
	}
	items = vector.Alloc[uint32](a, offsets[len(groups)])
	if len(g.counts) == 1 {
		for _, list := range spans(offsets, items) {
			for i := range list {
				list[i] = uint32(i)
			}
		}
		return offsets, items
	}
	g.index()
	for i, group := range groups {
		copy(items[offsets[i]:], g.order[g.starts[group]:g.starts[group+1]])
	}
	return offsets, items
}

// spans yields the number and the items of each of the lists that offsets mark.
func spans[T any](offsets []int, items []T) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for i := range len(offsets) - 1 {
			if !yield(i, items[offsets[i]:offsets[i+1]]) {
				return
			}
		}
	}
}

// elements returns a batch with a row for each element that offsets mark, in its array's group.
func (in *Input) elements(offsets []int, args ...vector.Vector) *Input {
	elements := &Input{Arena: in.Arena, Rows: offsets[len(offsets)-1], Args: args}
	if in.Groups != nil {
		elements.Groups = vector.Gather(in.Arena, in.Groups, vector.Owners(in.Arena, offsets))
	}
	return elements
}

// arrayElements is elements for a batch of arrays, whose sizes must agree.
func (in *Input) arrayElements() (elements *Input, offsets []int, err error) {
	args := make([]vector.Vector, len(in.Args))
	for i, arg := range in.Args {
		array := vector.Unwrap(in.Arena, arg).(*vector.Array)
		if i > 0 && !slices.Equal(offsets, array.Offsets) {
			return nil, nil, errors.New("the arrays that an aggregate function is given differ in size")
		}
		offsets, args[i] = array.Offsets, array.Elems
	}
	return in.elements(offsets, args...), offsets, nil
}

// keyed holds the distinct keys of each group, and for each key the states of further functions.
type keyed struct {
	grouping
	table *hashtable.Table // of the group and the key
	inner []States         // with a group for each item
}

func newKeyed(account *memory.Account, key []*types.Type, inner ...States) *keyed {
	layout := hashtable.NewLayout(append([]*types.Type{types.UInt32}, key...))
	return &keyed{grouping: grouping{account: account}, table: layout.NewTableIn(account), inner: inner}
}

func (k *keyed) keyedStates() *keyed { return k }

func (k *keyed) Bytes() int {
	total := k.bytes() + k.table.Bytes()
	for _, states := range k.inner {
		total += states.Bytes()
	}
	return total
}

func (k *keyed) Resize(groups int) {
	if k.resize(groups); groups == 0 {
		k.table.Reset()
		k.resizeInner()
	}
}

func (k *keyed) resizeInner() {
	for _, states := range k.inner {
		states.Resize(k.table.Len())
	}
}

// insert takes a batch of keys. It returns each row's item, and the rows whose keys were new.
func (k *keyed) insert(in *Input) (items, fresh []uint32) {
	var groups vector.Vector = vector.Of(in.Groups...)
	if in.Groups == nil {
		groups = vector.Repeat(vector.Of[uint32](0), in.Rows)
	}
	items = vector.Alloc[uint32](in.Arena, in.Rows)
	if in.Rows == 0 {
		return items, nil
	}
	known := k.table.Len()
	k.table.Insert(in.Arena, append([]vector.Vector{groups}, in.Args...), in.Rows, items)
	fresh = vector.Alloc[uint32](in.Arena, k.table.Len()-known)[:0]
	for row := 0; known+len(fresh) < k.table.Len(); row++ {
		if int(items[row]) == known+len(fresh) {
			fresh = append(fresh, uint32(row))
		}
	}
	k.add(vector.Values[uint32](in.Arena, groups.Take(in.Arena, fresh)))
	k.resizeInner()
	return items, fresh
}

// addUnder adds a batch to the inner states, under a key for each row. The function
// chooses the arguments of each of them.
func (k *keyed) addUnder(in *Input, key vector.Vector, argsOf func(inner int) []vector.Vector) error {
	items, _ := k.insert(in.with(key))
	for i, states := range k.inner {
		if err := addAny(states, &Input{Arena: in.Arena, Rows: in.Rows, Args: argsOf(i), Groups: items}); err != nil {
			return err
		}
	}
	return nil
}

// keys returns the keys of items.
func (k *keyed) keys(a *vector.Arena, items []uint32) []vector.Vector {
	return k.table.KeysAt(a, items)[1:]
}

// movedRows is how many keys are merged at a time.
const movedRows = 8192

// move gives take the keys of the groups from, as batches for the groups into, with their items.
func (k *keyed) move(account *memory.Account, into, from []uint32, take func(keys *Input, items []uint32) error) error {
	a := newScratch(account)
	defer a.Close()
	offsets, items := k.items(a, from)
	groups := (&Input{Arena: a, Groups: into}).elements(offsets).Groups
	for start, mark := 0, a.Mark(); start < len(items); start += movedRows {
		end := min(start+movedRows, len(items))
		keys := &Input{Arena: a, Rows: end - start, Args: k.keys(a, items[start:end]), Groups: groups[start:end]}
		if err := take(keys, items[start:end]); err != nil {
			return err
		}
		a.Rewind(mark)
	}
	return nil
}

func (k *keyed) Merge(into []uint32, other States, from []uint32) error {
	o := other.(interface{ keyedStates() *keyed }).keyedStates()
	return o.move(k.account, into, from, func(keys *Input, theirs []uint32) error {
		items, _ := k.insert(keys)
		for i, states := range k.inner {
			if err := states.Merge(items, o.inner[i], theirs); err != nil {
				return err
			}
		}
		return nil
	})
}

func (k *keyed) lists(a *vector.Arena, groups []uint32) *vector.Array {
	offsets, items := k.items(a, groups)
	return &vector.Array{Offsets: offsets, Elems: k.keys(a, items)[0]}
}

// sortedItems is items in the order of the keys.
func (k *keyed) sortedItems(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets, items = k.items(a, groups)
	order := vector.Sequence(a, len(items))
	keys := k.keys(a, items)[0]
	for _, rows := range spans(offsets, order) {
		sortRows(keys, rows)
	}
	return offsets, vector.Gather(a, items, order)
}

// entries returns the keys of items, and then the results of the inner states.
func (k *keyed) entries(a *vector.Arena, items []uint32) ([]vector.Vector, error) {
	columns := k.keys(a, items)
	for _, states := range k.inner {
		results, err := states.Results(a, items)
		if err != nil {
			return nil, err
		}
		columns = append(columns, results)
	}
	return columns, nil
}

// keptWhere returns the positions of the list elements that keep accepts, and their offsets.
func keptWhere(a *vector.Arena, offsets []int, keep func(list, element int) bool) ([]int, []uint32) {
	keptOffsets, kept := vector.Zeros[int](a, len(offsets)), vector.Alloc[uint32](a, offsets[len(offsets)-1])[:0]
	for list := range len(offsets) - 1 {
		for element := offsets[list]; element < offsets[list+1]; element++ {
			if keep(list, element) {
				kept = append(kept, uint32(element))
			}
		}
		keptOffsets[list+1] = len(kept)
	}
	return keptOffsets, kept
}
