package scan

import (
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A boundedRange is some granules, and the bound that a minmax index gives their rows.
type boundedRange struct {
	part.MarkRange
	part  int // among the job's
	bound bound
	read  bool
}

// readBestFirst serves a top-N sort by a column that has a minmax index. It reads the few granules whose
// rows may come first, and then leaves to the job only those that the threshold has not passed.
func (j *Job) readBestFirst(out workers.Sink) error {
	candidates, err := j.candidates()
	if len(candidates) < 2 {
		return err
	}
	best := slices.DeleteFunc(slices.Clone(candidates), func(p *boundedRange) bool { return p.bound.keys == nil })
	slices.SortStableFunc(best, func(a, b *boundedRange) int { return a.bound.compare(b.bound, j.Scan.Order) })
	r, taken := j.NewReader(j.Team.Leader(), out), 0
	defer r.Close()
	for _, p := range best {
		if taken += p.End - p.Begin; taken > serialGranules || j.Threshold.Excludes(p.bound.keys, p.bound.row) {
			break
		}
		if err := r.Read(&j.parts[p.part], p.MarkRange, p.End); err != nil {
			return err
		}
		p.read = true
	}
	left := slices.Clone(j.parts)
	for i := range left {
		left[i].Ranges = nil
	}
	for _, p := range candidates {
		if !p.read && !j.Threshold.Excludes(p.bound.keys, p.bound.row) {
			left[p.part].Ranges = extend(left[p.part].Ranges, p.Begin, p.End)
		}
	}
	j.parts = slices.DeleteFunc(left, func(p index.SelectedPart) bool { return p.Ranges == nil })
	return nil
}

// candidates returns all selected granules in order, or nothing if no index bounds them.
func (j *Job) candidates() (all []*boundedRange, err error) {
	if j.Threshold == nil || len(j.Scan.Order) == 0 {
		return nil, nil
	}
	bounds, err := index.SortBounds(index.Request{Context: j.Team.Context(), Env: j.Env, Scan: j.Scan}, j.parts, j.Scan.Order[0])
	for i := range bounds {
		for _, b := range bounds[i] {
			p := &boundedRange{MarkRange: b.MarkRange, part: i}
			if all = append(all, p); b.Values != nil {
				p.bound = bound{[]vector.Vector{b.Values}, b.Row}
			}
		}
	}
	return all, err
}
