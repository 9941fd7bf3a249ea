package index

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// extremes holds, for each key, the minimum and the maximum of each entry in turn.
type extremes struct{ columns []*condition.Column }

// extremesFormat reads entries that hold, for each key, its minimum and maximum in single-value form.
// Old releases name the file .idx, and leave no trace of NULL in it.
func (s *skipIndex) extremesFormat(suffix string) entryFormat[extremes] {
	return entryFormat[extremes]{suffix: suffix, decode: func(data []byte, entries int) (*extremes, int64) {
		batch, err := decodeRows(data, s.types, entries, 2)
		if err != nil {
			return nil, 0
		}
		block := &extremes{}
		for i, t := range s.types {
			block.columns = append(block.columns, condition.NewExtremes(t, batch.Columns[i]))
		}
		return block, int64(batch.Bytes())
	}}
}

func (s *skipIndex) minmax(ctx context.Context) boundIndex {
	ranges := condition.NewRanges(s.keys)
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := ranges.Compile(conditions...)
		if !test.Helps(wanted) {
			return nil
		}
		judge := func(block *extremes) func(int) bool {
			box := make(condition.Box, len(block.columns))
			return func(entry int) bool {
				for i, column := range block.columns {
					box[i] = column.Extremes(2 * entry)
				}
				return test.Judge(box).May(wanted)
			}
		}
		pruners := []pruner{entryPruner(ctx, s, s.extremesFormat(".idx2"), judge)}
		if !slices.ContainsFunc(s.types, (*types.Type).IsNullable) {
			pruners = append(pruners, entryPruner(ctx, s, s.extremesFormat(".idx"), judge))
		}
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) { return pruneAll(c, among, pruners) }
	}
	return boundIndex{name: s.Name, compile: compile, proves: true}
}
