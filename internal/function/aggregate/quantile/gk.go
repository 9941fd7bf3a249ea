package quantile

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Ranks keeps some values with bounds on their ranks (Greenwald and Khanna, "Space-efficient online
// computation of quantile summaries"). Values are words that sort as they do.
//
// It is stored as a threshold, the relative error, the values seen and the number of entries, of 8 bytes
// each; then each entry's value, gap and slack.
type Ranks struct {
	Form    *WordForm
	Error   float64
	seen    uint64
	entries []entry
	waiting []uint64 // values that are not among the entries yet
	loose   bool     // entries were added since the last compression
}

// A WordForm relates the words that Ranks sorts to the bits of the numbers that it stores.
type WordForm struct {
	Width          int
	Encode, Decode func(uint64) uint64
}

// An entry's least possible rank is gap above that of the one before, and its greatest is slack more.
type entry struct {
	value      uint64
	gap, slack int64
}

const (
	mostWaiting     = 50000
	compressEntries = 10000
)

// Bytes returns the memory that the values take.
func (s *Ranks) Bytes() int { return 24*cap(s.entries) + 8*cap(s.waiting) }

// Add takes in Words.
func (s *Ranks) Add(rows *sketch.Rows, from, to int) {
	for _, value := range rows.Words[from:to] {
		if s.waiting, s.loose = append(s.waiting, value), true; len(s.waiting) < mostWaiting {
			continue
		}
		if s.admit(); len(s.entries) >= compressEntries {
			s.compress()
		}
	}
}

// tolerance is the uncertainty that a rank may have among n values.
func (s *Ranks) tolerance(n uint64) float64 { return 2 * s.Error * float64(n) }

// admit makes entries of the waiting values. Only a new least or greatest has a certain rank.
func (s *Ranks) admit() {
	slices.Sort(s.waiting)
	old := s.entries
	s.entries = make([]entry, 0, len(old)+len(s.waiting))
	for i, value := range s.waiting {
		for len(old) > 0 && old[0].value <= value {
			s.entries, old = append(s.entries, old[0]), old[1:]
		}
		s.seen++
		next := entry{value, 1, int64(s.tolerance(s.seen))}
		if len(s.entries) == 0 || len(old) == 0 && i == len(s.waiting)-1 {
			next.slack = 0
		}
		s.entries = append(s.entries, next)
	}
	s.entries, s.waiting = append(s.entries, old...), s.waiting[:0]
}

// compress folds entries, other than the first, into their successors while the tolerance allows.
func (s *Ranks) compress() {
	if !s.loose {
		return
	}
	s.admit()
	if s.loose = false; len(s.entries) < 3 {
		return
	}
	entries, kept := s.entries, len(s.entries)-1
	for i := kept - 1; i > 0; i-- {
		if next := &entries[kept]; float64(entries[i].gap+next.gap+next.slack) < s.tolerance(s.seen) {
			next.gap += entries[i].gap
		} else {
			kept--
			entries[kept] = entries[i]
		}
	}
	s.entries = slices.Concat(entries[:1], entries[kept:])
}

// Merge takes in another summary. An entry that lies between two of the other side's inherits that side's uncertainty.
func (s *Ranks) Merge(other *Ranks) {
	if other.compress(); other.seen == 0 {
		return
	}
	if s.compress(); s.seen == 0 {
		*s = *other
		return
	}
	sides, taken := [2]*Ranks{s, other}, [2]int{}
	merged := make([]entry, 0, len(s.entries)+len(other.entries))
	for taken[0] < len(s.entries) && taken[1] < len(other.entries) {
		side := 1
		if s.entries[taken[0]].value < other.entries[taken[1]].value {
			side = 0
		}
		next, opposite := sides[side].entries[taken[side]], sides[1-side]
		if taken[side]++; taken[1-side] > 0 {
			next.slack += int64(opposite.tolerance(opposite.seen))
		}
		merged = append(merged, next)
	}
	s.entries = append(append(merged, s.entries[taken[0]:]...), other.entries[taken[1]:]...)
	s.seen, s.Error, s.loose = s.seen+other.seen, max(s.Error, other.Error), true
	s.compress()
}

// Quantile returns the bits of the value at a level, or 0 if there is none.
func (s *Ranks) Quantile(level float64) uint64 {
	if s.compress(); len(s.entries) == 0 {
		return 0
	}
	return s.Form.Decode(s.entries[s.find(level)].value)
}

func (s *Ranks) find(level float64) int {
	if level <= s.Error {
		return 0
	}
	var reach, least int64
	for _, e := range s.entries {
		reach = max(reach, (e.gap+e.slack)/2)
	}
	rank := int64(math.Ceil(level * float64(s.seen)))
	for i, e := range s.entries {
		if least += e.gap; level < 1-s.Error && least+e.slack-reach <= rank && rank <= least+reach {
			return i
		}
	}
	return len(s.entries) - 1
}

// Append appends the stored form.
func (s *Ranks) Append(dst []byte) []byte {
	s.compress()
	dst = wire.Append(dst, compressEntries, math.Float64bits(s.Error), s.seen, uint64(len(s.entries)))
	for _, e := range s.entries {
		dst = wire.Append(wire.AppendWord(dst, s.Form.Decode(e.value), s.Form.Width), e.gap, e.slack)
	}
	return dst
}

// Read reads the stored form.
func (s *Ranks) Read(r *wire.Reader) {
	r.Require(r.Word(8) == compressEntries, "a Greenwald-Khanna summary has an unknown threshold")
	s.Error, s.seen = wire.Read[float64](r), r.Word(8)
	s.entries = make([]entry, r.Fit(r.Word(8), s.Form.Width+16))
	for i := range s.entries {
		s.entries[i] = entry{s.Form.Encode(r.Word(s.Form.Width)), wire.Read[int64](r), wire.Read[int64](r)}
	}
}
