package condition

import "slices"

// A SortedKeys judges runs of rows that are sorted by several keys, given the keys of some of them.
// It serves one goroutine.
//
// The rows between (1, 7) and (4, 2) fill three boxes: 1 < a < 4 with any b, a = 1 with b ≥ 7,
// and a = 4 with b ≤ 2. With more keys the two at the ends divide again in the same way.
type SortedKeys struct {
	test       Test[Box]
	columns    []*Column
	descending []bool
	box, open  Box // the one in hand, and the one of all values
}

// NewSortedKeys applies a test of the keys in columns. Later keys that the test has no use for may be left out.
func NewSortedKeys(test Test[Box], columns []*Column, descending []bool) *SortedKeys {
	s := &SortedKeys{test: test, columns: columns, descending: descending, open: make(Box, len(columns))}
	for i, column := range columns {
		if s.open[i] = column.sorted(unlimited, unlimited, false); !column.ordered {
			s.columns = s.columns[:min(i, len(s.columns))]
		}
	}
	s.box = slices.Clone(s.open)
	return s
}

// Judge returns the verdict on the rows from one key to another, with both. If there is no such
// last key, the rows have no upper limit.
func (s *SortedKeys) Judge(first, last int) Verdict {
	if len(s.columns) == 0 {
		return unknown
	}
	key := 0
	if last >= s.columns[0].Len() {
		last = unlimited
	} else {
		for ; key < len(s.columns)-1 && s.columns[key].compare(first, last) == 0; key++ {
			s.box[key] = s.columns[key].Value(first)
		}
	}
	return s.judgeFrom(key, first, last)
}

// judgeFrom takes the box's earlier keys as fixed.
func (s *SortedKeys) judgeFrom(key, first, last int) Verdict {
	column, final := s.columns[key], key == len(s.columns)-1
	if s.descending[key] {
		s.box[key] = column.sorted(last, first, !final)
	} else {
		s.box[key] = column.sorted(first, last, !final)
	}
	verdict := verdictOf(0, Anything)
	if !s.box[key].empty() {
		copy(s.box[key+1:], s.open[key+1:])
		verdict = s.test.Judge(s.box)
	}
	if final {
		return verdict
	}
	for _, end := range [2]struct{ row, first, last int }{{first, first, unlimited}, {last, unlimited, last}} {
		if verdict.May(True) && verdict.May(False|Null) {
			return verdictOf(Anything, 0) | verdict
		}
		if end.row != unlimited {
			s.box[key] = column.Value(end.row)
			verdict = verdict.union(s.judgeFrom(key+1, end.first, end.last))
		}
	}
	return verdict
}
