package scan

import (
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// A prospect is some granules, and the bound that a minmax index gives their rows.
type prospect struct {
	part.MarkRange
	part  int // among the job's
	floor bound
	read  bool
}

// readPromising serves a top-N sort by a column that has a minmax index. It reads the few granules whose
// rows may come first, and then leaves to the job only those that the threshold has not passed.
func (j *Job) readPromising(out Sink) error {
	prospects, err := j.prospects()
	if len(prospects) < 2 {
		return err
	}
	best := slices.DeleteFunc(slices.Clone(prospects), func(p *prospect) bool { return p.floor.keys == nil })
	slices.SortStableFunc(best, func(a, b *prospect) int { return a.floor.compare(b.floor, j.Scan.Order) })
	r, taken := j.NewReader(j.Team.Leader(), out), 0
	defer r.Close()
	for _, p := range best {
		if taken += p.End - p.Begin; taken > soloGranules || j.Threshold.Excludes(p.floor.keys, p.floor.row) {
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
	for _, p := range prospects {
		if !p.read && !j.Threshold.Excludes(p.floor.keys, p.floor.row) {
			left[p.part].Ranges = extend(left[p.part].Ranges, p.Begin, p.End)
		}
	}
	j.parts = slices.DeleteFunc(left, func(p index.SelectedPart) bool { return p.Ranges == nil })
	return nil
}

// prospects returns all selected granules in order, or nothing if no index bounds them.
func (j *Job) prospects() (all []*prospect, err error) {
	if j.Threshold == nil || len(j.Scan.Order) == 0 {
		return nil, nil
	}
	floors, err := index.SortBounds(index.Request{Context: j.Team.Context(), Env: j.Env, Scan: j.Scan}, j.parts, j.Scan.Order[0])
	for i := range floors {
		for _, floor := range floors[i] {
			p := &prospect{MarkRange: floor.MarkRange, part: i}
			if all = append(all, p); floor.Values != nil {
				p.floor = bound{[]vector.Vector{floor.Values}, floor.Row}
			}
		}
	}
	return all, err
}
