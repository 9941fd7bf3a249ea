package index

import (
	"context"
	"sort"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A Request asks which granules a scan needs.
type Request struct {
	Context context.Context
	Env     *function.Env
	// Scan says what is wanted. Under Final its Conditions describe merged rows, so they may rule
	// out only what holds no version of a wanted key.
	Scan *plan.Scan
	// Parallel calls job with each number below jobs, some at the same time, and returns the first error.
	Parallel func(jobs int, job func(i int) error) error
	// Temporary holds the indexes that exist only in memory. It may be nil.
	Temporary *Temporary
}

// A Selection is what the indexes left of a table. It belongs to the caller.
type Selection struct {
	Parts []SelectedPart // in the snapshot's order; each has at least one granule
	Stats []stats.IndexStats
}

// A SelectedPart is what the indexes left of one part.
type SelectedPart struct {
	*catalog.TablePart
	Index  int              // its place in the snapshot
	Ranges []part.MarkRange // ascending, and none empty
	// Proved holds, for each of Scan.Steps, ascending ranges of granules in which every row
	// satisfies it. It is nil if nothing is proved.
	Proved [][]part.MarkRange
}

// Proves reports whether a step is known to hold for all rows of the granule from, and the granule,
// at most to, up to which the answer stays the same.
func (p *SelectedPart) Proves(step, from, to int) (proved bool, end int) {
	if step >= len(p.Proved) {
		return false, to
	}
	ranges := p.Proved[step]
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > from })
	switch {
	case i == len(ranges):
		return false, to
	case ranges[i].Begin > from:
		return false, min(ranges[i].Begin, to)
	}
	return true, min(ranges[i].End, to)
}
