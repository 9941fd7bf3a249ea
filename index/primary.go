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
	key, exact := newKey(t.Table, bound.exprs, bound.zoned, t.writerZone), t.newRanges(bound.keys)
	compile := func(conditions []expr.Expr, wanted condition.Outcomes) pruner {
		keep := t.searchPrimary(key, exact, conditions, wanted)
		if keep == nil || exact.Used() <= key.AnyZone {
			return keep
		}
		return zonedSearch{
			request: t.request, key: key, proving: wanted != condition.True, exact: keep,
			unzoned: t.searchPrimary(key, t.newRanges(bound.keys[:key.AnyZone]), conditions, wanted),
			wide:    t.searchPrimary(key, t.newRanges(t.inAnyZone(t.PrimaryKey, bound)), conditions, wanted),
		}.prune
	}
	return boundIndex{name: "primary key", compile: compile, proves: true}, true
}

func (t *table) newRanges(keys []condition.Key) *condition.Ranges {
	ranges := condition.NewRanges(keys)
	ranges.Domain = t.domainOf
	return ranges
}

// searchPrimary returns nil if the ranges are of no help.
func (t *table) searchPrimary(key Key, ranges *condition.Ranges, conditions []expr.Expr, wanted condition.Outcomes) pruner {
	test := ranges.Compile(conditions...)
	if !test.Helps(wanted) {
		return nil
	}
	used := max(ranges.Used(), 1)
	return func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
		if trusted, err := c.TrustsKey(t.request.Context, t.PrimaryKey); !trusted {
			return among, err
		}
		entries, err := PrimaryKeys(t.request.Context, c.Part, key.Exprs)
		if errors.Is(err, errWrongTypes) {
			return among, nil
		} else if err != nil {
			return nil, err
		}
		columns := make([]*condition.Column, used)
		for i := range columns {
			columns[i] = condition.NewColumn(key.Exprs[i].Type(), entries.Columns[i])
		}
		return bisect(among, wanted, condition.NewSortedKeys(test, columns, t.PrimaryKey.Descending).Judge), nil
	}
}

// A zonedSearch prunes by a primary key that depends on the time zone. It drops a granule only if
// the index rules it out in every zone, or has been verified for it. A nil pruner keeps everything.
type zonedSearch struct {
	request Request
	key     Key
	proving bool // it may spare a filter, which costs less than verifying would

	exact   pruner // right in the key's zone
	wide    pruner // right in any one zone
	unzoned pruner // by the columns before the first that depends on the zone, and so always right
}

func (s zonedSearch) prune(c *candidate, among *roaring.Bitmap) (_ *roaring.Bitmap, err error) {
	if s.unzoned != nil {
		if among, err = s.unzoned(c, among); err != nil || among.IsEmpty() {
			return among, err
		}
	}
	kept, err := s.exact(c, among)
	if err != nil || kept.GetCardinality() == among.GetCardinality() {
		return among, err
	}
	margin := roaring.AndNot(among, kept)
	if s.wide != nil {
		if margin, err = s.wide(c, margin); err != nil {
			return nil, err
		}
	}
	// The sample is for a part that was merged across a change of zone, and so is sorted in none.
	unverified := sampleOf(c.Part, c.granules)
	if s.proving {
		kept = roaring.Or(kept, margin)
	} else {
		unverified.Or(margin)
	}
	if !c.alone {
		s.request.Parallel = nil
	}
	if result, err := (verifier{Key: s.key, part: c.TablePart}).verify(s.request, unverified); result != Verified {
		return among, err
	}
	return kept, nil
}
