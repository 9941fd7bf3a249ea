package optimize

import (
	"context"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/column"
)

// sampledParts bounds the cost of ranking conditions on a table of many parts.
const sampledParts = 16

// columnSizes estimates the compressed bytes of a table's columns. Compact parts record
// none, and so count as nothing.
type columnSizes struct {
	table *plan.Table
	known map[*expr.Column]int64
}

func newColumnSizes(table *plan.Table) *columnSizes {
	return &columnSizes{table, make(map[*expr.Column]int64)}
}

func (s *columnSizes) of(ctx context.Context, columns []*expr.Column) (total int64) {
	for _, c := range columns {
		size, ok := s.known[c]
		if !ok {
			size = s.measure(ctx, c)
			s.known[c] = size
		}
		total += size
	}
	return total
}

// measure passes over errors: a size only ranks, and the scan reports what cannot be read.
func (s *columnSizes) measure(ctx context.Context, c *expr.Column) (total int64) {
	origin, _ := s.table.OriginOf(c)
	parts := s.table.Snapshot.Parts
	stride := len(parts)/sampledParts + 1
	for i := 0; i < len(parts) && !origin.Virtual; i += stride {
		switch stored, err := parts[i].Stored(ctx, origin.Name); {
		case stored == nil || err != nil:
		case parts[i].Dir.Slow(): // finding the very streams would take a request for each
			size, _ := stored.Size(ctx)
			total += size.Stored * int64(stride)
		default:
			size, _ := column.StoredSize(ctx, parts[i].Part, stored.Name, origin.Subcolumn)
			total += size * int64(stride)
		}
	}
	return total
}
