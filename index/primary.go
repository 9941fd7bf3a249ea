package index

import (
	"errors"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// primaryKey is safe under FINAL, since the versions of a row have one key.
//
// The index holds the key of each granule's first row and, in all but old parts, of the part's
// last. A granule's keys lie between its entry and the next, and may equal either.
func (t *table) primaryKey() (boundIndex, bool) {
	bound, ok := t.bind(t.PrimaryKey)
	if !ok {
		return boundIndex{}, false
	}
	ranges, key := condition.NewRanges(bound.keys), make([]expr.Expr, len(bound.keys))
	ranges.Domain = t.domainOf
	for i, k := range bound.keys {
		key[i] = k.Expr
	}
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		test := ranges.Compile(conditions...)
		if !test.Helps(wanted) {
			return nil
		}
		used := max(ranges.Used(), 1)
		return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
			if trusted, err := c.TrustsKey(t.PrimaryKey); !trusted {
				return among, err
			}
			entries, err := PrimaryKeys(c.Part, key)
			if errors.Is(err, errWrongTypes) {
				return among, nil
			} else if err != nil {
				return nil, err
			}
			columns := make([]*condition.Column, used)
			for i := range columns {
				columns[i] = condition.NewColumn(bound.types[i], entries.Columns[i])
			}
			return bisect(among, wanted, condition.NewSortedKeys(test, columns, t.PrimaryKey.Descending).Judge), nil
		}
	}
	return boundIndex{"primary key", compile, true}, true
}
