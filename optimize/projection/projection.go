// Package projection has a plan read a table's projections where they spare it work.
//
// To the rest of the plan a projection is one more table, with the copies as its parts. Each part of
// the real table goes to the projection that has the fewest rows to read for it, or stays, and a
// Union joins what they give. Whatever is in doubt, or fails here, leaves the part as it is.
//
// The package is implementation and may change.
package projection

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

type chooser struct {
	ctx        context.Context
	env        *function.Env
	statistics plan.Statistics
}

// Use rewrites the plan below root, which keeps its columns.
func Use(ctx context.Context, env *function.Env, statistics plan.Statistics, root *plan.Node) {
	c := chooser{ctx, env, statistics}
	c.visit(root)
	for scan := range plan.AllOf[*plan.Scan](*root) {
		if mayProject(scan) {
			c.locate(scan)
		}
	}
}

// visit goes from the top, so that normal projections get the parts that aggregate ones have left.
func (c chooser) visit(place *plan.Node) {
	if node, ok := (*place).(*plan.Aggregate); ok {
		c.useAggregated(node)
	}
	if rows := sourceOf(*place); rows != nil {
		c.useSorted(place, rows)
		return
	}
	for _, input := range (*place).Inputs() {
		c.visit(input)
	}
}

// A candidate is a projection that can give a source's rows for some parts.
type candidate struct {
	scan *plan.Scan
	rows *plan.Project // over scan
	// parents holds, for each part of scan, the place in the table's snapshot of the part that it is a copy of.
	parents []int
	// confirm, unless nil, is a last test of a copy, too costly for those that are not chosen.
	confirm func(parent, copied *catalog.TablePart) bool
}

// leastGain is how many times fewer rows a projection must have to read. States cost more than
// values, and the table has skip indexes and an order that the query may profit from.
const leastGain = 2

// choose narrows each candidate to the parts that it is best for. It returns the candidates that
// have any, and the parts that have rows to read and are left to the table.
func (c chooser) choose(scan *plan.Scan, candidates []*candidate) (chosen []*candidate, left []*catalog.TablePart) {
	if len(candidates) == 0 {
		return nil, nil
	}
	parts, own := scan.Table.Snapshot.Parts, c.statistics.SelectedRowsByPart(scan)
	best, least := make([]*candidate, len(parts)), slices.Clone(own)
	for _, each := range candidates {
		rows := c.statistics.SelectedRowsByPart(each.scan)
		var cheaper []int // among the copies
		for i, at := range each.parents {
			if rows[i] < least[at] && rows[i]*leastGain <= own[at] {
				cheaper = append(cheaper, i)
			}
		}
		for _, i := range c.fittingKey(each.scan.Table, cheaper) {
			if at := each.parents[i]; each.confirm == nil || each.confirm(parts[at], each.scan.Table.Snapshot.Parts[i]) {
				best[at], least[at] = each, rows[i]
			}
		}
	}
	for _, each := range candidates {
		if each.narrow(func(parent int) bool { return best[parent] == each }); len(each.parents) > 0 {
			chosen = append(chosen, each)
		}
	}
	for i, p := range parts {
		if best[i] == nil && own[i] > 0 {
			left = append(left, p)
		}
	}
	return chosen, left
}

// fittingKey drops from some copies those that were sorted for an earlier projection of the same name,
// as in a part that was detached at the time. No file records the definition.
func (c chooser) fittingKey(table *plan.Table, copies []int) (fitting []int) {
	if len(table.PrimaryKey.Exprs) == 0 || len(copies) == 0 {
		return copies
	}
	parts := make([]*catalog.TablePart, len(copies))
	for n, i := range copies {
		parts[n] = table.Snapshot.Parts[i]
	}
	for n, fits := range c.statistics.FitPrimaryKey(table, parts) {
		if fits {
			fitting = append(fitting, copies[n])
		}
	}
	return fitting
}

func (c *candidate) narrow(keep func(parent int) bool) {
	var parts []*catalog.TablePart
	var parents []int
	table := c.scan.Table
	for i, parent := range c.parents {
		if keep(parent) {
			parts, parents = append(parts, table.Snapshot.Parts[i]), append(parents, parent)
		}
	}
	table.Snapshot, c.parents = table.Snapshot.With(parts), parents
}

// openCopies returns a projection as a table with some columns, and the parents of its parts, or
// nil if it has none. The table's own columns that those are made from are named in used.
func openCopies(ctx context.Context, table *plan.Table, p *catalog.Projection, used []string, columns []*catalog.Column) (_ *plan.Table, parents []int) {
	projected := table.Projected(p, columns)
	table.Snapshot.Preload(ctx, func(parent *catalog.TablePart) { parent.Projection(ctx, p, used) })
	var parts []*catalog.TablePart
	for i, parent := range table.Snapshot.Parts {
		if copied := parent.Projection(ctx, p, used); copied != nil {
			if part := parent.Projected(ctx, copied, projected); part != nil {
				parts, parents = append(parts, part), append(parents, i)
			}
		}
	}
	if parts == nil {
		return nil, nil
	}
	return table.Open(projected, table.Snapshot.With(parts)), parents
}

// unite gives the rows of the chosen candidates and of rest, which may be nil, under the given columns.
func unite(chosen []*candidate, rest plan.Node, output []*expr.Column) plan.Node {
	if len(chosen) == 1 && rest == nil {
		chosen[0].rows.Output = output
		return chosen[0].rows
	}
	union := &plan.Union{Output: output}
	for _, each := range chosen {
		union.Branches = append(union.Branches, each.rows)
	}
	if rest != nil {
		union.Branches = append(union.Branches, rest)
	}
	return union
}
