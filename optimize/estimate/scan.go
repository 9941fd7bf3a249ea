package estimate

import (
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// Scans holds what has been worked out about each scan.
type Scans map[*plan.Scan]*scanEstimate

type scanEstimate struct {
	selected, rows float64
	passed         []uint32 // the rows of the sample that satisfy the conditions, if any were tried
	spread         bool     // the sample comes from every granule
	values         map[*expr.Column]Values
}

// fewHits is the number of sampled rows below which their count and range say little.
const fewHits = 3

func (e *Estimator) scan(node *plan.Scan) *scanEstimate {
	if known := e.scans[node]; known != nil {
		return known
	}
	total := float64(node.Table.Rows())
	s := &scanEstimate{selected: total, values: map[*expr.Column]Values{}}
	e.scans[node] = s
	if len(node.Conditions) == 0 {
		s.rows = total
		return s
	}
	s.selected = float64(e.statistics.SelectedRows(node))
	tried, guessed := e.trySample(node, s)
	switch hits := float64(len(s.passed)); {
	case tried == 0:
		s.rows = s.selected
	case hits >= fewHits || s.selected == total:
		s.rows = min(total*max(hits, 0.5)/tried, s.selected)
	default: // the indexes have led away from the sample
		s.rows = min(total*fewHits/tried, s.selected)
		guessed = node.Conditions
	}
	describe := func(value expr.Expr) Values {
		if column, ok := value.(*expr.Column); ok {
			return e.tableColumn(node, column)
		}
		if len(expr.Columns(value)) == 0 {
			return unknown(1)
		}
		return unknown(1 / someEqual)
	}
	share := 1.0
	for _, condition := range guessed {
		share *= Selectivity(condition, describe)
	}
	if len(guessed) == len(node.Conditions) {
		s.rows = min(s.rows, total*share)
	} else {
		s.rows *= share
	}
	return s
}

// isDescribed reports whether there may be statistics of a column.
func isDescribed(node *plan.Scan, column *expr.Column) bool {
	origin, ok := node.Table.OriginOf(column)
	return ok && !origin.Virtual && column.Type().Bare().CanBeNullable()
}

// tableColumn describes a column before any condition.
func (e *Estimator) tableColumn(node *plan.Scan, column *expr.Column) Values {
	var described *plan.ColumnStatistics
	if isDescribed(node, column) {
		described = e.statistics.Column(node.Table, column)
	}
	if described == nil {
		return unknown(max(float64(node.Table.Rows())/rowsPerGroup, 1))
	}
	v := unknown(max(described.Distinct, 1))
	if v.Range, v.tableRange = described.Range, described.Range; v.Range.Known {
		v.Distinct = min(v.Distinct, v.Range.Width())
		v.tableDistinct = v.Distinct
	}
	return v
}

// sample returns nil if there is none.
func (e *Estimator) sample(node *plan.Scan, column *expr.Column) *plan.Sample {
	if !isDescribed(node, column) {
		return nil
	}
	return e.statistics.Sample(node.Table, column)
}

// trySample runs the scan's conditions on the sample. It returns how many rows that has, or 0
// if none could be tried, and the conditions that could not.
func (e *Estimator) trySample(node *plan.Scan, s *scanEstimate) (tried float64, left []expr.Expr) {
	for _, condition := range node.Conditions {
		columns := expr.Columns(condition)
		batch := vector.Batch{}
		for _, column := range columns {
			if sample := e.sample(node, column); sample != nil && (tried == 0 || tried == float64(sample.Values.Len())) {
				batch.Columns, batch.Rows, s.spread = append(batch.Columns, sample.Values), sample.Values.Len(), sample.Spread
			}
		}
		if len(batch.Columns) < len(columns) || batch.Rows == 0 || expr.HasSlots(condition) || expr.IsVolatile(condition) {
			left = append(left, condition)
			continue
		}
		rows := batch.Rows
		if tried > 0 {
			batch = batch.Take(nil, s.passed)
		}
		mask, err := expr.Compile(columns, condition).Mask(nil, batch)
		switch {
		case err != nil:
			left = append(left, condition)
		case tried > 0:
			s.passed = vector.Gather(nil, s.passed, vector.Select(nil, mask))
		default:
			s.passed, tried = vector.Select(nil, mask), float64(rows)
		}
	}
	return tried, left
}

func (e *Estimator) scanColumn(node *plan.Scan, column *expr.Column) Values {
	s := e.scan(node)
	if v, known := s.values[column]; known {
		return v
	}
	v := e.tableColumn(node, column)
	if len(s.passed) >= fewHits && s.spread { // elsewhere the rows that are left may all lie between the sampled granules
		if sample := e.sample(node, column); sample != nil && int(s.passed[len(s.passed)-1]) < sample.Values.Len() {
			narrow(&v, sample.Values.Take(nil, s.passed), column.Type())
		}
	}
	v.scan, v.column = node, column.Name
	s.values[column] = v
	return v
}

// mostCounted bounds the sampled values that are hashed for each plan.
const mostCounted = 1 << 10

// narrow corrects a column's description by its values in the sampled rows that satisfy the conditions.
func narrow(v *Values, passed vector.Vector, t *types.Type) {
	if left := plan.RangeOf(passed); left.Known && v.Range.Known {
		v.Range, v.Distinct = left, min(v.Distinct, left.Width())
	}
	some := make([]uint32, min(passed.Len(), mostCounted))
	for i := range some {
		some[i] = uint32(i * passed.Len() / len(some))
	}
	table := hashtable.New([]*types.Type{t})
	table.Insert(nil, []vector.Vector{passed.Take(nil, some)}, len(some), make([]uint32, len(some)))
	if table.Len()*rowsPerGroup <= len(some) { // they repeat so often that there are hardly others
		v.Distinct = float64(table.Len())
	}
}
