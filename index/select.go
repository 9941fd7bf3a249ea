// Package index chooses the parts and granules that a scan must read.
//
// Each index is asked the same question: in which of these granules may the conditions have a
// certain outcome? Asked about true, it prunes. Asked about false and NULL, it proves that the
// other granules need no filter. The order is partition, primary key, skip indexes.
//
// Every index is optional. One that is absent, stale or not understood keeps every granule.
// A file that fails its checksum is ErrCorrupt.
//
// The package is implementation and may change.
package index

import (
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// patience is how long parts are examined one by one. Less would wake workers for look-ups
// that end sooner without them, and more would leave cores idle while cold indexes load.
const patience = 200 * time.Microsecond

// A candidate is a part that is being examined.
type candidate struct {
	*catalog.TablePart
	index    int // in the snapshot
	firstRow int // counted through the snapshot
	granules *part.Granules
	alone    bool // no other part is being examined, so the workers are free to help
}

// A sieve returns those of some granules in which the outcomes that it was made for are possible.
// Neither set may be changed, since they may be the same. It is safe for concurrent use.
type sieve func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error)

// An adviser is an index, as one query sees it.
type adviser struct {
	name string
	// compile returns nil if the index can never rule out that the conjunction has the outcomes.
	compile func(conditions []expr.Expr, wanted condition.Outcomes) sieve
	proves  bool // asking it a second time costs less than the filter that it may spare
}

// A stage is a sieve that prunes.
type stage struct {
	name string
	keep sieve
}

// A selector holds all that one scan asks of each part.
type selector struct {
	stages []stage
	doubts [][][]sieve // for each step and each of its conjuncts, what may find it not true
}

// Select returns the granules that may hold a row that the scan's conditions allow.
func Select(request Request) (*Selection, error) {
	snapshot := request.Scan.Table.Snapshot.Parts
	s := newSelector(request)
	candidates, parts := make([]candidate, len(snapshot)), make([]SelectedPart, len(snapshot))
	for i, firstRow := 0, 0; i < len(snapshot); i++ {
		candidates[i] = candidate{TablePart: snapshot[i], index: i, firstRow: firstRow}
		firstRow += snapshot[i].Rows
	}
	counts := len(s.stages) + 1
	left := make([]int, len(snapshot)*counts)
	err := request.each(len(snapshot), func(i int, alone bool) (err error) {
		candidates[i].alone = alone
		parts[i], err = s.examine(&candidates[i], left[i*counts:][:counts])
		return err
	})
	if err != nil {
		return nil, err
	}
	selection := &Selection{Parts: parts[:0], Stats: s.summarize(request.Scan.Table.String(), left)}
	for _, p := range parts {
		if len(p.Ranges) > 0 {
			selection.Parts = append(selection.Parts, p)
		}
	}
	return selection, nil
}

// each does jobs, and calls for help only once they prove slow. It tells a job whether it runs alone.
func (r *Request) each(jobs int, job func(i int, alone bool) error) error {
	checked := func(i int, alone bool) error {
		if err := errs.OfContext(r.Context); err != nil {
			return err
		}
		return job(i, alone)
	}
	start := time.Now()
	for done := range jobs {
		if done > 0 && jobs-done > 1 && r.Parallel != nil && time.Since(start) > patience {
			return r.Parallel(jobs-done, func(i int) error { return checked(done+i, false) })
		}
		if err := checked(done, true); err != nil {
			return err
		}
	}
	return nil
}

func newSelector(request Request) *selector {
	s, scan := &selector{}, request.Scan
	if len(scan.Conditions) == 0 || len(scan.Table.Snapshot.Parts) == 0 {
		return s
	}
	advisers := newTable(request).advisers()
	s.stages = stagesFor(advisers, scan.Conditions)
	if scan.Final {
		return s
	}
	for i, step := range scan.Steps {
		if doubts := doubtsOf(advisers, step.Condition); doubts != nil {
			if s.doubts == nil {
				s.doubts = make([][][]sieve, len(scan.Steps))
			}
			s.doubts[i] = doubts
		}
	}
	return s
}

// doubtsOf returns nil unless some index may prove each conjunct of a step.
func doubtsOf(advisers []adviser, step expr.Expr) (doubts [][]sieve) {
	for _, conjunct := range expr.Conjuncts(step) {
		var sieves []sieve
		for _, a := range advisers {
			if !a.proves {
				continue
			}
			if doubt := a.compile([]expr.Expr{conjunct}, condition.False|condition.Null); doubt != nil {
				sieves = append(sieves, doubt)
			}
		}
		if sieves == nil {
			return nil
		}
		doubts = append(doubts, sieves)
	}
	return doubts
}

// examine records in left how many granules there are, and how many each stage leaves.
func (s *selector) examine(c *candidate, left []int) (p SelectedPart, err error) {
	if c.granules, err = c.Granules(); err != nil {
		return p, err
	}
	p, left[0] = SelectedPart{TablePart: c.TablePart, Index: c.index}, c.granules.Len()
	if s.stages == nil && s.doubts == nil {
		p.Ranges = []part.MarkRange{{End: c.granules.Len()}}
		return p, nil
	}
	alive := roaring.New()
	alive.AddRange(0, uint64(c.granules.Len()))
	for i, stage := range s.stages {
		if alive, err = stage.keep(c, alive); err != nil || alive.IsEmpty() {
			return p, err
		}
		left[i+1] = int(alive.GetCardinality())
	}
	p.Ranges = rangesOf(alive)
	for step, doubts := range s.doubts {
		proved, err := prove(c, alive, doubts)
		if err != nil {
			return p, err
		}
		if proved != nil {
			if p.Proved == nil {
				p.Proved = make([][]part.MarkRange, len(s.doubts))
			}
			p.Proved[step] = proved
		}
	}
	return p, nil
}

func prove(c *candidate, among *roaring.Bitmap, doubts [][]sieve) ([]part.MarkRange, error) {
	if doubts == nil {
		return nil, nil
	}
	for _, sieves := range doubts {
		doubted, err := siftAll(c, among, sieves)
		if err != nil || doubted.GetCardinality() == among.GetCardinality() {
			return nil, err
		}
		among = roaring.AndNot(among, doubted)
	}
	return rangesOf(among), nil
}

func (s *selector) summarize(table string, left []int) []stats.IndexStats {
	var all []stats.IndexStats
	for i, stage := range s.stages {
		sum := stats.IndexStats{Table: table, Index: stage.name}
		for at := i; at < len(left); at += len(s.stages) + 1 {
			before, after := left[at], left[at+1]
			sum.PartsBefore, sum.GranulesBefore = sum.PartsBefore+min(before, 1), sum.GranulesBefore+before
			sum.PartsAfter, sum.GranulesAfter = sum.PartsAfter+min(after, 1), sum.GranulesAfter+after
		}
		all = append(all, sum)
	}
	return all
}
