package index

import (
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// mostBranches bounds the ORs whose branches are taken to the indexes one by one.
const mostBranches = 32

// stagesFor returns what prunes for a conjunction. Each index judges it whole, which settles
// nothing for a = 1 OR b = 2 with an index on each column. Such an OR gets a stage of its own.
func stagesFor(indexes []boundIndex, conditions []expr.Expr) (stages []stage) {
	for _, index := range indexes {
		if keep := index.compile(conditions, condition.True); keep != nil {
			stages = append(stages, stage{index.name, keep})
		}
	}
	if len(indexes) > 0 && indexes[0].changesRows { // it is the cheapest, and so the first
		indexes = indexes[1:]
	}
	for _, e := range conditions {
		if branches := expr.CallOf(e, "or"); len(indexes) > 1 && branches != nil && len(branches) <= mostBranches {
			if either, ok := eitherOf(indexes, branches); ok {
				stages = append(stages, either)
			}
		}
	}
	return stages
}

// eitherOf returns a stage that keeps what any branch keeps, unless the branches need the same indexes.
func eitherOf(indexes []boundIndex, branches []expr.Expr) (stage, bool) {
	var names []string
	pruners := make([][]pruner, len(branches))
	for i, branch := range branches {
		for _, s := range stagesFor(indexes, expr.Conjuncts(branch)) {
			if pruners[i] = append(pruners[i], s.keep); !slices.Contains(names, s.name) {
				names = append(names, s.name)
			}
		}
		if pruners[i] == nil {
			return stage{}, false
		}
	}
	keep := func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
		kept := roaring.New()
		for _, branch := range pruners {
			more, err := pruneAll(c, roaring.AndNot(among, kept), branch)
			if err != nil {
				return nil, err
			}
			kept.Or(more)
		}
		return kept, nil
	}
	differ := slices.ContainsFunc(pruners, func(branch []pruner) bool { return len(branch) < len(names) })
	return stage{strings.Join(names, " or "), keep}, differ
}

func pruneAll(c *candidate, among *roaring.Bitmap, pruners []pruner) (_ *roaring.Bitmap, err error) {
	for i := 0; i < len(pruners) && err == nil && !among.IsEmpty(); i++ {
		among, err = pruners[i](c, among)
	}
	return among, err
}

// bisect finds the granules in which outcomes are possible, given a verdict on any run of them.
// It halves a run only while that may rule out some of it. So one range of keys costs a binary
// search for each of its ends.
func bisect(among *roaring.Bitmap, wanted condition.Outcomes, judge func(from, to int) condition.Verdict) *roaring.Bitmap {
	var kept collector
	var search func(from, to int)
	search = func(from, to int) {
		switch verdict := judge(from, to); {
		case !verdict.May(wanted):
		case verdict.Unavoidable(wanted) || !verdict.May(condition.Anything&^wanted) || to-from == 1:
			kept.add(from, to)
		default:
			middle := from + (to-from)/2
			search(from, middle)
			search(middle, to)
		}
	}
	for from, to := range among.Ranges() {
		search(int(from), int(to))
	}
	return kept.set()
}

// A collector gathers ascending runs of granules. It joins those that touch, since adding a run
// to a bitmap costs more than judging it.
type collector struct{ runs []part.MarkRange }

func (c *collector) add(from, to int) {
	if last := len(c.runs) - 1; last >= 0 && c.runs[last].End == from {
		c.runs[last].End = to
	} else {
		c.runs = append(c.runs, part.MarkRange{Begin: from, End: to})
	}
}

func (c *collector) set() *roaring.Bitmap {
	const shortRun = 16 // cheaper to add one by one
	set := roaring.New()
	for _, run := range c.runs {
		if run.End-run.Begin > shortRun {
			set.AddRange(uint64(run.Begin), uint64(run.End))
			continue
		}
		for granule := run.Begin; granule < run.End; granule++ {
			set.AddInt(granule)
		}
	}
	return set
}

func rangesOf(granules *roaring.Bitmap) (ranges []part.MarkRange) {
	for from, to := range granules.Ranges() {
		ranges = append(ranges, part.MarkRange{Begin: int(from), End: int(to)})
	}
	return ranges
}

func granulesOf(ranges []part.MarkRange) *roaring.Bitmap {
	granules := roaring.New()
	for _, r := range ranges {
		granules.AddRange(uint64(r.Begin), uint64(r.End))
	}
	return granules
}
