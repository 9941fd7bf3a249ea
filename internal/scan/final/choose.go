package final

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// choosing returns a rule that keeps some rows as they are. Choose appends them to kept.
func (m *merge) choosing(choose func(a *vector.Arena, kept []uint32, g groups) ([]uint32, error)) rule {
	return func(w *workers.Worker, g groups) (vector.Batch, error) {
		kept, err := choose(w.Arena, vector.Alloc[uint32](w.Arena, len(g.rows))[:0], g)
		if err != nil {
			return vector.Batch{}, err
		}
		return vector.Batch{Columns: g.columns[:len(m.Scan.Output)]}.Take(w.Arena, kept), nil
	}
}

// replacing keeps the newest of the rows with the highest version, unless it is marked as deleted.
func (m *merge) replacing(engine catalog.Engine) rule {
	version, isDeleted := m.placeColumn(engine.Version), m.placeColumn(engine.IsDeleted)
	return m.choosing(func(_ *vector.Arena, kept []uint32, g groups) ([]uint32, error) {
		for group := range g.count() {
			rows := g.at(group)
			best := rows[len(rows)-1]
			for i := len(rows) - 2; i >= 0 && version != absent; i-- {
				if vector.Compare(g.columns[version], int(rows[i]), g.columns[version], int(best), vector.NullsHigh) > 0 {
					best = rows[i]
				}
			}
			kept = append(kept, best)
		}
		if isDeleted == absent {
			return kept, nil
		}
		deleted := vector.Values[uint8](nil, g.columns[isDeleted])
		if most := slices.Max(deleted); most > 1 {
			return nil, fmt.Errorf("table %s has a row whose %s is %d, which is neither 0 nor 1", m.Scan.Table, engine.IsDeleted, most)
		}
		return slices.DeleteFunc(kept, func(row uint32) bool { return deleted[row] != 0 }), nil
	})
}

// collapsing keeps the newest row of sign 1, if such rows outnumber those of sign -1, or are as
// many and one of them is the newest of all.
func (m *merge) collapsing(engine catalog.Engine) rule {
	const partIndex = "_part_index"
	sign, table := m.placeColumn(engine.Sign), m.Scan.Table
	origin := m.place(table.ColumnOf(plan.Origin{Name: partIndex, Virtual: true}, plan.VirtualColumns[partIndex]))
	isMerged := func(part uint64) bool { return table.Snapshot.Parts[part].Level > 0 }
	return m.choosing(func(a *vector.Arena, kept []uint32, g groups) ([]uint32, error) {
		g = splitMerged(a, g, vector.Values[uint64](a, g.columns[origin]), isMerged)
		signs := vector.Values[int8](nil, g.columns[sign])
		for group := range g.count() {
			rows := g.at(group)
			balance, state, err := m.tally(signs, rows)
			if err != nil {
				return nil, err
			}
			if balance > 0 || balance == 0 && signs[rows[len(rows)-1]] == 1 {
				kept = append(kept, state)
			}
		}
		return kept, nil
	})
}

// tally returns the sum of some rows' signs, and the newest row of sign 1.
func (m *merge) tally(signs []int8, rows []uint32) (balance int, state uint32, err error) {
	for _, row := range rows {
		if balance += int(signs[row]); signs[row] == 1 {
			state = row
		} else if signs[row] != -1 {
			table := m.Scan.Table
			return 0, 0, fmt.Errorf("table %s has a row whose %s is %d, which is neither 1 nor -1", table, table.Engine.Sign, signs[row])
		}
	}
	return balance, state, nil
}

// splitMerged begins a new group wherever a group starts with two rows of one merged part. A merge
// leaves a cancelling row and a state side by side, and there ClickHouse takes them for two keys.
// That shows only if a key's signs do not alternate.
func splitMerged(a *vector.Arena, g groups, parts []uint64, isMerged func(part uint64) bool) groups {
	begins := vector.Zeros[uint8](a, len(g.rows)+1)
	for _, start := range g.starts {
		begins[start] = 1
	}
	for i := 1; i < len(g.rows); i++ {
		if p := parts[g.rows[i]]; begins[i-1] == 1 && p == parts[g.rows[i-1]] && isMerged(p) {
			begins[i] = 1
		}
	}
	g.starts = vector.Select(a, begins)
	return g
}

// versionedCollapsing lets each row cancel the newest one before it that has its version and the
// other sign. What is left stays, whatever its sign.
func (m *merge) versionedCollapsing(engine catalog.Engine) rule {
	sign, version := m.placeColumn(engine.Sign), m.placeColumn(engine.Version)
	if !slices.ContainsFunc(m.order, func(key sorting.Key) bool { return key.Column == version }) {
		m.order = append(m.order, sorting.Key{Column: version, Nulls: vector.NullsHigh}) // parts are sorted so
	}
	return m.choosing(func(_ *vector.Arena, kept []uint32, g groups) ([]uint32, error) {
		signs := vector.Values[int8](nil, g.columns[sign])
		for group := range g.count() {
			floor := len(kept)
			for _, row := range g.at(group) {
				if top := len(kept) - 1; top >= floor && signs[kept[top]] != signs[row] {
					kept = kept[:top]
				} else {
					kept = append(kept, row)
				}
			}
		}
		return kept, nil
	})
}
