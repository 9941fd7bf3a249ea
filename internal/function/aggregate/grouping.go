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

// A Grouping knows the group of each of some numbered items.
type Grouping struct {
	Account *memory.Account
	owners  []uint32 // empty while there is only one group
	Counts  []uint32 // of each group's items

	// The items of group g are order[starts[g]:starts[g+1]]. This is worked out when it is needed.
	starts, order []uint32
}

func (g *Grouping) ItemBytes() int {
	return 4 * (cap(g.owners) + cap(g.Counts) + cap(g.starts) + cap(g.order))
}

func (g *Grouping) ResizeGroups(groups int) {
	if len(g.Counts) == 1 && groups > 1 {
		g.owners = memory.Resized(g.Account, g.owners, int(g.Counts[0]))
	}
	if g.Counts = memory.Resized(g.Account, g.Counts, groups); groups == 0 {
		g.owners, g.starts = g.owners[:0], g.starts[:0]
	}
}

// AddItems makes an item for each of the given owners.
func (g *Grouping) AddItems(owners []uint32) {
	start := len(g.owners)
	if len(g.Counts) == 1 {
		start = int(g.Counts[0])
	}
	if start+len(owners) > Unlimited {
		panic(errs.Limit("an aggregate function holds more than %d values", Unlimited))
	}
	if len(g.Counts) == 1 {
		g.Counts[0] += uint32(len(owners))
		return
	}
	g.owners = memory.Resized(g.Account, g.owners, start+len(owners))
	copy(g.owners[start:], owners)
	for _, group := range owners {
		g.Counts[group]++
	}
}

func (g *Grouping) index() {
	if len(g.order) == len(g.owners) && len(g.starts) == len(g.Counts)+1 {
		return
	}
	g.starts, g.order = memory.Resized(g.Account, g.starts, len(g.Counts)+1), memory.Resized(g.Account, g.order, len(g.owners))
	next, total := g.starts[1:], uint32(0)
	for group, count := range g.Counts {
		next[group], total = total, total+count
	}
	for item, group := range g.owners {
		g.order[next[group]] = uint32(item)
		next[group]++
	}
}

// Items returns the items of the given groups, oldest first, and the offsets of each group's.
func (g *Grouping) Items(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets = vector.Zeros[int](a, len(groups)+1)
	for i, group := range groups {
		offsets[i+1] = offsets[i] + int(g.Counts[group])
	}
	items = vector.Alloc[uint32](a, offsets[len(groups)])
	if len(g.Counts) == 1 {
		for _, list := range Spans(offsets, items) {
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

// Spans yields the number and the items of each of the lists that offsets mark.
func Spans[T any](offsets []int, items []T) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for i := range len(offsets) - 1 {
			if !yield(i, items[offsets[i]:offsets[i+1]]) {
				return
			}
		}
	}
}

// Elements returns a batch with a row for each element that offsets mark, in its array's group.
func (in *Input) Elements(offsets []int, args ...vector.Vector) *Input {
	elements := &Input{Arena: in.Arena, Rows: offsets[len(offsets)-1], Args: args}
	if in.Groups != nil {
		elements.Groups = vector.Gather(in.Arena, in.Groups, vector.Owners(in.Arena, offsets))
	}
	return elements
}

// ArrayElements is elements for a batch of arrays, whose sizes must agree.
func (in *Input) ArrayElements() (elements *Input, offsets []int, err error) {
	args := make([]vector.Vector, len(in.Args))
	for i, arg := range in.Args {
		array := vector.Unwrap(in.Arena, arg).(*vector.Array)
		if i > 0 && !slices.Equal(offsets, array.Offsets) {
			return nil, nil, errors.New("the arrays that an aggregate function is given differ in size")
		}
		offsets, args[i] = array.Offsets, array.Elems
	}
	return in.Elements(offsets, args...), offsets, nil
}

// Keyed holds the distinct keys of each group, and for each key the states of further functions.
type Keyed struct {
	Grouping
	table *hashtable.Table // of the group and the key
	Inner []States         // with a group for each item
}

// NewKeyed returns one for keys of the given types, with the inner states for each item.
func NewKeyed(account *memory.Account, key []*types.Type, inner ...States) *Keyed {
	layout := hashtable.NewLayout(append([]*types.Type{types.UInt32}, key...))
	return &Keyed{Grouping: Grouping{Account: account}, table: layout.NewTableIn(account), Inner: inner}
}

func (k *Keyed) keyedStates() *Keyed { return k }

func (k *Keyed) Bytes() int {
	total := k.ItemBytes() + k.table.Bytes()
	for _, states := range k.Inner {
		total += states.Bytes()
	}
	return total
}

func (k *Keyed) Resize(groups int) {
	if k.ResizeGroups(groups); groups == 0 {
		k.table.Reset()
		k.resizeInner()
	}
}

func (k *Keyed) resizeInner() {
	for _, states := range k.Inner {
		states.Resize(k.table.Len())
	}
}

// Insert takes a batch of keys. It returns each row's item, and the rows whose keys were new.
func (k *Keyed) Insert(in *Input) (items, fresh []uint32) {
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
	k.AddItems(vector.Values[uint32](in.Arena, groups.Take(in.Arena, fresh)))
	k.resizeInner()
	return items, fresh
}

// AddUnder adds a batch to the inner states, under a key for each row. The function
// chooses the arguments of each of them.
func (k *Keyed) AddUnder(in *Input, key vector.Vector, argsOf func(inner int) []vector.Vector) error {
	items, _ := k.Insert(in.With(key))
	for i, states := range k.Inner {
		if err := AddAny(states, &Input{Arena: in.Arena, Rows: in.Rows, Args: argsOf(i), Groups: items}); err != nil {
			return err
		}
	}
	return nil
}

// Keys returns the keys of items.
func (k *Keyed) Keys(a *vector.Arena, items []uint32) []vector.Vector {
	return k.table.KeysAt(a, items)[1:]
}

// movedRows is how many keys are merged at a time.
const movedRows = 8192

// Move gives take the keys of the groups from, as batches for the groups into, with their items.
func (k *Keyed) Move(account *memory.Account, into, from []uint32, take func(keys *Input, items []uint32) error) error {
	a := NewScratch(account)
	defer a.Close()
	offsets, items := k.Items(a, from)
	groups := (&Input{Arena: a, Groups: into}).Elements(offsets).Groups
	for start, mark := 0, a.Mark(); start < len(items); start += movedRows {
		end := min(start+movedRows, len(items))
		keys := &Input{Arena: a, Rows: end - start, Args: k.Keys(a, items[start:end]), Groups: groups[start:end]}
		if err := take(keys, items[start:end]); err != nil {
			return err
		}
		a.Rewind(mark)
	}
	return nil
}

func (k *Keyed) Merge(into []uint32, other States, from []uint32) error {
	o := other.(interface{ keyedStates() *Keyed }).keyedStates()
	return o.Move(k.Account, into, from, func(keys *Input, theirs []uint32) error {
		items, _ := k.Insert(keys)
		for i, states := range k.Inner {
			if err := states.Merge(items, o.Inner[i], theirs); err != nil {
				return err
			}
		}
		return nil
	})
}

func (k *Keyed) Lists(a *vector.Arena, groups []uint32) *vector.Array {
	offsets, items := k.Items(a, groups)
	return &vector.Array{Offsets: offsets, Elems: k.Keys(a, items)[0]}
}

// SortedItems is items in the order of the keys.
func (k *Keyed) SortedItems(a *vector.Arena, groups []uint32) (offsets []int, items []uint32) {
	offsets, items = k.Items(a, groups)
	order := vector.Sequence(a, len(items))
	keys := k.Keys(a, items)[0]
	for _, rows := range Spans(offsets, order) {
		SortRows(keys, rows)
	}
	return offsets, vector.Gather(a, items, order)
}

// Entries returns the keys of items, and then the results of the inner states.
func (k *Keyed) Entries(a *vector.Arena, items []uint32) ([]vector.Vector, error) {
	columns := k.Keys(a, items)
	for _, states := range k.Inner {
		results, err := states.Results(a, items)
		if err != nil {
			return nil, err
		}
		columns = append(columns, results)
	}
	return columns, nil
}

// KeptWhere returns the positions of the list elements that keep accepts, and their offsets.
func KeptWhere(a *vector.Arena, offsets []int, keep func(list, element int) bool) ([]int, []uint32) {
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
