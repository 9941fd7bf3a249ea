package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// fetchGranules is the most that one task of Fetch reads, so that even a few rows keep several workers busy.
const fetchGranules = 4

// A fetchTask is some rows in consecutive granules of one part, each of which has one of them.
type fetchTask struct {
	part     *index.SelectedPart
	from, to int
	offsets  []int
	values   *vector.Tuple
}

// Fetch returns the scan's output for given rows, in the given order. Each is named by its
// _part_index and _part_offset, and none twice. The scan has no steps.
// The rows are valid until the leader's arena is rewound.
func Fetch(request Request, partOf, offsetOf []uint64) (vector.Batch, error) {
	a := request.Team.Leader().Arena
	sorted := vector.Sequence(a, len(partOf))
	slices.SortFunc(sorted, func(x, y uint32) int {
		return cmp.Or(cmp.Compare(partOf[x], partOf[y]), cmp.Compare(offsetOf[x], offsetOf[y]))
	})
	var parts []index.SelectedPart
	for _, at := range slices.Compact(vector.Gather(a, partOf, sorted)) {
		parts = append(parts, index.SelectedPart{TablePart: request.Scan.Table.Snapshot.Parts[at], Index: int(at)})
	}
	tasks, err := fetchTasks(request.Team.Context(), parts, vector.Gather(a, partOf, sorted), vector.Gather(a, offsetOf, sorted))
	if err != nil {
		return vector.Batch{}, err
	}
	j, err := NewJob(request, parts)
	if err != nil {
		return vector.Batch{}, err
	}
	defer j.Close()
	if err := j.fetchAll(tasks); err != nil {
		return vector.Batch{}, err
	}
	all, places := tasks[0].values, vector.Alloc[uint32](a, len(sorted))
	for _, task := range tasks[1:] {
		all.Append(task.values)
	}
	for place, row := range sorted {
		places[row] = uint32(place)
	}
	return all.Batch().Take(a, places), nil
}

// fetchTasks divides rows that are in the table's order.
func fetchTasks(ctx context.Context, parts []index.SelectedPart, partOf, offsetOf []uint64) (tasks []fetchTask, err error) {
	for i, offset := range offsetOf {
		if parts[0].Index != int(partOf[i]) {
			parts = parts[1:]
		}
		granules, err := parts[0].Granules(ctx)
		if err != nil {
			return nil, err
		}
		granule, n := granules.Of(int(offset)), len(tasks)
		if n == 0 || tasks[n-1].part != &parts[0] || granule > tasks[n-1].to || granule >= tasks[n-1].from+fetchGranules {
			tasks = append(tasks, fetchTask{part: &parts[0], from: granule})
		}
		last := &tasks[len(tasks)-1]
		last.to, last.offsets = granule+1, append(last.offsets, int(offset))
	}
	return tasks, nil
}

func (j *Job) fetchAll(tasks []fetchTask) error {
	readers := workers.NewLocal(j.Team, func() **Reader { return new(*Reader) })
	defer func() {
		for r := range readers.All() {
			(*r).Close()
		}
	}()
	ahead := j.LookAhead(len(tasks), func(i int) Task {
		return Task{{tasks[i].part, []part.MarkRange{{Begin: tasks[i].from, End: tasks[i].to}}}}
	})
	defer ahead.Close()
	return j.Team.Each(j.Team.Size(), len(tasks), func(w *workers.Worker, i int) error {
		defer ahead.Done(i)
		r := readers.Of(w)
		if *r == nil {
			*r = j.NewReader(w, nil)
		}
		if err := (*r).fetch(&tasks[i]); err != nil {
			return err
		}
		return j.reserve(int64(tasks[i].values.Bytes()))
	})
}

func (r *Reader) fetch(task *fetchTask) error {
	if err := r.moveTo(task.part); err != nil {
		return err
	}
	task.values = &vector.Tuple{Fields: make([]vector.Vector, len(r.job.outputs))}
	for i, in := range r.job.outputs {
		task.values.Fields[i] = vector.New(in.typ)
	}
	r.out = func(_ *workers.Worker, batch vector.Batch) error {
		task.values.Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
		return nil
	}
	seg := newSegment(r.columns.granules, task.from, task.to, task.to)
	wanted := vector.Zeros[uint8](r.worker.Arena, seg.rows)
	for _, offset := range task.offsets {
		wanted[offset-seg.firstRow] = 1
	}
	return r.pass(len(r.chain)-1, seg.only(wanted))
}
