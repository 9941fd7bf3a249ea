package scan

import (
	"strconv"
	"time"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/settings"
	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/readpool"
)

// Run pushes the rows of a scan without FINAL.
func Run(request Request) error {
	if counted, err := countRows(request); counted || err != nil {
		return err
	}
	parts, err := Select(request)
	if err != nil || len(parts) == 0 {
		return err
	}
	j, err := NewJob(request, parts)
	if err != nil {
		return err
	}
	defer j.Close()
	return j.readAll(func(w Worker) *Reader { return j.NewReader(w.Arena, w.Push) })
}

// Select consults the indexes, and records what they did.
func Select(request Request) ([]index.Part, error) {
	selection, err := index.Select(request.Request)
	if err != nil {
		return nil, err
	}
	request.Totals.Indexes = append(request.Totals.Indexes, selection.Stats...)
	return selection.Parts, nil
}

// countRows answers a scan of no column and no condition without so much as the parts' marks.
func countRows(request Request) (counted bool, err error) {
	s := request.Scan
	if len(s.Output)+len(s.Steps)+len(s.Conditions) > 0 || !request.Env.Settings.TrivialCount {
		return false, nil
	}
	rows := 0
	for _, p := range s.Table.Snapshot.Parts {
		if hidden, err := hidesRows(p); hidden || err != nil {
			return false, err
		}
		rows += p.Rows
	}
	return true, request.Work(1, func(w Worker) error {
		for mark := w.Arena.Mark(); rows > 0; rows -= filterRows {
			if err := request.Context.Err(); err != nil {
				return err
			}
			if err := w.Push(vector.Batch{Rows: min(rows, filterRows)}); err != nil {
				return err
			}
			w.Arena.Rewind(mark)
		}
		return nil
	})
}

// readAll deals the selected granules to workers, each with a reader of its own.
func (j *Job) readAll(newReader func(Worker) *Reader) error {
	pool, err := j.newPool()
	if err != nil {
		return err
	}
	return j.Work(pool.Workers(), func(w Worker) error {
		r := newReader(w)
		defer r.Close()
		if pool.Workers() > 1 {
			r.report = func(bytes int64, elapsed time.Duration) { pool.Report(w.Number, bytes, elapsed) }
		}
		for task, ok := pool.Next(w.Number); ok; task, ok = pool.Next(w.Number) {
			for _, granules := range task.Ranges {
				if err := r.Read(&j.parts[task.Part], granules, granules.End); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (j *Job) newPool() (*readpool.Pool, error) {
	work := make([]readpool.Part, len(j.parts))
	for i, p := range j.parts {
		granules, err := p.Granules()
		if err != nil {
			return nil, err
		}
		work[i] = readpool.Part{Index: i, Disk: strconv.Itoa(p.Disk), Ranges: p.Ranges, GranuleRows: int64(p.Rows / granules.Len())}
		if work[i].GranuleRows < fullGranule {
			work[i].GranuleBytes = j.outputBytes(&p) / int64(granules.Len())
		}
	}
	options := poolSettings(j.Env.Settings)
	if limit := j.Scan.Limit; limit != 0 && len(j.steps) == 0 && limit < uint64(options.MinRows) {
		options.Workers = 1 // the first task has all the rows that are wanted
	}
	return readpool.New(work, options), nil
}

// fullGranule is the number of rows above which granules were evidently not cut short by their
// bytes, so that rows alone can size the tasks.
const fullGranule = 4096

// outputBytes returns the decoded size of the output's columns in a Wide part. Damage that
// spoils the figure is reported when they are read.
func (j *Job) outputBytes(p *index.Part) (total int64) {
	if p.Compact {
		return 0
	}
	for _, in := range j.outputs {
		if stored, _ := p.Stored(in.Name); stored != nil {
			size, _ := stored.Size()
			total += size.Decoded
		}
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
