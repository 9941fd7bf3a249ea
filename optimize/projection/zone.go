package projection

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// No file says in which time zone a key such as toDate(at) was computed. But such a key cuts time
// into periods that follow each other. If each period has as many rows in the query's zone as the
// projection has counted for it, the cuts fall between the same rows. That does not hold for a key
// that repeats, such as toHour(at), which is never used.

var rounding = []string{
	"toDate", "toDate32", "toMonday", "toStartOfMinute", "toStartOfFiveMinutes", "toStartOfTenMinutes", "toStartOfFifteenMinutes",
	"toStartOfHour", "toStartOfDay", "toStartOfWeek", "toStartOfMonth", "toStartOfQuarter", "toStartOfYear", "toStartOfInterval",
	"toYear", "toYYYYMM", "toYYYYMMDD",
}

// roundsTime reports whether e is the period in which the time in a column lies.
func roundsTime(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	if !ok || !slices.Contains(rounding, call.Func.Name) || len(expr.Columns(call.Args[1:]...)) > 0 {
		return false
	}
	column, ok := call.Args[0].(*expr.Column)
	return ok && (column.Type().Kind == types.KindDateTime || column.Type().Kind == types.KindDateTime64)
}

// A zoneCheck compares one copy with its part.
type zoneCheck struct {
	chooser
	table          *plan.Table
	projection     *catalog.Projection
	parent, copied *catalog.TablePart
}

// holds reports whether every row of the part is counted under the value that a key has in the
// query's zone. It reads the part's times once, and the verdict is cached with the copy.
func (z zoneCheck) holds(key storedKey) bool {
	cached := part.Key{Kind: "zone holds", Name: key.column.Name + " " + z.env.Settings.SessionZone.Name()}
	same, err := part.Cached(z.ctx, z.copied.Part, cached, func() (bool, int64, error) {
		stored, err := z.storedCounts(key.column)
		if stored == nil || err != nil {
			return false, 0, err
		}
		actual, err := z.actualCounts(key.Expr)
		return maps.Equal(stored, actual), 0, err
	})
	return same && err == nil
}

// storedCounts returns the copy's count() for each value of a key, or nil if it has none.
func (z zoneCheck) storedCounts(key *catalog.Column) (map[int64]uint64, error) {
	count := stateColumn(z.ctx, z.copied.Part, "()", types.AggregateFunction(types.Aggregate{Name: "count"}))
	if count == nil {
		return nil, nil
	}
	projected := z.table.Projected(z.projection, []*catalog.Column{key, count})
	copied := z.parent.Projected(z.ctx, z.copied.Part, projected)
	if copied == nil {
		return nil, nil
	}
	table := z.table.Open(projected, z.table.Snapshot.With([]*catalog.TablePart{copied}))
	scan := &plan.Scan{Table: table, Output: []*expr.Column{columnOf(table, key), columnOf(table, count)}}
	counted := map[int64]uint64{}
	return counted, z.statistics.Read(scan, func(batch vector.Batch) error {
		for i, value := range numeric.As[int64](nil, batch.Columns[0]) {
			rows, size := binary.Uvarint(vector.StringAt(batch.Columns[1], i))
			if size <= 0 {
				return errs.Corrupt("a state of count() is malformed")
			}
			counted[value] += rows
		}
		return nil
	})
}

// actualCounts returns how many of the part's rows have each value of a key.
func (z zoneCheck) actualCounts(key expr.Expr) (map[int64]uint64, error) {
	table := z.table.Open(z.table.Table, z.table.Snapshot.With([]*catalog.TablePart{z.parent}))
	key = expr.Replace(key, sameColumns(z.table, table))
	scan := &plan.Scan{Table: table, Output: expr.Columns(key)}
	counted, program, arena := map[int64]uint64{}, expr.Compile(scan.Output, key), vector.NewArena(nil)
	return counted, z.statistics.Read(scan, func(batch vector.Batch) error {
		defer arena.Rewind(vector.Mark{})
		values, err := program.Run(arena, batch)
		if err == nil {
			countRuns(counted, numeric.As[int64](arena, values[0]))
		}
		return err
	})
}

// countRuns takes equal neighbours together, since a part's times tend to ascend.
func countRuns(counted map[int64]uint64, values []int64) {
	for from, to := 0, 0; from < len(values); from = to {
		for to < len(values) && values[to] == values[from] {
			to++
		}
		counted[values[from]] += uint64(to - from)
	}
}
