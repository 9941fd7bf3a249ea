package projection

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// useSorted reads a source's rows from normal projections, whose keys may suit its conditions better.
func (c chooser) useSorted(place *plan.Node, rows *source) {
	table := rows.scan.Table
	used, ok := namesIn(table, slices.Concat(rows.tests(), rows.values)...)
	if !ok {
		return
	}
	var candidates []*candidate
	for _, p := range table.Projections {
		if p.Aggregates || !asksKey(rows.scan, p) {
			continue
		}
		if copies, parents := openSorted(c.ctx, table, p, used); copies != nil {
			each := rows.over(copies, sameColumns(table, copies), rows.values)
			each.parents, candidates = parents, append(candidates, each)
		}
	}
	chosen, left := c.choose(rows.scan, candidates)
	if chosen == nil {
		return
	}
	var rest plan.Node
	if left != nil {
		rest = rows.ofParts(left, rows.values)
	}
	*place = unite(chosen, rest, rows.output)
}

// asksKey reports whether a scan has a condition on a column of a projection's key.
func asksKey(scan *plan.Scan, p *catalog.Projection) bool {
	return slices.ContainsFunc(expr.Columns(scan.Conditions...), func(column *expr.Column) bool {
		origin, _ := scan.Table.OriginOf(column)
		return slices.Contains(p.Key.Columns, origin.Name)
	})
}

// openSorted is openCopies for some columns of the table, those of the key, and any of the projection's own.
func openSorted(ctx context.Context, table *plan.Table, p *catalog.Projection, used []string, own ...*catalog.Column) (_ *plan.Table, parents []int) {
	used = slices.Concat(used, p.Key.Columns)
	for _, name := range used {
		own = append(own, table.Column(name))
	}
	return openCopies(ctx, table, p, used, own)
}
