package final

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// withCountedColumn has a scan of no column of a Summing table read the first of the narrowest
// columns, as ClickHouse's does. It matters which, since the rows in which it sums to zero are dropped.
func withCountedColumn(request scan.Request, out workers.Sink) (scan.Request, workers.Sink) {
	counting, table := *request.Scan, request.Scan.Table
	if table.Engine.Family != catalog.Summing || len(counting.Output)+len(counting.Steps) > 0 {
		return request, out
	}
	var narrowest *catalog.Column
	least := math.MaxInt
	for _, column := range table.Columns {
		stored := column.InStar() || column.DefaultKind == parse.Materialized
		if stored && column.Type != nil && widthOf(column.Type) < least {
			narrowest, least = column, widthOf(column.Type)
		}
	}
	if narrowest == nil {
		return request, out
	}
	counting.Output = []*expr.Column{table.ColumnOf(plan.Origin{Name: narrowest.Name}, narrowest.Type)}
	request.Scan = &counting
	return request, func(w *workers.Worker, batch vector.Batch) error { return out(w, vector.Batch{Rows: batch.Rows}) }
}

// widthOf returns the bytes that ClickHouse reckons for one value.
func widthOf(t *types.Type) (width int) {
	const varying = 100
	switch t = t.Plain(); t.Kind {
	case types.KindNullable:
		width = 1 + widthOf(t.Elem())
	case types.KindTuple:
		for _, element := range t.Elems {
			width += widthOf(element)
		}
	default:
		if width = t.Width(); width == 0 {
			return varying
		}
	}
	return width
}
