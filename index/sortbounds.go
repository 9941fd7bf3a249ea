package index

import (
	"context"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A SortBound is a value that no row of some granules sorts before.
type SortBound struct {
	part.MarkRange
	Values vector.Vector // nil if no such value is known
	Row    int
}

// SortBounds divides the selected granules of each part by the entries of a minmax index of a sort key.
// It returns nil if there is no such index.
func SortBounds(request Request, parts []SelectedPart, key plan.SortKey) ([][]SortBound, error) {
	s, place := newTable(request).minmaxOf(key)
	if s == nil {
		return nil, nil
	}
	bounds := make([][]SortBound, len(parts))
	err := request.eachPart(len(parts), func(i int, _ bool) (err error) {
		bounds[i], err = sortBoundsOf(request.Context, parts[i], s, place, key.Descending)
		return err
	})
	if err != nil {
		return nil, err
	}
	return bounds, nil
}

func sortBoundsOf(ctx context.Context, p SelectedPart, s *skipIndex, place int, descending bool) (bounds []SortBound, err error) {
	c := &candidate{TablePart: p.TablePart}
	if c.granules, err = p.Granules(ctx); err != nil {
		return nil, err
	}
	whole, err := eachEntry(ctx, s, s.extremesFormat(".idx2"), c, granulesOf(p.Ranges), func(block *extremes) func(int, part.MarkRange) {
		return func(entry int, granules part.MarkRange) {
			row := 2 * entry
			if descending {
				row++
			}
			bounds = append(bounds, SortBound{granules, block.columns[place].Ordinary(row), row})
		}
	})
	if !whole {
		bounds = nil
		for _, r := range p.Ranges {
			bounds = append(bounds, SortBound{MarkRange: r})
		}
	}
	return bounds, err
}

// minmaxOf returns an index that bounds a key, or nil, and the key's place in it. Extremes take no
// notice of NaN, so that has to sort last.
func (t *table) minmaxOf(key plan.SortKey) (s *skipIndex, place int) {
	typ := key.Column.Type()
	if !t.settings.SkipIndexes || !typ.IsNumber() && !typ.IsDate() && !typ.IsDateTime() || typ.IsFloat() && key.NullsFirst {
		return nil, 0
	}
	t.asked = []*expr.Column{key.Column}
	for _, index := range t.Indexes {
		if !strings.EqualFold(index.Type.Name, "minmax") {
			continue
		}
		if s := t.bindSkipIndex(index, "minmax"); s != nil {
			if place := slices.IndexFunc(s.keys, func(k condition.Key) bool { return k.Expr == key.Column }); place >= 0 {
				return s, place
			}
		}
	}
	return nil, 0
}
