package series

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A Sample is a value at a time, in ticks.
type Sample struct {
	Time  int64
	Value float64
}

// A Layout says which samples a function needs, and how it stores them.
//
// A state starts with a UInt16 version. Without a grid, one run of samples follows. With a grid come two UInt64, the buckets
// in all and those in use, and for each of these its number as a UInt64 and a run. See appendRun.
type Layout struct {
	Version   uint16
	TimeWidth int // 4 for unsigned seconds, or 8
	Values    *wire.Numbers
	Latest    int // how many of a run's last samples matter: 1, 2, or 0 for all
	Grid      *Grid
}

// Samples holds one series: of several values at one time, the greatest.
type Samples struct {
	*Layout
	list []Sample
	tidy int // how many were left by the last tidying
}

// Bytes returns the memory that the samples take.
func (s *Samples) Bytes() int { return 16 * cap(s.list) }

// Add takes in X, with Words for its times.
func (s *Samples) Add(rows *sketch.Rows, from, to int) {
	for i := from; i < to; i++ {
		s.add(Sample{int64(rows.Words[i]), rows.X[i]})
	}
}

func (s *Samples) add(sample Sample) {
	const fewestTidied = 16
	if s.Grid != nil && !s.Grid.sees(sample.Time) {
		return
	}
	if s.list = append(s.list, sample); s.Latest > 0 && len(s.list) > 2*s.tidy+fewestTidied {
		s.Sorted()
	}
}

// Merge takes in other samples.
func (s *Samples) Merge(other *Samples) {
	for _, sample := range other.list {
		s.add(sample)
	}
}

// Sorted returns the samples that matter, in order of time.
func (s *Samples) Sorted() []Sample {
	if len(s.list) == s.tidy {
		return s.list
	}
	slices.SortFunc(s.list, func(x, y Sample) int { return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(y.Value, x.Value)) })
	s.list = slices.CompactFunc(s.list, func(x, y Sample) bool { return x.Time == y.Time })
	if s.Latest > 0 {
		kept := s.list[:0]
		for _, run := range s.runs() {
			kept = append(kept, run[max(len(run)-s.Latest, 0):]...)
		}
		s.list = kept
	}
	s.tidy = len(s.list)
	return s.list
}

// runs cuts the sorted samples into buckets.
func (s *Samples) runs() (runs [][]Sample) {
	if s.Grid == nil {
		return [][]Sample{s.list}
	}
	for start, end := 0, 0; start < len(s.list); start = end {
		for bucket := s.Grid.bucket(s.list[start].Time); end < len(s.list) && s.Grid.bucket(s.list[end].Time) == bucket; {
			end++
		}
		runs = append(runs, s.list[start:end])
	}
	return runs
}

// countWidth is the bytes of a run's count.
func (l *Layout) countWidth() int { return [...]int{8, 1, 2}[l.Latest] }

// inPairs says that each time is followed by its value. Otherwise all times come first.
func (l *Layout) inPairs() bool { return l.Grid != nil && l.Latest == 0 }

// Append appends the stored form.
func (s *Samples) Append(dst []byte) []byte {
	s.Sorted()
	dst, runs := wire.Append(dst, s.Version), s.runs()
	if s.Grid == nil {
		return s.appendRun(dst, s.list)
	}
	var dropped int64
	if s.TimeWidth == 4 && s.Grid.Start-s.Grid.Window < 0 { // no bucket ends before unsigned times begin
		dropped = s.Grid.bucket(0)
	}
	dst = wire.Append(dst, s.Grid.bucket(s.Grid.last())+1-dropped, int64(len(runs)))
	for _, run := range runs {
		dst = s.appendRun(wire.Append(dst, s.Grid.bucket(run[0].Time)-dropped), run)
	}
	return dst
}

// appendRun appends a count and the samples. The last two are stored with the later first.
func (l *Layout) appendRun(dst []byte, run []Sample) []byte {
	dst = wire.AppendWord(dst, uint64(len(run)), l.countWidth())
	if l.Latest == 2 && len(run) == 2 {
		run = []Sample{run[1], run[0]}
	}
	var values []byte
	for _, sample := range run {
		dst, values = wire.AppendWord(dst, uint64(sample.Time), l.TimeWidth), append(values, l.Values.Encode([]float64{sample.Value})...)
		if l.inPairs() {
			dst, values = append(dst, values...), values[:0]
		}
	}
	return append(dst, values...)
}

// Read reads the stored form.
func (s *Samples) Read(r *wire.Reader) {
	if version := wire.Read[uint16](r); version != s.Version {
		r.Fail(errs.Unsupported("version %d of the state of a time series function", version))
	}
	if s.Grid == nil {
		s.readRun(r)
		return
	}
	r.Word(8)
	for range r.Fit(r.Word(8), 8+s.countWidth()) {
		r.Word(8)
		s.readRun(r)
	}
}

func (s *Samples) readRun(r *wire.Reader) {
	run, values := make([]Sample, r.Fit(r.Word(s.countWidth()), s.TimeWidth+s.Values.Width)), []byte(nil)
	for i := range run {
		if run[i].Time = int64(r.Word(s.TimeWidth)); s.inPairs() {
			values = append(values, r.Bytes(s.Values.Width)...)
		}
	}
	if !s.inPairs() {
		values = r.Bytes(len(run) * s.Values.Width)
	}
	for i, value := range s.Values.Decode(values) {
		s.add(Sample{run[i].Time, value})
	}
}
