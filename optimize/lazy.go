package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// mostFetched is the largest limit for which columns are read late. More rows would likely lie in every granule.
const mostFetched = 10_000

// fetchLate reads the columns that a top-N sort only carries along after it, for the rows that it keeps.
func (o *optimizer) fetchLate(root *plan.Node) error {
	return rewrite(root, func(place *plan.Node, sort *plan.Sort) error {
		project, filters, scan := rowsOfTop(sort)
		if scan == nil || sort.Limit > mostFetched {
			return nil
		}
		before, after := splitAround(project, sort.Keys)
		early := setOf(expr.Columns(before.Exprs...))
		for _, filter := range filters {
			early.add(expr.Columns(filter.Condition)...)
		}
		for _, step := range scan.Steps {
			early.add(expr.Columns(step.Condition)...)
		}
		table, isStored := scan.Table, func(column *expr.Column) bool {
			origin, _ := scan.Table.OriginOf(column)
			return !origin.Virtual
		}
		fetch := &plan.Fetch{
			Unary: plan.Unary{Input: sort}, Table: table, FirstRead: true,
			Part: virtualColumn(table, "_part_index"), Offset: virtualColumn(table, "_part_offset"),
		}
		for column := range early {
			fetch.FirstRead = fetch.FirstRead && !isStored(column)
		}
		carried := []*expr.Column{fetch.Part, fetch.Offset}
		for _, column := range expr.Columns(after.Exprs...) {
			switch {
			case slices.Contains(before.Output, column):
			case early[column] || !isStored(column):
				carried = append(carried, column)
			default:
				fetch.Fetched = append(fetch.Fetched, column)
			}
		}
		if len(fetch.Fetched) == 0 {
			return nil
		}
		for _, filter := range filters {
			filter.Output = exchange(filter.Output, fetch.Fetched, carried[:2])
		}
		scan.Output = exchange(scan.Output, fetch.Fetched, carried[:2])
		before.Output = exchange(before.Output, nil, carried)
		before.Exprs = append(before.Exprs, expr.List(before.Output[len(before.Exprs):])...)
		sort.Input, after.Input, *place = before, fetch, after
		return nil
	})
}

// splitAround divides a Project into what must be computed before a sort and what can wait until after it.
func splitAround(project *plan.Project, keys []plan.SortKey) (before, after *plan.Project) {
	before = &plan.Project{Unary: project.Unary}
	after = &plan.Project{Output: project.Output, Exprs: slices.Clone(project.Exprs)}
	for i, column := range project.Output {
		if e := project.Exprs[i]; expr.IsVolatile(e) || slices.ContainsFunc(keys, func(key plan.SortKey) bool { return key.Column == column }) {
			before.Output, before.Exprs, after.Exprs[i] = append(before.Output, column), append(before.Exprs, e), column
		}
	}
	return before, after
}

// exchange returns a list without some columns, and with others at its end unless it has them.
func exchange(columns, without, with []*expr.Column) []*expr.Column {
	dropped := setOf(without)
	columns = slices.DeleteFunc(slices.Clone(columns), func(column *expr.Column) bool { return dropped[column] })
	for _, column := range with {
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func virtualColumn(table *plan.Table, name string) *expr.Column {
	return table.ColumnOf(plan.Origin{Name: name, Virtual: true}, plan.VirtualColumns[name])
}
