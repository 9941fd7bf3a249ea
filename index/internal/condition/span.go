package condition

import "github.com/mergetree/mergetree/internal/data/types"

// A bound is one end of a span. Its zero value is no limit.
type bound struct {
	value
	open bool // the value itself is left out
}

func (b bound) limits() bool { return b.of != nil }

// flipped returns the end of the span that continues where b's stops.
func (b bound) flipped() bound { return bound{b.value, !b.open} }

// nothingBetween reports whether a lower and an upper bound leave no value.
func nothingBetween(low, high bound) bool {
	if !low.limits() || !high.limits() {
		return false
	}
	switch order := low.compare(high.value); {
	case order == 0:
		return low.open || high.open
	case order > 0:
		return true
	case !low.open || !high.open:
		return false
	}
	first, integer := low.word()
	last, _ := high.word()
	return integer && last-first == 1
}

// A Span is a set of values of one type: a range, and NaN and NULL, which lie in no range.
// Its zero value is empty.
type Span struct {
	low, high bound
	ranged    bool // else the bounds mean nothing
	nan, null bool
}

// A Box holds a span for each key. It describes rows whose keys all lie in their spans.
type Box []Span

// Everything returns all the values of a type.
func Everything(t *types.Type) Span {
	return Span{ranged: true, nan: t.Bare().IsFloat(), null: t.IsNullable()}
}

func between(low, high bound) Span {
	return Span{low: low, high: high, ranged: !nothingBetween(low, high)}
}

func only(v value) Span { return Span{low: bound{value: v}, high: bound{value: v}, ranged: true} }

func (s *Span) empty() bool { return !s.ranged && !s.nan && !s.null }

func (s *Span) unlimited() bool { return s.ranged && !s.low.limits() && !s.high.limits() }

// allEqual reports whether all values in the range compare as equal.
func (s *Span) allEqual() bool {
	return s.ranged && s.low.limits() && s.high.limits() && (s.low == s.high || s.low.compare(s.high.value) == 0)
}

// point reports whether the range holds one value, which no function can tell from another.
func (s *Span) point() bool {
	if !s.allEqual() {
		return false
	}
	x, float := s.low.float()
	return !float || x != 0 // -0 equals 0
}

func (s *Span) overlaps(other *Span) bool {
	return s.nan && other.nan || s.null && other.null ||
		s.ranged && other.ranged && !nothingBetween(s.low, other.high) && !nothingBetween(other.low, s.high)
}

func (s *Span) covers(other *Span) bool {
	if other.nan && !s.nan || other.null && !s.null {
		return false
	}
	return !other.ranged || s.ranged &&
		(!s.low.limits() || nothingBetween(other.low, s.low.flipped())) &&
		(!s.high.limits() || nothingBetween(s.high.flipped(), other.high))
}

// Hull returns a span that holds both. The ends of both must be closed.
func (s *Span) Hull(other Span) Span {
	other.nan, other.null = other.nan || s.nan, other.null || s.null
	if !s.ranged {
		return other
	}
	if !other.ranged || !s.low.limits() || other.low.limits() && s.low.compare(other.low.value) < 0 {
		other.low = s.low
	}
	if !other.ranged || !s.high.limits() || other.high.limits() && s.high.compare(other.high.value) > 0 {
		other.high = s.high
	}
	other.ranged = true
	return other
}

// common returns a span that holds what lies in both.
func (s *Span) common(other Span) Span {
	if s.low.limits() && (!other.low.limits() || s.low.compare(other.low.value) > 0) {
		other.low = s.low
	}
	if s.high.limits() && (!other.high.limits() || s.high.compare(other.high.value) < 0) {
		other.high = s.high
	}
	other.ranged = s.ranged && other.ranged && !nothingBetween(other.low, other.high)
	other.nan, other.null = s.nan && other.nan, s.null && other.null
	return other
}

// Value returns the span of the value in one row.
func (c *Column) Value(row int) Span {
	switch c.rank(row) {
	case notANumber:
		return Span{nan: true}
	case null:
		return Span{null: true}
	}
	return only(c.at(row))
}

// Extremes returns the span of rows whose minimum is in the given row and whose maximum is in the
// next. A NULL maximum hides the greatest value, and a NaN among numbers leaves no trace.
func (c *Column) Extremes(row int) Span {
	low, high := c.rank(row), c.rank(row+1)
	if low == null && high == null {
		return Span{null: true}
	}
	s := Span{ranged: true, nan: c.float, null: c.hidesNulls || low == null || high == null}
	if low == ordinary {
		s.low.value = c.at(row)
	}
	if high == ordinary {
		s.high.value = c.at(row + 1)
	}
	return s
}

// unlimited stands for the row of a bound that is no limit.
const unlimited = -1

// sorted returns the span of the keys that sort between two rows.
func (c *Column) sorted(low, high int, open bool) Span {
	var from, to bound
	first, last := ordinary, beyond
	if low != unlimited {
		first, from = c.rank(low), bound{c.at(low), open}
	}
	if high != unlimited {
		if last = c.rank(high); last == ordinary {
			to = bound{c.at(high), open}
		}
	}
	var s Span
	if first == ordinary {
		s = between(from, to)
	}
	holds := func(r rank) bool { return first < r && r < last || !open && first <= r && r <= last }
	s.nan, s.null = c.float && holds(notANumber), c.nullable && holds(null)
	return s
}
