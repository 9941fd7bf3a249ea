// Package sequence holds the aggregate functions of events: funnels, retention, and the patterns of sequenceMatch.
//
// A pattern is a row of steps: (?N) is an event for which condition N holds, a dot is any event, .* is any
// number of them, and (?t>5) passes over events up to one whose distance in time from the last is as stated.
package sequence

import (
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"
)

// A step takes one event that has any of its conditions. If it has none it is a gap, which
// passes over events up to one that is from least to most later than the one before the gap.
type step struct {
	conditions  uint32
	least, most uint64
	// optional says that the step also matches where the events end.
	optional bool
}

var anyGap = step{most: math.MaxUint64, optional: true}

// A Pattern may match anywhere among the events.
type Pattern []step

// Parse reads a pattern over a number of conditions, which is at most 32.
func Parse(text string, conditions int) (Pattern, error) {
	pattern := Pattern{anyGap}
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, ".*"):
			pattern, rest = append(pattern, anyGap), rest[2:]
		case rest[0] == '.':
			pattern, rest = append(pattern, step{conditions: math.MaxUint32}), rest[1:]
		default:
			group, after, closed := strings.Cut(rest, ")")
			next, ok := parseGroup(group, conditions)
			if !ok || !closed {
				return nil, fmt.Errorf("the pattern %q is wrong at %q", text, rest)
			}
			pattern, rest = append(pattern, next), after
		}
	}
	return pattern, nil
}

func parseGroup(group string, conditions int) (step, bool) {
	head := strings.TrimRight(group, "0123456789")
	n, err := strconv.ParseUint(group[len(head):], 10, 63)
	if err != nil {
		return step{}, false
	}
	switch head {
	case "(?":
		return step{conditions: 1 << (n - 1)}, n >= 1 && n <= uint64(conditions)
	case "(?t==":
		return step{least: n, most: n}, true
	case "(?t>=":
		return step{least: n, most: math.MaxUint64, optional: n == 0}, true
	case "(?t>":
		return step{least: n + 1, most: math.MaxUint64}, true
	case "(?t<=":
		return step{most: n, optional: true}, true
	case "(?t<":
		if n == 0 {
			return step{least: 1, optional: true}, true
		}
		return step{most: n - 1, optional: true}, true
	}
	return step{}, false
}

// A search is one pattern over the events of one group.
type search struct {
	pattern    Pattern
	times      []uint64
	conditions []uint32
	// failed holds, for each gap, the latest run of events at which ending it led to no match.
	// Gaps are tried from left to right, so this keeps the search close to linear.
	failed []struct{ from, to int }
}

// Count returns the number of matches that do not overlap, up to a limit. The events are in order of
// time, and have a bit for each condition that holds.
func (p Pattern) Count(times []uint64, conditions []uint32, limit uint64) (count uint64) {
	s := search{p, times, conditions, make([]struct{ from, to int }, len(p))}
	for at := 0; at < len(times) && count < limit; count++ {
		end, ok := s.match(0, at, at)
		if !ok {
			break
		}
		at = max(end, at+1)
	}
	return count
}

// Matches reports whether there is a match, as there can be even among no events.
func (p Pattern) Matches(times []uint64, conditions []uint32) bool {
	return p.isOptional() || p.Count(times, conditions, 1) > 0
}

func (p Pattern) isOptional() bool {
	for _, step := range p {
		if !step.optional {
			return false
		}
	}
	return true
}

// match matches the steps from first on at an event. Time is measured from the event base.
func (s *search) match(first, at, base int) (end int, ok bool) {
	for i := first; i < len(s.pattern); i++ {
		switch step := s.pattern[i]; {
		case at == len(s.times):
			return at, s.pattern[i:].isOptional()
		case step.conditions == 0:
			return s.matchGap(i, at, base)
		case s.conditions[at]&step.conditions == 0:
			return 0, false
		}
		base, at = at, at+1
	}
	return at, true
}

func (s *search) matchGap(i, at, base int) (end int, ok bool) {
	gap, failed := s.pattern[i], &s.failed[i]
	at += sort.Search(len(s.times)-at, func(k int) bool { return s.times[at+k]-s.times[base] >= gap.least })
	if at < failed.from || at > failed.to {
		failed.from, failed.to = at, at
	}
	for ; failed.to < len(s.times) && s.times[failed.to]-s.times[base] <= gap.most; failed.to++ {
		if end, ok = s.match(i+1, failed.to, failed.to); ok {
			return end, true
		}
	}
	return 0, false
}
