package index

import (
	"context"
	"math"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/serialization"
)

// distinctRows holds the rows of several entries. Entry i has those from starts[i] up to starts[i+1].
type distinctRows struct {
	batch  vector.Batch
	starts []int
}

func (s *skipIndex) set(ctx context.Context) boundIndex {
	format := entryFormat[distinctRows]{suffix: ".idx", decode: func(data []byte, entries int) (*distinctRows, int64) {
		return decodeSets(data, s.types, entries)
	}}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		rows := condition.NewRows(s.keys, conditions)
		if !rows.Helps(wanted) {
			return nil
		}
		return entryPruner(ctx, s, format, func(block *distinctRows) func(int) bool {
			judge := rows.Evaluate(block.batch)
			return func(entry int) bool {
				from, to := block.starts[entry], block.starts[entry+1]
				for row := from; row < to; row++ {
					if judge(row).May(wanted) {
						return true
					}
				}
				return from == to
			}
		})
	}
	return boundIndex{name: s.Name, compile: compile}
}

// decodeSets reads entries that hold a 64-bit count of distinct rows, and then each key's values
// in bulk form. A count of 0 stands alone, and means that there were too many to keep.
func decodeSets(data []byte, list []*types.Type, entries int) (*distinctRows, int64) {
	block := &distinctRows{starts: []int{0}}
	for _, t := range list {
		block.batch.Columns = append(block.batch.Columns, vector.New(t))
	}
	c := cursor{rest: data}
	for range entries {
		rows := c.uint64()
		if c.failed || rows > uint64(min(len(c.rest), math.MaxInt32)) {
			return nil, 0
		}
		for i := 0; i < len(list) && rows > 0; i++ {
			values, size, err := serialization.DecodeBulk(nil, list[i], c.rest, int(rows))
			if err != nil {
				return nil, 0
			}
			block.batch.Columns[i].(vector.Builder).Append(values)
			c.take(uint64(size))
		}
		block.batch.Rows += int(rows)
		block.starts = append(block.starts, block.batch.Rows)
	}
	if !c.done() {
		return nil, 0
	}
	return block, int64(block.batch.Bytes() + 8*cap(block.starts))
}
