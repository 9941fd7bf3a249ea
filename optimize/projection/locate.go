package projection

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// parentOffset is the column in which a projection that selects _part_offset keeps it.
var parentOffset = catalog.NewColumn("_parent_part_offset", types.UInt64)

// mostLookedUp bounds the rows that are read from one copy. More would likely lie in every granule.
const mostLookedUp = 1 << 20

// locate uses the projections that hold row numbers as indexes: the rows that pass the conditions
// on their keys say which granules of the table to read.
func (c chooser) locate(scan *plan.Scan) {
	table := scan.Table
	for _, p := range table.Projections {
		if p.Aggregates || !asksKey(scan, p) {
			continue
		}
		copies, parents := openSorted(c.ctx, table, p, nil, parentOffset)
		if copies == nil {
			continue
		}
		lookup := &candidate{scan: lookupOf(scan, copies), parents: parents}
		if chosen, _ := c.choose(scan, []*candidate{lookup}); chosen == nil {
			continue
		}
		located := plan.Located{Projection: p.Name, Granules: map[*catalog.TablePart]*roaring.Bitmap{}}
		all := copies.Snapshot
		for i, rows := range c.statistics.SelectedRowsByPart(lookup.scan) {
			if parent := table.Snapshot.Parts[lookup.parents[i]]; rows <= mostLookedUp {
				copies.Snapshot = all.With(all.Parts[i : i+1])
				located.Granules[parent] = c.granulesOf(parent, lookup.scan)
			}
		}
		scan.Located = append(scan.Located, located)
	}
}

// lookupOf returns a scan of the row numbers for which those conditions hold that can be tested now.
func lookupOf(scan *plan.Scan, copies *plan.Table) *plan.Scan {
	lookup := &plan.Scan{Table: copies, Output: []*expr.Column{columnOf(copies, parentOffset)}}
	for _, condition := range scan.Conditions {
		names, stored := namesIn(scan.Table, condition)
		lacks := func(name string) bool { return copies.Column(name) == nil }
		if !stored || slices.ContainsFunc(names, lacks) || expr.HasSlots(condition) || dependsOnLayout(condition) {
			continue
		}
		restated := expr.Replace(condition, sameColumns(scan.Table, copies))
		lookup.Conditions, lookup.Steps = append(lookup.Conditions, restated), append(lookup.Steps, plan.Step{Condition: restated})
	}
	return lookup
}

// granulesOf returns the granules of a part that hold the rows of a look-up, or nil if that fails.
// A condition may fail here for a row that others would have kept from it.
func (c chooser) granulesOf(parent *catalog.TablePart, lookup *plan.Scan) *roaring.Bitmap {
	granules, err := parent.Granules(c.ctx)
	if err != nil {
		return nil
	}
	found, inRange := roaring.New(), true
	err = c.statistics.Read(lookup, func(batch vector.Batch) error {
		for _, row := range numeric.As[uint64](nil, batch.Columns[0]) {
			if inRange = inRange && row < uint64(parent.Rows); inRange {
				found.AddInt(granules.Of(int(row)))
			}
		}
		return nil
	})
	if err != nil || !inRange {
		return nil
	}
	return found
}

func columnOf(table *plan.Table, column *catalog.Column) *expr.Column {
	return table.ColumnOf(plan.Origin{Name: column.Name}, column.Type)
}
