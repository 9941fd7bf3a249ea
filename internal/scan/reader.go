package scan

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// The size of what a stage takes at once, which is never less than a granule.
const (
	// pieceBytes keeps a stage's columns in the second-level cache.
	pieceBytes = 512 << 10
	// filterRows lets a condition find runs long enough for the later stages to decode several frames together.
	filterRows = 64 << 10
	// outputRows is lower, since the operators above make columns of their own from each batch.
	outputRows = 16 << 10
	// compactRows joins only small granules of a Compact part, where joining costs a copy.
	compactRows = 2 << 10
)

// A Reader is the chain of one worker. It keeps the files of the part that it read last, and must be closed.
type Reader struct {
	job    *Job
	worker *workers.Worker
	out    workers.Sink

	filters []*stage // as planned
	output  stage
	report  readReport

	part      *index.SelectedPart
	columns   *partColumns
	chain     []*stage         // for this part, in the order that has proved best; the last is output
	unmatched []part.MarkRange // granules of this part in which no row passed the steps
	rowsSeen  int
	mayWait   bool // for the files of this part
}

// NewReader returns a chain that gives its batches to out.
func (j *Job) NewReader(w *workers.Worker, out workers.Sink) *Reader {
	r := &Reader{job: j, worker: w, out: out, output: stage{step: noStep, inputs: j.outputs}}
	for i, condition := range j.steps {
		r.filters = append(r.filters, conditionStage(i, condition))
	}
	for _, key := range j.KeyTests {
		r.filters = append(r.filters, j.keyStage(key))
	}
	if j.Threshold != nil && j.Env.Settings.TopThreshold {
		r.filters = withThreshold(r.filters, j.thresholdStage())
	}
	return r
}

// Read takes some granules of a part through the chain. Those up to ahead are sure to be read next.
func (r *Reader) Read(p *index.SelectedPart, granules part.MarkRange, ahead int) error {
	if err := r.moveTo(p); err != nil {
		return err
	}
	return r.pass(0, newSegment(r.columns.granules, granules.Begin, granules.End, max(ahead, granules.End)))
}

func (r *Reader) readRanges(p *index.SelectedPart, ranges []part.MarkRange) error {
	for _, granules := range ranges {
		if err := r.Read(p, granules, granules.End); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) moveTo(p *index.SelectedPart) error {
	r.mayWait = p.Dir.MayWait()
	if p == r.part {
		r.columns.rewind()
		return nil
	}
	r.Close()
	columns, err := r.job.openPart(r.worker.Arena, p.TablePart, p.Index)
	if err != nil {
		return err
	}
	deletes, err := hidesRows(r.worker.Context(), p.TablePart)
	if err != nil {
		return err
	}
	r.part, r.columns, r.chain, columns.report = p, columns, r.chain[:0], r.report
	if deletes {
		r.chain = append(r.chain, deletionStage(r.worker.Context()))
	}
	r.chain = append(append(r.chain, r.filters...), &r.output)
	for _, s := range r.chain {
		s.reset()
	}
	return nil
}

// Close lets go of the reader's files. It may be used again afterwards.
func (r *Reader) Close() {
	if r.columns != nil {
		r.columns.close()
		if known := r.job.unmatched[r.part.Index]; known != nil {
			known.add(r.unmatched)
		}
	}
	r.part, r.columns, r.unmatched = nil, nil, r.unmatched[:0]
}

// pass takes a segment, each of whose granules has a live row, through the chain from a stage on.
func (r *Reader) pass(depth int, seg segment) error {
	mark := r.worker.Arena.Mark()
	for from := seg.from; from < seg.to; {
		if err := r.worker.Stopped(); err != nil {
			return err
		}
		if depth == 0 && !r.job.Scan.Final && r.job.Quota.Stops(r.rowsSeen) { // FINAL would show the rows that unread ones replace
			return nil
		}
		r.adapt(depth)
		s := r.chain[depth]
		proved, ahead := false, seg.ahead
		if s.step != noStep {
			proved, ahead = r.part.Proves(s.step, from, seg.ahead)
		}
		var err error
		begin := from
		if to := min(ahead, seg.to); proved {
			err, from = r.pass(depth+1, seg.cut(r.columns.granules, from, to, ahead)), to
		} else {
			from, err = r.passPiece(depth, seg, from, to, ahead)
		}
		if r.worker.Arena.Rewind(mark); err != nil {
			return err
		}
		if depth == 0 && r.job.Progress != nil {
			r.columns.advance(begin, from)
		}
	}
	return nil
}

// passPiece runs a stage on as many of the given granules as suit it, and returns the next one.
func (r *Reader) passPiece(depth int, seg segment, from, to, ahead int) (next int, err error) {
	s, granules := r.chain[depth], r.columns.granules
	if err := s.open(r.columns); err != nil {
		return 0, err
	}
	if to > from+1 {
		last := granules.Starts[from] + r.pieceRows(s, seg)
		to = from + max(sort.SearchInts(granules.Starts[from+1:to+1], last+1), 1)
	}
	if r.job.Scan.Limit != 0 && r.rowsSeen < filterRows {
		ahead = to
	}
	if r.mayWait {
		r.job.lookahead.count(r, s, to-from)
		r.announce(s, from, max(ahead, to))
	}
	piece := seg.cut(granules, from, to, ahead)
	if s == &r.output {
		return to, r.deliver(piece)
	}
	return to, r.filter(depth, piece)
}

func (r *Reader) pieceRows(s *stage, seg segment) int {
	rows := filterRows
	switch {
	case len(s.inputs) == 0:
	case r.part.Compact:
		rows = min(compactRows, pieceBytes/s.rowBytes(r.worker.Context()))
	case s == &r.output && r.keptIn(seg) != nil:
		rows = min(outputRows, keptPieceBytes/s.rowBytes(r.worker.Context()))
	case s == &r.output:
		rows = min(outputRows, pieceBytes/s.rowBytes(r.worker.Context()))
	default:
		rows = min(rows, pieceBytes/s.rowBytes(r.worker.Context()))
	}
	// Under a limit, pieces start small and double, so at most half of what is read is wasted.
	if limit := r.job.Scan.Limit; limit != 0 && limit < uint64(rows) {
		rows = min(rows, max(int(limit), r.rowsSeen))
	}
	return rows
}

// filter runs a stage that narrows the segment, and passes on what is left.
func (r *Reader) filter(depth int, seg segment) error {
	left, err := r.chain[depth].narrow(r.worker.Arena, seg)
	if err != nil {
		return err
	}
	granules := r.columns.granules
	for from := seg.from; from < seg.to; {
		begin, end := left.nextRun(granules, from)
		if r.rowsSeen += granules.Rows(from, begin); begin > from && r.job.unmatched != nil && !left.dynamicFiltered {
			r.unmatched = extend(r.unmatched, from, begin)
		}
		if from = end; begin < end {
			if err := r.pass(depth+1, left.cut(granules, begin, end, end)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) deliver(seg segment) (err error) {
	columns, kept := make([]vector.Vector, len(r.output.fields)), r.keptIn(seg)
	for i, f := range r.output.fields {
		seg.kept = slices.Contains(kept, i)
		if columns[i], err = f.read(seg); err != nil {
			return err
		}
	}
	r.rowsSeen += seg.rows
	batch := vector.Batch{Columns: columns, Rows: seg.alive}
	if seg.live != nil && len(columns) > 0 {
		batch = vector.Batch{Columns: columns, Rows: seg.rows}.Filter(r.worker.Arena, seg.live)
	}
	return r.out(r.worker, batch)
}
