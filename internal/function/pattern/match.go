package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Backtracking is exponential at worst, and package regexp linear but slow. A retry costs about
// a tenth of what regexp spends on a byte.
const (
	baseBudget    = 256
	budgetPerByte = 16
	// maxDepth bounds the stack that a repeated group takes.
	maxDepth = 2000
)

// search tries each start. Its result is void if the budget ran out.
func (m *Matcher) search(p *program, from int) bool {
	for slot := 2; slot < len(m.bounds); slot += 2 {
		m.bounds[slot] = -1
	}
	if p.anchored {
		m.bounds[0] = 0
		return from == 0 && m.walk(p.start, 0, 0)
	}
	s, first := m.text, p.start.first
	for at := from; at <= len(s) && m.budget >= 0; at++ {
		if p.prefix != nil {
			i := p.prefix.Index(s[at:])
			if i < 0 {
				break
			}
			at += i
		} else if p.opening != nil {
			at += simd.IndexSequence(p.opening, s[at:])
		}
		for at < len(s) && !first[s[at]] {
			at++
		}
		if m.bounds[0] = at; m.walk(p.start, at, 0) {
			return true
		}
	}
	return false
}

// walk reports whether the steps from st on match the text from position at on.
func (m *Matcher) walk(st *step, at, depth int) bool {
	s := m.text
	for m.budget >= 0 {
		switch st.op {
		case opAccept:
			m.bounds[1] = at
			return true
		case opLiteral:
			if rest := s[at:]; st.mask != 0 && len(rest) >= 8 {
				if binary.LittleEndian.Uint64(rest)&st.mask != st.word {
					return false
				}
			} else if len(rest) < len(st.text) || rest[0] != st.text[0] || string(rest[:len(st.text)]) != st.text {
				return false
			}
			at += len(st.text)
		case opSpan:
			end := st.class.span(s, at)
			if !m.re.bytewise {
				end = st.class.wholeCharacters(s[:end], at)
			}
			if end-at < st.min {
				return false
			}
			m.budget, at = m.budget-(end-at)/4, end
		case opPossessive:
			end, taken := st.class.take(s, at, st.max)
			if m.budget, at = m.budget-taken, end; taken < st.min {
				return false
			}
		case opGreedy, opLazy:
			return m.run(st, at, depth)
		case opFork:
			if m.retry(st.next, at, depth) {
				return true
			}
			st = st.other
			continue
		case opSave:
			m.bounds[st.slot] = at
		case opTrySave:
			return m.trySave(st, at, depth)
		case opEnd:
			if at < len(s) {
				return false
			}
		case opAssert:
			if contextAt(s, at)&st.assert == 0 {
				return false
			}
		}
		st = st.next
	}
	return false
}

// retry walks one of several ways on.
func (m *Matcher) retry(st *step, at, depth int) bool {
	return (at == len(m.text) || st.first[m.text[at]]) && m.descend(st, at, depth)
}

func (m *Matcher) descend(st *step, at, depth int) bool {
	if m.budget--; depth > maxDepth {
		m.budget = -1
	}
	return m.budget >= 0 && m.walk(st, at, depth+1)
}

func (m *Matcher) trySave(st *step, at, depth int) bool {
	before := m.bounds[st.slot]
	if m.bounds[st.slot] = at; m.descend(st.next, at, depth) {
		return true
	}
	m.bounds[st.slot] = before
	return false
}

// run tries each length of a run of characters.
func (m *Matcher) run(st *step, at, depth int) bool {
	s := m.text
	at, taken := st.class.take(s, at, st.min)
	if taken < st.min {
		return false
	}
	if st.op == opLazy {
		return m.extend(st, at, st.max-st.min, depth)
	}
	longest := st.longest(s, at)
	m.budget -= (longest - at) / 2
	for end := longest; end >= at && m.budget >= 0; end-- {
		if (end == longest || utf8.RuneStart(s[end])) && m.retry(st.next, end, depth) {
			return true
		}
	}
	return false
}

// extend adds up to n characters to a lazy run, until what follows it matches.
func (m *Matcher) extend(st *step, at, n, depth int) bool {
	for s := m.text; ; {
		start := at
		if at < len(s) && !st.stops.Has(s[at]) {
			at += st.stops.Index(s[at : at+min(n, len(s)-at)])
		}
		if m.retry(st.next, at, depth) {
			return true
		}
		size := st.class.width(s[at:])
		n, m.budget = n-(at-start)-1, m.budget-(at-start)/4-1
		if size == 0 || n < 0 || m.budget < 0 {
			return false
		}
		at += size
	}
}

// longest returns the furthest end of a run whose first min characters end at position at.
func (st *step) longest(s []byte, at int) int {
	if st.max == unbounded && (st.class.ascii || st.class.wide) {
		return st.class.wholeCharacters(s[:st.class.span(s, at)], at)
	}
	end, _ := st.class.take(s, at, st.max-st.min)
	return end
}

func contextAt(s []byte, at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(s[at-1])
	}
	if at < len(s) {
		after = rune(s[at])
	}
	return syntax.EmptyOpContext(before, after)
}
