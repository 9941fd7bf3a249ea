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
	"context"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// sequentialTime is how long parts are examined one by one. Less would wake workers for look-ups
// that end sooner without them, and more would leave cores idle while cold indexes load.
const sequentialTime = 200 * time.Microsecond

// A candidate is a part that is being examined.
type candidate struct {
	*catalog.TablePart
	index    int // in the snapshot
	firstRow int // counted through the snapshot
	granules *part.Granules
	alone    bool // no other part is being examined, so the workers are free to help
}

// A pruner returns those of some granules in which the outcomes that it was made for are possible.
// Neither set may be changed, since they may be the same. It is safe for concurrent use.
type pruner func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error)

// A boundIndex is an index, as one query sees it.
type boundIndex struct {
	name string
	// compile returns nil if the index can never rule out that the conjunction has the outcomes.
	compile func(conditions []expr.Expr, wanted condition.Outcomes) pruner
	proves  bool // asking it a second time costs less than the filter that it may spare
	// changesRows is set if it chooses the parts that FINAL merges, and so must not be helped by other indexes.
	changesRows bool
}

// A stage is a pruner that prunes.
type stage struct {
	name string
	keep pruner
}

// A proof holds, for each conjunct of a PREWHERE step, pruners that keep the granules in which it may
// be false or NULL. The step holds for every row of a granule that none of them keeps.
type proof [][]pruner

// A selector holds all that one scan asks of each part.
type selector struct {
	stages []stage
	proofs []proof // for each step, or nil if none has one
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
	examine := func(i int, alone bool) (err error) {
		candidates[i].alone = alone
		parts[i], err = s.examine(request.Context, &candidates[i], left[i*counts:][:counts])
		return err
	}
	if err := request.eachPart(len(snapshot), examine); err != nil {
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

// eachPart is each for jobs that read a part's files, which run side by side if they may have to wait.
func (r *Request) eachPart(parts int, job func(i int, alone bool) error) error {
	if parts > 1 && r.Scan.Table.Snapshot.MayWait() {
		return vfs.SideBySide(r.Context, parts, func(i int) error { return job(i, false) })
	}
	return r.each(parts, job)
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
		if done > 0 && jobs-done > 1 && r.Parallel != nil && time.Since(start) > sequentialTime {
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
	indexes := newTable(request).indexes()
	s.stages = stagesFor(indexes, scan.Conditions)
	for _, located := range scan.Located {
		s.stages = append(s.stages, stageOf(located))
	}
	if scan.Final {
		return s
	}
	for i, step := range scan.Steps {
		if p := proofOf(indexes, step.Condition); p != nil {
			if s.proofs == nil {
				s.proofs = make([]proof, len(scan.Steps))
			}
			s.proofs[i] = p
		}
	}
	return s
}

func stageOf(located plan.Located) stage {
	return stage{"projection " + located.Projection, func(c *candidate, among *roaring.Bitmap) (*roaring.Bitmap, error) {
		if granules := located.Granules[c.TablePart]; granules != nil {
			return roaring.And(among, granules), nil
		}
		return among, nil
	}}
}

// proofOf returns nil unless some index may prove each conjunct of a step.
func proofOf(indexes []boundIndex, step expr.Expr) (p proof) {
	for _, conjunct := range expr.Conjuncts(step) {
		var pruners []pruner
		for _, index := range indexes {
			if !index.proves {
				continue
			}
			if keep := index.compile([]expr.Expr{conjunct}, condition.False|condition.Null); keep != nil {
				pruners = append(pruners, keep)
			}
		}
		if pruners == nil {
			return nil
		}
		p = append(p, pruners)
	}
	return p
}

// examine records in left how many granules there are, and how many each stage leaves.
func (s *selector) examine(ctx context.Context, c *candidate, left []int) (p SelectedPart, err error) {
	if c.granules, err = c.Granules(ctx); err != nil {
		return p, err
	}
	p, left[0] = SelectedPart{TablePart: c.TablePart, Index: c.index}, c.granules.Len()
	if s.stages == nil && s.proofs == nil {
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
	for step, proof := range s.proofs {
		proved, err := proof.granules(c, alive)
		if err != nil {
			return p, err
		}
		if proved != nil {
			if p.Proved == nil {
				p.Proved = make([][]part.MarkRange, len(s.proofs))
			}
			p.Proved[step] = proved
		}
	}
	return p, nil
}

// granules returns those of some granules in which the step holds for every row.
func (p proof) granules(c *candidate, among *roaring.Bitmap) ([]part.MarkRange, error) {
	if p == nil {
		return nil, nil
	}
	for _, pruners := range p {
		unproved, err := pruneAll(c, among, pruners)
		if err != nil || unproved.GetCardinality() == among.GetCardinality() {
			return nil, err
		}
		among = roaring.AndNot(among, unproved)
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
