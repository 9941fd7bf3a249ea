package scan

import (
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/readpool"
)

// Run pushes the rows of a scan without FINAL, from the granules that Select has left.
func Run(request Request, parts []index.SelectedPart, out workers.Sink) error {
	if len(parts) == 0 {
		return nil
	}
	j, err := NewJob(request, parts)
	if err != nil {
		return err
	}
	defer j.Close()
	if request.Env.Settings.Salvage {
		if err := j.dropDamaged(); err != nil {
			return err
		}
	}
	if request.Scan.Extremes {
		if err := j.pushExtremes(out); err != nil {
			return err
		}
	}
	if err := j.applyConditionCache(); err != nil || len(j.parts) == 0 {
		return err
	}
	j.Expect(j.parts)
	request.Totals.Selected = j.parts
	inOrder, err := j.newOrderedQueue()
	switch {
	case err != nil:
		return err
	case inOrder != nil:
		return inOrder.readAll(out)
	}
	if err := j.readBestFirst(out); err != nil || len(j.parts) == 0 {
		return err
	}
	return j.readAll(out)
}

// Select consults the indexes, and records what they did. Parallel may be nil; see index.Request.
func Select(request Request, parallel func(jobs int, job func(i int) error) error) (_ []index.SelectedPart, err error) {
	question := index.Request{
		Context: request.Team.Context(), Env: request.Env, Scan: request.Scan, Parallel: parallel, Temporary: request.Temporary,
	}
	var selection *index.Selection
	if request.Env.Settings.Salvage {
		selection, err = selectReadable(question, request.Totals)
	} else {
		selection, err = index.Select(question)
	}
	if err != nil {
		return nil, err
	}
	request.Totals.Indexes = append(request.Totals.Indexes, selection.Stats...)
	request.Totals.Selected = selection.Parts
	return selection.Parts, nil
}

// CountRows answers a scan of no column and no condition without so much as the parts' marks.
func CountRows(request Request, out workers.Sink) (counted bool, err error) {
	s := request.Scan
	if len(s.Output)+len(s.Steps)+len(s.Conditions) > 0 || s.Final || !request.Env.Settings.TrivialCount {
		return false, nil
	}
	rows := 0
	for _, p := range s.Table.Snapshot.Parts {
		if hidden, err := hidesRows(request.Team.Context(), p); hidden || err != nil {
			return false, err
		}
		rows += p.Rows
	}
	return true, request.Team.Each(1, (rows+filterRows-1)/filterRows, func(w *workers.Worker, i int) error {
		return out(w, vector.Batch{Rows: min(rows-i*filterRows, filterRows)})
	})
}

// readAll deals the selected granules to workers, each with a reader of its own.
func (j *Job) readAll(out workers.Sink) error {
	pool, err := j.newPool()
	if err != nil {
		return err
	}
	if j.Scan.Table.Snapshot.MayWait() {
		return j.readInTurn(j.drain(pool), pool.Workers(), out)
	}
	return j.Team.Parallel(pool.Workers(), func(w *workers.Worker) error {
		r := j.NewReader(w, out)
		defer r.Close()
		if pool.Workers() > 1 {
			r.report = func(bytes int64, elapsed time.Duration) { pool.Report(w.Index, bytes, elapsed) }
		}
		for task, ok := pool.Next(w.Index); ok; task, ok = pool.Next(w.Index) {
			if err := r.readRanges(&j.parts[task.Part], task.Ranges); err != nil {
				return err
			}
		}
		return nil
	})
}

// drain returns a pool's tasks in the order that workers of equal speed would take them.
func (j *Job) drain(pool *readpool.Pool) (tasks []Portion) {
	for more := true; more; {
		more = false
		for worker := range pool.Workers() {
			if task, ok := pool.Next(worker); ok {
				tasks, more = append(tasks, Portion{&j.parts[task.Part], slices.Clone(task.Ranges)}), true
			}
		}
	}
	return tasks
}

// readInTurn has workers take tasks in a fixed order, so that they can be fetched ahead.
func (j *Job) readInTurn(tasks []Portion, size int, out workers.Sink) error {
	ahead := j.LookAhead(len(tasks), func(i int) Task { return Task{tasks[i]} })
	defer ahead.Close()
	var next atomic.Int64
	return j.Team.Parallel(size, func(w *workers.Worker) error {
		r := j.NewReader(w, out)
		defer r.Close()
		for i := int(next.Add(1) - 1); i < len(tasks); i = int(next.Add(1) - 1) {
			if err := r.readRanges(tasks[i].Part, tasks[i].Ranges); err != nil {
				return err
			}
			ahead.Done(i)
		}
		return nil
	})
}

func (j *Job) newPool() (*readpool.Pool, error) {
	work, options := make([]readpool.PartRanges, len(j.parts)), poolSettings(j.Env.Settings)
	fewParts := len(j.parts) > 1 && len(j.parts) < partsPerWorker*options.Workers
	for i, p := range j.parts {
		granules, err := p.Granules(j.Team.Context())
		if err != nil {
			return nil, err
		}
		work[i] = readpool.PartRanges{Index: i, Disk: strconv.Itoa(p.Disk), Ranges: p.Ranges, GranuleRows: int64(p.Rows / granules.Len())}
		if fewParts || work[i].GranuleRows < fullGranule && granules.Len() > 1 {
			work[i].GranuleBytes = j.decodedBytes(&p) / int64(granules.Len())
		}
	}
	if limit := j.Scan.Limit; limit != 0 && len(j.steps) == 0 && limit < uint64(options.MinRows) {
		options.Workers = 1 // the first task has all the rows that are wanted
	}
	const columnBytes = 1 << 20 // about what a worker's frames of one column take
	affordable := j.Team.Budget.Room() / (columnBytes * int64(max(len(j.outputs), 1)))
	options.Workers = int(max(1, min(int64(options.Workers), affordable)))
	return readpool.New(work, options), nil
}

// The sizes of columns are looked up only where they can change how the work is dealt.
const (
	// fullGranule is the number of rows above which granules were evidently not cut short by their
	// bytes, so that rows alone can size the tasks.
	fullGranule = 4096
	// partsPerWorker keep a worker busy, however little is read of them.
	partsPerWorker = 8
)

// decodedBytes returns the size in a Wide part of the columns that the scan reads. Damage that
// spoils the figure is reported when they are read.
func (j *Job) decodedBytes(p *index.SelectedPart) (total int64) {
	if p.Compact {
		return 0
	}
	add := func(inputs []input) {
		for _, in := range inputs {
			if stored, _ := p.Stored(j.Team.Context(), in.Name); stored != nil {
				size, _ := stored.Size(j.Team.Context())
				total += size.Decoded
			}
		}
	}
	add(j.outputs)
	for _, step := range j.steps {
		add(step.inputs)
	}
	return total
}

func poolSettings(s *settings.Settings) readpool.Settings {
	return readpool.Settings{
		Workers: s.Threads(), MinRows: s.MinRowsForConcurrentRead, MinBytes: s.MinBytesForConcurrentRead,
		Backoff: readpool.Backoff{
			MinLatency:     time.Duration(s.BackoffMinLatencyMs) * time.Millisecond,
			MaxThroughput:  s.BackoffMaxThroughput,
			MinInterval:    time.Duration(s.BackoffMinIntervalMs) * time.Millisecond,
			MinEvents:      s.BackoffMinEvents,
			MinConcurrency: s.BackoffMinConcurrency,
		},
	}
}
