// Package explain describes a plan to a person.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// Facts is what is known about a plan's nodes beyond the plan itself.
type Facts struct {
	// Indexes says what is left of a scan's table.
	Indexes  func(*plan.Scan) ([]stats.IndexStats, error)
	Estimate func(plan.Node) float64
	// Work is nil unless the plan has run.
	Work map[plan.Node]*stats.Work
}

// Plan returns the lines of a plan, each node above its inputs. Estimates are shown where the plan
// has run, or has a join to depend on them.
func Plan(root plan.Node, facts Facts) ([]string, error) {
	joins := slices.Collect(plan.AllOf[*plan.Join](root))
	if len(joins) == 0 && facts.Work == nil {
		facts.Estimate = nil
	}
	return facts.lines(root)
}

func (f Facts) lines(node plan.Node) ([]string, error) {
	lines := []string{title(node) + f.figures(node)}
	if scan, ok := node.(*plan.Scan); ok {
		used, err := f.Indexes(scan)
		if err != nil {
			return nil, err
		}
		lines = append(lines, indent(scanDetails(scan, used))...)
	}
	for i, input := range node.Inputs() {
		below, err := f.lines(*input)
		if err != nil {
			return nil, err
		}
		below[0] = label(node, i) + below[0]
		lines = append(lines, indent(below)...)
	}
	return lines, nil
}

func (f Facts) figures(node plan.Node) string {
	if f.Estimate == nil {
		return ""
	}
	text := fmt.Sprintf("estimated rows %.0f", f.Estimate(node))
	if work := f.Work[node]; work != nil {
		text += fmt.Sprintf(", rows %d, %.2f ms", work.Rows, work.Time.Seconds()*1000)
	} else if f.Work != nil {
		text += ", never run"
	}
	return " (" + text + ")"
}

// label says what one of a node's inputs is for.
func label(node plan.Node, input int) string {
	switch node := node.(type) {
	case *plan.Join:
		return [...]string{"Probe: ", "Build: "}[input]
	case *plan.Recursive:
		return [...]string{"Start: ", "Step: "}[input]
	case *plan.With:
		if table := len(node.Subqueries) + len(node.Tables) - input; table < len(node.Tables) {
			return "Table " + node.Tables[table].Name + ": "
		} else if input > 0 {
			return "Subquery " + node.Subqueries[input-1].Slot.Name + ": "
		}
	}
	return ""
}

func indent(lines []string) []string {
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}

func scanDetails(scan *plan.Scan, indexes []stats.IndexStats) (lines []string) {
	for _, index := range indexes {
		lines = append(lines, fmt.Sprintf("Index %s: %d of %d parts, %d of %d granules",
			index.Index, index.PartsAfter, index.PartsBefore, index.GranulesAfter, index.GranulesBefore))
	}
	for i, step := range scan.Steps {
		label := fmt.Sprintf("PREWHERE step %d", i+1)
		if step.Where {
			label = "WHERE"
		}
		lines = append(lines, fmt.Sprintf("%s: %s -- %s", label, step.Condition, step.Reason))
	}
	for _, test := range scan.KeyTests {
		lines = append(lines, fmt.Sprintf("Key filter: %s from the build side's %s", test.Column, test.Filter.Right))
	}
	if len(scan.Output) > 0 {
		lines = append(lines, "Columns: "+expr.Join(scan.Output))
	}
	return lines
}

func title(node plan.Node) string {
	switch node := node.(type) {
	case *plan.Scan:
		return "Scan " + node.Table.String() + when(node.Final, " FINAL") +
			when(node.Order != nil, " in the order of "+order(node.Order)) + when(node.Extremes, " for its extremes")
	case *plan.Stream:
		return "Read " + node.Name + when(len(node.Output) > 0, ": "+expr.Join(node.Output))
	case *plan.Reread:
		return "Read " + node.Table.Name
	case *plan.Fetch:
		return "Fetch " + expr.Join(node.Fetched)
	case *plan.Filter:
		return "Filter " + node.Condition.String()
	case *plan.Project:
		return "Project " + expr.Join(node.Exprs)
	case *plan.Aggregate:
		return "Aggregate" + when(len(node.Calls) > 0, " "+expr.Join(node.Columns()[len(node.Keys):])) +
			when(len(node.Keys) > 0, " by "+expr.Join(node.Keys)) + kept(node.Top.Limit)
	case *plan.Sort:
		return "Sort by " + order(node.Keys) + kept(node.Limit)
	case *plan.Limit:
		return "Limit" + when(node.Count != plan.NoLimit, fmt.Sprint(" ", node.Count)) + when(node.Offset > 0, fmt.Sprint(" after ", node.Offset))
	case *plan.LimitBy:
		return fmt.Sprintf("Limit %d by %s", node.Count, expr.Join(node.Keys))
	case *plan.Distinct:
		return "Distinct " + expr.Join(node.Keys)
	case *plan.ArrayJoin:
		return "Array join " + expr.Join(node.Arrays)
	case *plan.Join:
		return joinTitle(node)
	case *plan.Intersect:
		return when(node.Except, "Except") + when(!node.Except, "Intersect")
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan.")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func kept(limit uint64) string { return when(limit > 0, fmt.Sprint(", keeping ", limit)) }

func order(keys []plan.SortKey) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.Column.String() + when(key.Descending, " DESC")
	}
	return strings.Join(texts, ", ")
}

var (
	joinKinds = map[parse.JoinKind]string{
		parse.InnerJoin: "Inner", parse.LeftJoin: "Left", parse.RightJoin: "Right", parse.FullJoin: "Full", parse.PasteJoin: "Paste",
	}
	strictnesses = map[parse.Strictness]string{parse.AnyMatch: " any", parse.AsofMatch: " asof", parse.SemiMatch: " semi", parse.AntiMatch: " anti"}
)

func joinTitle(join *plan.Join) string {
	var on []string
	for _, key := range join.Keys {
		on = append(on, fmt.Sprintf("%s = %s", key.Left, key.Right))
	}
	if join.Residual != nil {
		on = append(on, join.Residual.String())
	}
	return joinKinds[join.Kind] + strictnesses[join.Strictness] + " join" + when(on != nil, " on "+strings.Join(on, " AND "))
}
