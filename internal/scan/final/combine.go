package final

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// A fold computes one value for each group, of one or more columns, into their places in results.
type fold func(w *workers.Worker, g groups, results []vector.Vector) error

// combining makes one row of each group. A column that no fold computes has the oldest row's value.
//
// Like ClickHouse, it looks only at the columns that the query reads. A Summing table's row is
// dropped if those that are summed come to zero, and nothing else is combined. With an empty
// sorting key, each row is a group.
func (m *merge) combining(engine catalog.Engine) (rule, error) {
	if m.Scan.Table.CombinesTupleElements() {
		return nil, errs.Unsupported("FINAL on a table with allow_tuple_element_aggregation")
	}
	var folds []fold
	var sums []int
	if engine.Family == catalog.Summing {
		folds = m.mapFolds()
	}
	for i, column := range m.Scan.Output {
		name, t := m.combinedName(i), column.Type()
		switch {
		case name == "" || engine.Summed != nil && !slices.Contains(engine.Summed, name):
		case t.Aggregate != nil:
			merging, err := registry.Merging(m.Env, t)
			if err != nil {
				return nil, err
			}
			folds = append(folds, m.aggregateFold(i, merging))
		case engine.Family == catalog.Coalescing:
			folds = append(folds, newestFold(i, t))
		case engine.Family == catalog.Summing && isSummable(t):
			sums = append(sums, i)
		}
	}
	return func(w *workers.Worker, g groups) (vector.Batch, error) {
		a := w.Arena
		if len(m.order) == 0 {
			g.starts = vector.Sequence(a, len(g.rows)+1)
		}
		result := vector.Batch{Columns: make([]vector.Vector, len(m.Scan.Output)), Rows: g.count()}
		for _, f := range folds {
			if err := f(w, g, result.Columns); err != nil {
				return result, err
			}
		}
		for _, i := range sums {
			result.Columns[i] = sum(a, m.types[i], g.columns[i], g)
		}
		oldest := g.oldest(a)
		for i, column := range result.Columns {
			if column == nil {
				result.Columns[i] = g.columns[i].Take(a, oldest)
			}
		}
		if len(sums) > 0 && len(folds) == 0 {
			result = result.Filter(a, anyNonZero(a, result.Columns, sums))
		}
		return result, nil
	}, nil
}

// combinedName returns the name of a column of the output, or "" if it is virtual or belongs to a key.
func (m *merge) combinedName(i int) string {
	table := m.Scan.Table
	origin, _ := table.OriginOf(m.Scan.Output[i])
	if origin.Virtual || slices.Contains(table.SortingKey.Columns, origin.Name) || slices.Contains(table.PartitionKey.Columns, origin.Name) {
		return ""
	}
	return origin.Name
}

// aggregateFold merges states, or the values of a SimpleAggregateFunction.
func (m *merge) aggregateFold(column int, merging *aggregate.Func) fold {
	return func(w *workers.Worker, g groups, results []vector.Vector) (err error) {
		a, states := w.Arena, merging.New(w.Arena.Account())
		states.Resize(g.count())
		in := &aggregate.Input{Arena: a, Rows: len(g.rows), Args: []vector.Vector{g.columns[column].Take(a, g.rows)}, Groups: g.numbers(a)}
		if err := states.Add(in); err != nil {
			return err
		}
		results[column], err = states.Results(a, vector.Sequence(a, g.count()))
		return err
	}
}

// newestFold takes the newest value, passing over the NULLs of a Nullable column.
func newestFold(column int, t *types.Type) fold {
	return func(w *workers.Worker, g groups, results []vector.Vector) error {
		values, newest := g.columns[column], vector.Alloc[uint32](w.Arena, g.count())
		for group := range newest {
			rows := g.at(group)
			i := len(rows) - 1
			for i > 0 && t.IsNullable() && vector.IsNull(values, int(rows[i])) {
				i--
			}
			newest[group] = rows[i]
		}
		results[column] = values.Take(w.Arena, newest)
		return nil
	}
}
