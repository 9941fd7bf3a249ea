package engine

import (
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
)

// Indexes says what each index would leave of a scan's table, and reads no column.
func (q *Query) Indexes(node *plan.Scan) ([]stats.IndexStats, error) {
	x, err := q.begin()
	if err != nil {
		return nil, err
	}
	defer x.close()
	request := x.scanRequest(node)
	_, err = scan.Select(request)
	return request.Totals.Indexes, err
}
