package scan

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/storage/column"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	// batchShare is the part of the window that is announced at once. Neighbouring tasks in it share requests.
	batchShare = 4
	// maxBatch keeps a large window from being refilled in bursts.
	maxBatch = 16 << 20
	// minColumnBytes is charged for a column of a task, however little it has, which bounds the requests.
	minColumnBytes = 32 << 10
	// A later stage's columns are fetched blindly once it has been reached by busyGranules, and by one in
	// busyShare. Below that, a wait for each run of live rows costs less than the bytes of the dead ones.
	busyGranules, busyShare = 4, 16
)

// A Portion is some granules of one part.
type Portion struct {
	Part   *index.SelectedPart
	Ranges []part.MarkRange
}

// A Task is what one worker reads at a time.
type Task []Portion

// A Lookahead has the bytes of a job's tasks fetched before their turn, a window of them at a time.
// It takes the columns of the first stage that a task needs, and of the later ones that prove busy.
// A nil Lookahead does nothing.
type Lookahead struct {
	job     *Job
	tasks   []Task
	stages  []*stage
	window  int64
	reached []atomic.Int64 // granules, for each stage
	running sync.WaitGroup

	mu          sync.Mutex
	busy        []bool // for each stage
	done        []bool
	costs       []int64 // of the tasks that are announced and not done
	bytes       int64   // their sum
	first, next int     // the first tasks that are not done, and not announced
	seen        int64   // the granules of those that are done
	batches     []batch
}

// A batch is fetched until all tasks before end are done.
type batch struct {
	end    int
	cancel context.CancelFunc
}

// LookAhead starts to fetch for tasks that will be begun in about this order. It comes before the
// job's readers are used, and returns nil if they will not have to wait. The result must be closed.
func (j *Job) LookAhead(count int, task func(i int) Task) *Lookahead {
	if !j.Scan.Table.Snapshot.MayWait() {
		return nil
	}
	tasks := make([]Task, count)
	for i := range tasks {
		tasks[i] = task(i)
	}
	r := j.NewReader(nil, nil)
	stages := append(r.filters, &r.output)
	l := &Lookahead{
		job: j, tasks: tasks, stages: stages, window: j.window(), reached: make([]atomic.Int64, len(stages)),
		busy: make([]bool, len(stages)), done: make([]bool, len(tasks)), costs: make([]int64, len(tasks)),
	}
	j.lookahead = l
	l.fill()
	return l
}

// Close ends the fetching.
func (l *Lookahead) Close() {
	if l == nil {
		return
	}
	for _, b := range l.batches {
		b.cancel()
	}
	l.running.Wait()
}

// count records that some granules have reached a stage of a reader.
func (l *Lookahead) count(r *Reader, s *stage, granules int) {
	if l == nil {
		return
	}
	if i := slices.Index(r.filters, s); i >= 0 {
		l.reached[i].Add(int64(granules))
	} else if s == &r.output {
		l.reached[len(r.filters)].Add(int64(granules))
	}
}

// Done says that a task has been read, which makes room for later ones.
func (l *Lookahead) Done(task int) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done[task], l.bytes, l.costs[task] = true, l.bytes-l.costs[task], 0
	for _, portion := range l.tasks[task] {
		l.seen += int64(granulesIn(portion.Ranges))
	}
	for l.first < len(l.tasks) && l.done[l.first] {
		l.first++
	}
	for len(l.batches) > 0 && l.batches[0].end <= l.first {
		l.batches[0].cancel()
		l.batches = l.batches[1:]
	}
	if l.findBusy() { // announce again, with more columns
		clear(l.costs)
		l.next, l.bytes = l.first, 0
	}
	l.fill()
}

// findBusy reports whether some stage has become busy.
func (l *Lookahead) findBusy() (more bool) {
	for i := 1; i < len(l.stages); i++ {
		reached := l.reached[i].Load()
		busy := reached >= busyGranules && reached*busyShare >= l.seen
		more, l.busy[i] = more || busy && !l.busy[i], busy
	}
	return more
}

// fill announces batches while the window has room.
func (l *Lookahead) fill() {
	end := len(l.tasks)
	if l.job.Scan.Limit != 0 { // at most half of what is fetched is wasted
		end = min(end, 2*l.first)
	}
	for size := min(l.window/batchShare, maxBatch); l.next < end && l.bytes+size <= l.window; {
		var fetches []fetch
		for before := l.bytes; l.next < end && l.bytes-before <= size; l.next++ {
			if !l.done[l.next] {
				fetches, l.costs[l.next] = l.addTask(fetches, l.tasks[l.next], size)
				l.bytes += l.costs[l.next]
			}
		}
		l.start(fetches)
	}
}

// A fetch is some columns of a portion.
type fetch struct {
	Portion
	inputs  []input
	columns []column.Ref // that the part has for them
}

// addTask adds to fetches as much of a task's beginning as fits in about most bytes, and returns its cost.
func (l *Lookahead) addTask(fetches []fetch, task Task, most int64) (_ []fetch, cost int64) {
	for _, portion := range task {
		inputs := l.inputsOf(portion)
		plan := l.job.planFetch(l.job.Team.Context(), portion.Part.TablePart, inputs)
		ranges := firstGranules(portion.Ranges, int(max(most/int64(len(task))/plan.granuleBytes, 1)))
		bytes := int64(granulesIn(ranges)) * plan.granuleBytes
		i := slices.IndexFunc(fetches, func(f fetch) bool { return f.Part == portion.Part && slices.Equal(f.columns, plan.columns) })
		if i >= 0 {
			fetches[i].Ranges = append(fetches[i].Ranges, ranges...)
		} else {
			fetches = append(fetches, fetch{Portion{portion.Part, ranges}, inputs, plan.columns})
			bytes = max(bytes, minColumnBytes*int64(len(plan.columns)))
		}
		cost += bytes
	}
	return fetches, cost
}

// inputsOf returns the columns that are worth fetching before it is known which rows are alive.
func (l *Lookahead) inputsOf(portion Portion) []input {
	inputs, reachedByAll := []input{rowExists}, true
	for i, s := range l.stages {
		if s.step != noStep && portion.proves(s.step) {
			continue
		}
		if reachedByAll || l.busy[i] {
			inputs = append(inputs, s.inputs...)
		}
		reachedByAll = false
	}
	return inputs
}

func (p Portion) proves(step int) bool {
	return !slices.ContainsFunc(p.Ranges, func(r part.MarkRange) bool {
		proved, end := p.Part.Proves(step, r.Begin, r.End)
		return !proved || end < r.End
	})
}

func (l *Lookahead) start(fetches []fetch) {
	ctx, cancel := context.WithCancel(l.job.Team.Context())
	l.batches = append(l.batches, batch{l.next, cancel})
	l.running.Go(func() {
		vfs.Preload(ctx, len(fetches), func(i int) {
			column.Prefetch(ctx, fetches[i].Part.Part, fetches[i].columns, fetches[i].Ranges)
			l.job.prefetchPatches(ctx, fetches[i].Part.TablePart, fetches[i].inputs)
		})
	})
}

func granulesIn(ranges []part.MarkRange) (granules int) {
	for _, r := range ranges {
		granules += r.End - r.Begin
	}
	return granules
}

// firstGranules returns a copy of ranges, cut after n granules.
func firstGranules(ranges []part.MarkRange, n int) (first []part.MarkRange) {
	for _, r := range ranges {
		if r.End = min(r.End, r.Begin+n); r.Begin < r.End {
			first, n = append(first, r), n-(r.End-r.Begin)
		}
	}
	return first
}
