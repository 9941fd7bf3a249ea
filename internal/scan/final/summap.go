package final

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A summedMap is a Nested of a Summing table whose name ends in "Map". Its first member, and any
// whose name ends in "ID", "Key" or "Type", make up a key; the others are summed by that key.
// The entries of the result are sorted, and those that come to zero are dropped.
type summedMap struct {
	name    string
	members []int         // their places in the output, in the table's order
	elems   []*types.Type // of each member
	keys    sorting.Order // by places among members
	values  []int         // likewise
}

func (m *merge) mapFolds() (folds []fold) {
	places := make(map[string]int)
	for i := range m.Scan.Output {
		places[m.combinedName(i)] = i
	}
	var found []*summedMap
	for _, column := range m.Scan.Table.Columns {
		name, _, nested := strings.Cut(column.Name, ".")
		place, read := places[column.Name]
		if !read || !nested || !strings.HasSuffix(name, "Map") || column.Type.Kind != types.KindArray || column.Type.Aggregate != nil {
			continue
		}
		at := slices.IndexFunc(found, func(s *summedMap) bool { return s.name == name })
		if at < 0 {
			at, found = len(found), append(found, &summedMap{name: name})
		}
		found[at].add(column.Name, place, column.Type.Elem())
	}
	for _, s := range found {
		if s.isValid() {
			folds = append(folds, s.fold)
		}
	}
	return folds
}

func (s *summedMap) add(name string, place int, elem *types.Type) {
	if at := len(s.members); at == 0 || strings.HasSuffix(name, "ID") || strings.HasSuffix(name, "Key") || strings.HasSuffix(name, "Type") {
		s.keys = append(s.keys, sorting.Key{Column: at, Nulls: vector.NullsLow})
	} else {
		s.values = append(s.values, at)
	}
	s.members, s.elems = append(s.members, place), append(s.elems, elem)
}

func (s *summedMap) isValid() bool {
	badKey := func(key sorting.Key) bool {
		t := s.elems[key.Column].Plain()
		return !t.IsString() && (t.Storage() == nil || t.IsFloat() || t.Kind == types.KindDecimal || t.Kind == types.KindUUID)
	}
	badValue := func(member int) bool { return !isSummable(s.elems[member]) }
	return len(s.values) > 0 && !slices.ContainsFunc(s.keys, badKey) && !slices.ContainsFunc(s.values, badValue)
}

func (s *summedMap) fold(w *workers.Worker, g groups, results []vector.Vector) error {
	a := w.Arena
	entries, err := s.entries(a, g)
	if err != nil {
		return err
	}
	owners := len(s.members)
	kept := entries
	if entries.Rows > 0 {
		if kept, err = s.sumEntries(w, entries, g); err != nil {
			return err
		}
	}
	offsets := vector.Zeros[int](a, g.count()+1)
	for _, group := range vector.Values[uint32](a, kept.Columns[owners]) {
		offsets[group+1]++
	}
	for group := range g.count() {
		offsets[group+1] += offsets[group]
	}
	for i, place := range s.members {
		results[place] = &vector.Array{Offsets: offsets, Elems: kept.Columns[i]}
	}
	return nil
}

// entries returns a row for each entry of each map: its members, and then the number of its group.
func (s *summedMap) entries(a *vector.Arena, g groups) (vector.Batch, error) {
	var offsets []int
	var entries vector.Batch
	for i, place := range s.members {
		member := g.columns[place].Take(a, g.rows).(*vector.Array)
		if i > 0 && !slices.Equal(offsets, member.Offsets) {
			return entries, fmt.Errorf("the arrays of %s differ in length", s.name)
		}
		offsets, entries.Columns, entries.Rows = member.Offsets, append(entries.Columns, member.Elems), member.Elems.Len()
	}
	owners := vector.Alloc[uint32](a, entries.Rows)
	for group := range g.count() {
		for i := offsets[g.starts[group]]; i < offsets[g.starts[group+1]]; i++ {
			owners[i] = uint32(group)
		}
	}
	entries.Columns = append(entries.Columns, vector.Of(owners...))
	return entries, nil
}

func (s *summedMap) sumEntries(w *workers.Worker, entries vector.Batch, g groups) (vector.Batch, error) {
	a, owner := w.Arena, sorting.Key{Column: len(s.members), Nulls: vector.NullsLow}
	// ClickHouse leaves a map with a compound key as it is if there is no other to add to it.
	// Giving its entries their own numbers as the first key keeps them apart and in order.
	alone, places := vector.Zeros[uint8](a, entries.Rows), vector.Zeros[uint32](a, entries.Rows)
	for i, group := range vector.Values[uint32](a, entries.Columns[owner.Column]) {
		if len(s.keys) > 1 && len(g.at(int(group))) == 1 {
			alone[i], places[i] = 1, uint32(i)
		}
	}
	place := sorting.Key{Column: owner.Column + 1, Nulls: vector.NullsLow}
	entries.Columns = append(entries.Columns, vector.Of(places...), vector.Of(alone...))

	order := append(sorting.Order{owner, place}, s.keys...)
	rows, err := order.Permutation(w, entries, entries.Rows)
	if err != nil {
		return entries, err
	}
	equal := newGroups(a, entries, rows, order)
	summed := entries.Take(a, equal.oldest(a))
	for _, member := range s.values {
		summed.Columns[member] = sum(a, s.elems[member], entries.Columns[member], equal)
	}
	return summed.Filter(a, anyNonZero(a, summed.Columns, append([]int{place.Column + 1}, s.values...))), nil
}
