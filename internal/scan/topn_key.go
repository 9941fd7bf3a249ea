package scan

import (
	"container/heap"
	"sync"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/part"
)

const (
	// serialGranules are read by one worker, since the first rows are most often among them.
	serialGranules = 16
	// A task has one granule for every taskGrowth that were read of its run before it, up to largestTask.
	taskGrowth, largestTask = 2, 16
)

// An orderedQueue hands out granules in the order of their bounds, and drops those that the sort's
// threshold has passed.
type orderedQueue struct {
	job *Job

	mu    sync.Mutex
	runs  []*run // a heap
	taken int    // granules
}

// newOrderedQueue returns nil if the bounds say too little for it to beat the read pool.
func (j *Job) newOrderedQueue() (*orderedQueue, error) {
	if j.Threshold == nil || len(j.Scan.Order) == 0 || countGranules(j.parts) < 2 {
		return nil, nil
	}
	key, err := j.matchKey()
	if err != nil {
		return nil, err
	}
	j.Preload(j.parts, func(p *index.SelectedPart) { _, _ = j.runs(p, key) })
	q, bounded := &orderedQueue{job: j}, 0
	for i := range j.parts {
		runs, err := j.runs(&j.parts[i], key)
		if err != nil {
			return nil, err
		}
		for _, r := range runs {
			if r.keys != nil || r.partBound.keys != nil && len(j.parts) > 1 {
				bounded += r.End - r.Begin
			}
		}
		q.runs = append(q.runs, runs...)
	}
	if 2*bounded < countGranules(j.parts) {
		return nil, nil
	}
	heap.Init(q)
	return q, nil
}

func countGranules(parts []index.SelectedPart) (granules int) {
	for _, p := range parts {
		granules += granulesIn(p.Ranges)
	}
	return granules
}

func (q *orderedQueue) Len() int      { return len(q.runs) }
func (q *orderedQueue) Swap(i, j int) { q.runs[i], q.runs[j] = q.runs[j], q.runs[i] }
func (q *orderedQueue) Push(r any)    { q.runs = append(q.runs, r.(*run)) }

func (q *orderedQueue) Pop() any {
	q.runs = q.runs[:len(q.runs)-1]
	return nil
}

func (q *orderedQueue) Less(i, j int) bool {
	a, b, order := q.runs[i], q.runs[j], q.job.Scan.Order
	result := a.bound(order).compare(b.bound(order), order)
	return result < 0 || result == 0 && (a.part.Index < b.part.Index || a.part == b.part && a.Begin < b.Begin)
}

// next returns the granules that may hold the earliest rows, or a nil part if none is left.
func (q *orderedQueue) next() (*index.SelectedPart, part.MarkRange) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.runs) > 0 {
		r := q.runs[0]
		if b := r.bound(q.job.Scan.Order); q.job.Threshold.Excludes(b.keys, b.row) {
			heap.Pop(q)
			continue
		}
		task, size := r.MarkRange, min(max(r.taken/taskGrowth, 1), largestTask, r.End-r.Begin)
		if q.taken, r.taken = q.taken+size, r.taken+size; r.backwards {
			task.Begin, r.End = r.End-size, r.End-size
		} else {
			task.End, r.Begin = r.Begin+size, r.Begin+size
		}
		if r.Begin == r.End {
			heap.Pop(q)
		} else {
			heap.Fix(q, 0)
		}
		return r.part, task
	}
	return nil, part.MarkRange{}
}

func (q *orderedQueue) readAll(out workers.Sink) error {
	read := func(w *workers.Worker, more func() bool) error {
		r := q.job.NewReader(w, out)
		defer r.Close()
		for more() {
			p, granules := q.next()
			if p == nil {
				break
			}
			if err := r.Read(p, granules, granules.End); err != nil {
				return err
			}
		}
		return nil
	}
	team := q.job.Team
	if err := read(team.Leader(), func() bool { return q.taken < serialGranules }); err != nil || len(q.runs) == 0 {
		return err
	}
	return team.Parallel(team.Size(), func(w *workers.Worker) error { return read(w, func() bool { return true }) })
}
