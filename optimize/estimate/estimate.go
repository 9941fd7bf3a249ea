// Package estimate guesses how many rows the nodes of a plan give. The guesses only rank plans.
//
// A scan's conditions are tried on a sample of its table, within the rows that the indexes leave. Above
// the scans, conditions are taken to be independent, and the values of a key to be spread evenly
// over their range, with those of one side of a join among those of the other.
package estimate

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// An Estimator remembers its answers, and so serves only while the nodes that it has seen stay the same.
type Estimator struct {
	statistics plan.Statistics
	scans      Scans
	rows       map[plan.Node]float64
}

// New returns an estimator. Several may share the scans for as long as their conditions stay the same.
func New(statistics plan.Statistics, scans Scans) *Estimator {
	return &Estimator{statistics, scans, map[plan.Node]float64{}}
}

// Guesses for what no statistic tells.
const (
	elementsPerArray = 4
	rowsPerGroup     = 10
	recursionRounds  = 10
	// mostRows stands for no end, and keeps products finite.
	mostRows = 1e15
)

// Rows returns about how many rows a node gives, and at least 1.
func (e *Estimator) Rows(node plan.Node) float64 {
	rows, known := e.rows[node]
	if !known {
		rows = min(max(e.count(node), 1), mostRows)
		e.rows[node] = rows
	}
	return rows
}

// Work returns the rows that a plan reads and joins.
func (e *Estimator) Work(root plan.Node) (rows float64) {
	for node := range plan.All(root) {
		switch node := node.(type) {
		case *plan.Scan:
			rows += e.scan(node).selected
		case *plan.Numbers, *plan.Stream, *plan.Reread, *plan.Window:
			rows += e.Rows(node)
		}
	}
	return rows
}

func (e *Estimator) count(node plan.Node) (rows float64) {
	switch node := node.(type) {
	case *plan.Scan:
		return e.scan(node).rows
	case *plan.Values:
		for _, batch := range node.Batches {
			rows += float64(batch.Rows)
		}
		return rows
	case *plan.Numbers:
		return float64(node.Count)
	case *plan.Stream:
		return node.Rows
	case *plan.Reread:
		return e.Rows(node.Table.Query)
	case *plan.Filter:
		return e.Rows(node.Input) * e.filter(node)
	case *plan.Join:
		return e.join(node)
	case *plan.Aggregate:
		return e.groups(node.Input, node.Keys)
	case *plan.Distinct:
		return e.groups(node.Input, node.Keys)
	case *plan.LimitBy:
		return min(e.Rows(node.Input), e.groups(node.Input, node.Keys)*float64(node.Count))
	case *plan.Limit:
		return min(e.Rows(node.Input), float64(node.Count))
	case *plan.ArrayJoin:
		return e.Rows(node.Input) * elementsPerArray
	case *plan.Expand:
		return e.Rows(node.Input) * float64(len(node.Sets))
	case *plan.Recursive:
		return e.Rows(node.Start) * recursionRounds
	case *plan.Union:
		for _, branch := range node.Branches {
			rows += e.Rows(branch)
		}
		return rows
	}
	return e.Rows(*node.Inputs()[0])
}

// filter returns the share of rows that pass, apart from the conditions that a scan below has accounted for.
func (e *Estimator) filter(node *plan.Filter) float64 {
	var counted []expr.Expr
	for below := node.Input; counted == nil; {
		if scan, ok := below.(*plan.Scan); ok {
			counted = scan.Conditions
		}
		filter, ok := below.(*plan.Filter)
		if !ok {
			break
		}
		below = filter.Input
	}
	share := 1.0
	for _, condition := range expr.Conjuncts(node.Condition) {
		if !expr.Contains(counted, condition) {
			share *= Selectivity(condition, func(side expr.Expr) Values { return e.Values(node.Input, side) })
		}
	}
	return share
}

// groups returns the distinct values of some keys. Keys from one table have no more than that has rows.
func (e *Estimator) groups(input plan.Node, keys []*expr.Column) float64 {
	var values []Values
	for _, key := range keys {
		values = append(values, e.Values(input, key))
	}
	possible := combinations(values, func(v Values) float64 { return v.Distinct }, func(scan *plan.Scan) float64 { return e.Rows(scan) })
	if len(keys) == 1 {
		return min(possible, e.Rows(input))
	}
	return possible * -math.Expm1(-e.Rows(input)/possible) // of so many drawn at random
}

// combinations multiplies the counts of some columns' values, those of each scan up to a limit.
func combinations(columns []Values, count func(Values) float64, limit func(*plan.Scan) float64) float64 {
	total := 1.0
	for i, v := range columns {
		sameScan := func(other Values) bool { return other.scan == v.scan }
		switch {
		case v.scan == nil:
			total *= max(count(v), 1)
		case !slices.ContainsFunc(columns[:i], sameScan):
			own := 1.0
			for _, other := range columns[i:] {
				if sameScan(other) {
					own *= max(count(other), 1)
				}
			}
			total *= max(min(own, limit(v.scan)), 1)
		}
	}
	return total
}
