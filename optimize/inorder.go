package optimize

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// readInOrder tells a scan that only its first rows in some order are wanted, if the table's indexes
// can say where those lie.
func (o *optimizer) readInOrder(root *plan.Node) error {
	return rewrite(root, func(_ *plan.Node, sort *plan.Sort) error {
		project, _, scan := rowsOfTop(sort)
		if scan == nil {
			return nil
		}
		var order []plan.SortKey
		for _, key := range sort.Keys {
			if key.Column, _ = definition(project, key.Column).(*expr.Column); key.Column == nil {
				break
			}
			order = append(order, key)
		}
		if len(order) == 0 {
			return nil
		}
		if first, _ := scan.Table.OriginOf(order[0].Column); isIndexed(scan.Table, first.Name) {
			scan.Order = order
		}
		return nil
	})
}

func isIndexed(table *plan.Table, column string) bool {
	return slices.Contains(table.PrimaryKey.Columns, column) || slices.Contains(table.PartitionKey.Columns, column) ||
		slices.ContainsFunc(table.Indexes, func(index *catalog.Index) bool {
			return strings.EqualFold(index.Type.Name, "minmax") && slices.Contains(index.Key.Columns, column)
		})
}

// rowsOfTop takes apart the input of a top-N sort, if that is a scan without FINAL under nothing but
// filters and one Project. Otherwise the scan is nil. Where there is no Project, it makes one up.
func rowsOfTop(sort *plan.Sort) (project *plan.Project, filters []*plan.Filter, scan *plan.Scan) {
	if sort.Limit == 0 {
		return nil, nil, nil
	}
	project, ok := sort.Input.(*plan.Project)
	if !ok {
		project = plan.PassThrough(sort.Input)
	}
	for node := project.Input; ; {
		switch below := node.(type) {
		case *plan.Filter:
			filters, node = append(filters, below), below.Input
			continue
		case *plan.Scan:
			if !below.Final {
				return project, filters, below
			}
		}
		return nil, nil, nil
	}
}
