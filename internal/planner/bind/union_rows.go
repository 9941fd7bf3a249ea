package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// unionRows is the rows of several tables, whose columns of one name have one type.
type unionRows struct {
	members  []rowSource
	node     *plan.Union
	branches []*plan.Project
	columns  map[string]*expr.Column
}

// unionRows leaves a single table as it is, so that all optimizations of a scan apply.
func (s *scope) unionRows(members []rowSource) rowSource {
	if len(members) == 1 {
		return members[0]
	}
	r := &unionRows{members: members, node: &plan.Union{}, columns: map[string]*expr.Column{}}
	for range members {
		branch := &plan.Project{}
		r.branches, r.node.Branches = append(r.branches, branch), append(r.node.Branches, branch)
	}
	return r
}

func (r *unionRows) names(all bool) []string { return r.members[0].names(all) }

func (r *unionRows) column(name string, path []string) (expr.Expr, error) {
	whole := strings.Join(append([]string{name}, path...), ".")
	if known := r.columns[whole]; known != nil {
		return known, nil
	}
	values, err := each(r.members, func(member rowSource) (expr.Expr, error) { return member.column(name, path) })
	present := slices.IndexFunc(values, func(value expr.Expr) bool { return value != nil })
	if err != nil || present < 0 {
		return nil, err
	}
	column := expr.NewColumn(whole, values[present].Type())
	for i, value := range values {
		if value == nil { // a virtual column that this engine lacks
			value = defaultOf(column.Type())
		} else if !value.Type().Equal(column.Type()) {
			return nil, fmt.Errorf("column %s is %s in one table and %s in another", whole, column.Type(), value.Type())
		}
		r.branches[i].Add(value)
	}
	r.columns[whole], r.node.Output = column, append(r.node.Output, column)
	return column, nil
}

func (r *unionRows) build() (_ plan.Node, err error) {
	for i, member := range r.members {
		if r.branches[i].Input, err = member.build(); err != nil {
			return nil, err
		}
	}
	return r.node, nil
}

// addPrewhere gives a condition to the scans of a table that has been built, so that it acts before
// FINAL. It reports false if the table is not read by scans.
func addPrewhere(rows rowSource, condition expr.Expr) bool {
	switch rows := underlying(rows).(type) {
	case *storedRows:
		if !expr.UsesOnly(condition, rows.scan.Output) {
			return false
		}
		for _, conjunct := range expr.Conjuncts(condition) {
			rows.scan.Steps = append(rows.scan.Steps, plan.Step{Condition: conjunct, Reason: "written as PREWHERE"})
		}
		return true
	case *unionRows:
		if !expr.UsesOnly(condition, rows.node.Output) {
			return false
		}
		for i, branch := range rows.branches {
			if own := expr.Rename(condition, rows.node.Output, branch.Exprs); !addPrewhere(rows.members[i], own) {
				branch.Input = plan.NewFilter(branch.Input, own)
			}
		}
		return true
	}
	return false
}
