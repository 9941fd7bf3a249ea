package scan

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/column"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// selectReadable is the selection of a scan that salvages. It records the parts that cannot
// be opened and may have been wanted, and does without the indexes if they are damaged.
func selectReadable(request index.Request, totals *Totals) (*index.Selection, error) {
	table := request.Scan.Table
	for _, damaged := range table.Snapshot.Damaged {
		switch {
		case !damaged.IsLost():
			return nil, damaged
		case damaged.IsPatch():
			return nil, fmt.Errorf("salvage would return rows without the updates of a lost patch part: %w", damaged)
		case request.Scan.Final:
			return nil, fmt.Errorf("salvage with FINAL could return rows that a lost part replaces: %w", damaged)
		case excludesByName(request.Scan, damaged.Info):
			continue
		}
		totals.Lost = append(totals.Lost, stats.Loss{Table: table.String(), Part: damaged.Name, Rows: damaged.Rows, Cause: damaged.Error()})
	}
	selection, err := index.Select(request)
	if !part.IsDamage(err) {
		return selection, err
	}
	unindexed := *request.Scan
	unindexed.Conditions, request.Scan = nil, &unindexed
	return index.Select(request)
}

// excludesByName reports whether a condition on _part and _partition_id rules out all rows of a part.
func excludesByName(s *plan.Scan, p part.Info) bool {
	known := map[plan.Origin]string{{Name: "_part", Virtual: true}: p.Name, {Name: "_partition_id", Virtual: true}: p.Partition}
	return slices.ContainsFunc(s.Conditions, func(condition expr.Expr) bool {
		test, row := newComputation(s.Table, condition), vector.Batch{Rows: 1}
		for _, in := range test.inputs {
			if known[in.Origin] == "" {
				return false
			}
			row.Columns = append(row.Columns, vector.OfStrings(known[in.Origin]))
		}
		mask, err := test.program.Mask(nil, row)
		return err == nil && mask[0] == 0 && !expr.IsVolatile(condition)
	})
}

// dropDamaged takes the granules that cannot be read out of the job, and records them. Trying
// all beforehand doubles the reading, but no row is delivered from a granule that fails later,
// and what is lost does not depend on the order of the conditions.
func (j *Job) dropDamaged() error {
	inputs := slices.Clone(j.outputs)
	for _, step := range j.steps {
		inputs = append(inputs, step.inputs...)
	}
	trial := &Job{Request: j.Request, parts: j.parts, defaults: j.defaults, firstRows: j.firstRows}
	defer trial.Close()
	trial.Totals = new(Totals) // the figures count each row once
	trial.Expect(j.parts)
	j.Preload(j.parts, func(p *index.SelectedPart) {
		column.Prefetch(j.Team.Context(), p.Part, j.planFetch(j.Team.Context(), p.TablePart, inputs).columns, firstGranules(p.Ranges, 1))
	})
	lost := make([][]stats.Loss, len(j.parts))
	err := j.Team.Each(j.Team.Size(), len(j.parts), func(w *workers.Worker, i int) (err error) {
		p := probe{job: trial, worker: w, part: &j.parts[i], inputs: inputs}
		defer p.close()
		j.parts[i].Ranges, lost[i], err = p.tryAll()
		return err
	})
	j.Totals.Lost = append(j.Totals.Lost, slices.Concat(lost...)...)
	j.parts = slices.DeleteFunc(j.parts, func(p index.SelectedPart) bool { return len(p.Ranges) == 0 })
	return err
}

// A probe tries the granules of one part.
type probe struct {
	job     *Job
	worker  *workers.Worker
	part    *index.SelectedPart
	inputs  []input
	columns *partColumns // nil after a failure, which leaves readers in no known state
}

func (p *probe) tryAll() (sound []part.MarkRange, lost []stats.Loss, err error) {
	granules, err := p.part.Granules(p.worker.Context())
	if err != nil {
		return nil, nil, err
	}
	if deletes, err := hidesRows(p.worker.Context(), p.part.TablePart); err != nil {
		return nil, nil, err
	} else if deletes {
		p.inputs = append(slices.Clip(p.inputs), rowExists)
	}
	for _, selected := range p.part.Ranges {
		for g := selected.Begin; g < selected.End; g++ {
			if err := p.worker.Stopped(); err != nil {
				return nil, nil, err
			}
			if damage := p.try(g); damage == nil {
				sound = extend(sound, g, g+1)
			} else {
				lost = addLoss(lost, stats.Loss{
					Table: p.job.Scan.Table.String(), Part: p.part.Name, Cause: damage.Error(),
					FirstGranule: g, Granules: 1, FirstRow: granules.Starts[g], Rows: granules.Rows(g, g+1),
				})
			}
			p.job.Progress.Advance(int64(granules.Rows(g, g+1)), 0)
		}
	}
	return sound, lost, nil
}

// try returns the damage that keeps a granule from being read. Other errors are left to the
// scan, which meets them only if a live row leads it there.
func (p *probe) try(granule int) error {
	defer p.worker.Arena.Rewind(p.worker.Arena.Mark())
	for _, in := range p.inputs {
		if err := p.read(in, granule); err != nil {
			if p.close(); part.IsDamage(err) {
				return err
			}
		}
	}
	if p.columns != nil {
		p.columns.rewind()
	}
	return nil
}

func (p *probe) read(in input, granule int) (err error) {
	if p.columns == nil {
		if p.columns, err = p.job.openPart(p.worker.Arena, p.part.TablePart, p.part.Index); err != nil {
			return err
		}
	}
	f, err := p.columns.field(in)
	if err == nil {
		_, err = f.read(newSegment(p.columns.granules, granule, granule+1, granule+1))
	}
	return err
}

func (p *probe) close() {
	if p.columns != nil {
		p.columns.close()
		p.columns = nil
	}
}

// addLoss joins neighbours that were lost to the same fault.
func addLoss(lost []stats.Loss, next stats.Loss) []stats.Loss {
	if len(lost) > 0 {
		if last := &lost[len(lost)-1]; last.FirstGranule+last.Granules == next.FirstGranule && last.Cause == next.Cause {
			last.Granules, last.Rows = last.Granules+next.Granules, last.Rows+next.Rows
			return lost
		}
	}
	return append(lost, next)
}
