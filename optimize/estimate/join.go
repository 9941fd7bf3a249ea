package estimate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// Matching returns the share of all pairs of rows in which each of some keys equals its partner.
func Matching(left, right []Values) float64 {
	share, largest := 1.0, 1.0
	for i := range left {
		own := matching(left[i], right[i])
		share, largest = share*own, min(largest, own)
	}
	if len(left) < 2 {
		return share
	}
	// The parts of a compound key are far from independent: no table has more of them than rows.
	a, b := tableCombinations(left), tableCombinations(right)
	switch leftIsKey, rightIsKey := isPrimaryKey(left), isPrimaryKey(right); {
	case leftIsKey && !rightIsKey:
		b = 0
	case rightIsKey && !leftIsKey:
		a = 0
	}
	return min(max(share, 1/max(a, b)), largest)
}

// matching looks only at the range that both sides have. So a few years of a long calendar
// match the facts of those years.
func matching(a, b Values) float64 {
	shared := plan.Range{Low: max(a.Range.Low, b.Range.Low), High: min(a.Range.High, b.Range.High)}
	if !a.Range.Known || !b.Range.Known || shared.Low > shared.High {
		return 1 / max(a.tableDistinct, b.tableDistinct, 1)
	}
	width := shared.Width()
	distinct := max(a.tableDistinct*width/a.tableRange.Width(), b.tableDistinct*width/b.tableRange.Width(), 1)
	return width / a.Range.Width() * width / b.Range.Width() / distinct
}

func tableCombinations(keys []Values) float64 {
	return combinations(keys, func(v Values) float64 { return v.tableDistinct }, func(scan *plan.Scan) float64 { return float64(scan.Table.Rows()) })
}

// isPrimaryKey reports whether some keys cover a table's sorting key, which is then taken to be unique.
func isPrimaryKey(keys []Values) bool {
	scan := keys[0].scan
	if scan == nil || len(scan.Table.SortingKey.Columns) == 0 {
		return false
	}
	return !slices.ContainsFunc(scan.Table.SortingKey.Columns, func(name string) bool {
		return !slices.ContainsFunc(keys, func(v Values) bool { return v.scan == scan && v.column == name })
	})
}

// PerRow returns how many rows a left join makes of each left one, given how many matches that has on average.
func PerRow(strictness parse.Strictness, matches float64) float64 {
	matched := min(matches, 1)
	switch strictness {
	case parse.AllMatches:
		return max(matches, 1)
	case parse.SemiMatch:
		return matched
	case parse.AntiMatch:
		return max(1-matched, someEqual)
	}
	return 1
}

// Pairs returns the share of all pairs of a join's rows that satisfy its conditions.
func (e *Estimator) Pairs(node *plan.Join) float64 {
	var left, right []Values
	for _, key := range node.Keys {
		left, right = append(left, e.Values(node.Left, key.Left)), append(right, e.Values(node.Right, key.Right))
	}
	share := Matching(left, right)
	if node.Residual != nil {
		share *= Residual(node.Residual, len(node.Keys) > 0, func(value expr.Expr) Values {
			for _, side := range []plan.Node{node.Left, node.Right} {
				if expr.UsesOnly(value, side.Columns()) {
					return e.Values(side, value)
				}
			}
			return unknown(1 / someEqual)
		})
	}
	return share
}

// Residual is Selectivity for a condition on pairs. Beside a key, an OR has mostly done its work at the scans.
func Residual(condition expr.Expr, besideKey bool, describe func(expr.Expr) Values) float64 {
	if besideKey && expr.CallOf(condition, "or") != nil {
		return someRange
	}
	return Selectivity(condition, describe)
}

func (e *Estimator) join(node *plan.Join) float64 {
	left, right := e.Rows(node.Left), e.Rows(node.Right)
	if node.Kind == parse.PasteJoin {
		return min(left, right)
	}
	switch pairs := e.Pairs(node); {
	case node.Kind == parse.LeftJoin:
		return left * PerRow(node.Strictness, right*pairs)
	case node.Kind == parse.RightJoin:
		return right * PerRow(node.Strictness, left*pairs)
	case node.Kind == parse.FullJoin:
		return max(left*right*pairs, left, right)
	case node.Strictness == parse.AllMatches:
		return left * right * pairs
	default:
		return left * PerRow(parse.SemiMatch, right*pairs)
	}
}
