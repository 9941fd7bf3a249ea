package datetime

import (
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// spelling returns the function that spells the argument at a position.
func spelling(s timeArg, at int, pieces ...piece) *function.Impl {
	step, patchable := resolution(pieces), !slices.ContainsFunc(pieces, func(p piece) bool { return p.lasts() < day && !p.isClockPair() })
	anyZone := s.IsDate() && !slices.ContainsFunc(pieces, func(p piece) bool { return p.field == fieldOffset || p.field == fieldZone })
	return &function.Impl{Type: types.String, Total: true, AnyZone: anyZone, Kernel: func(in *function.Input) (vector.Vector, error) {
		if step > 0 && in.Rows > 0 {
			locals := cast.Int64s(in.Arena, in.Args[at])
			s.see(locals, asClock)
			if results := spellPeriods(in.Arena, s.zone, locals, step, pieces); results != nil {
				return results, nil
			} else if patchable {
				return spellByDays(in.Arena, s.zone, locals, pieces), nil
			}
		}
		results := vector.NewStrings(in.Arena, in.Rows, 3*len(pieces)*in.Rows)
		for _, stored := range cast.Int64s(in.Arena, in.Args[at]) {
			m := momentOf(s, stored)
			m.addTo(results, pieces)
		}
		return results, nil
	}}
}

// lasts returns the seconds on the clock for which a piece's text stays the same, or 0 if they do not decide it.
func (p piece) lasts() int64 {
	switch p.field {
	case fieldFraction, fieldOffset:
		return 0
	case fieldSecond:
		return 1
	case fieldMinute:
		return minute
	case fieldHour, fieldHourOne, fieldHalfHour, fieldHalfHourOne, fieldHalf:
		return hour
	}
	return day
}

func (p piece) isClockPair() bool { return p.isNumber() && p.lasts() < day && p.width == 2 }

func resolution(pieces []piece) int64 {
	step := int64(day)
	for _, p := range pieces {
		step = min(step, p.lasts())
	}
	return step
}

// spellPeriods spells once each period that a batch spans. It returns nil if those are too many.
func spellPeriods(a *vector.Arena, zone *calendar.Zone, locals []int64, step int64, pieces []piece) vector.Vector {
	first, last := simd.MinMax(locals)
	first, last = calendar.FloorDiv(first, step), calendar.FloorDiv(last, step)
	if last-first >= int64(len(locals)/2) {
		return nil
	}
	texts := vector.NewStrings(a, int(last-first+1), 3*len(pieces)*int(last-first+1))
	for period := first; period <= last; period++ {
		m := onClock(zone, period*step)
		m.addTo(texts, pieces)
	}
	codes := vector.Alloc[uint32](a, len(locals))
	for i, local := range locals {
		codes[i] = uint32(uint64(local-first*step) / uint64(step))
	}
	return &vector.Dict{Values: texts, Codes: codes}
}

// spellByDays copies the text of a row's day from the row before if it can, and overwrites the digits of the clock.
func spellByDays(a *vector.Arena, zone *calendar.Zone, locals []int64, pieces []piece) vector.Vector {
	type hole struct {
		at    int
		field field
	}
	var (
		template = make([]byte, 0, simd.Slack)
		holes    []hole
		m        moment
	)
	results := vector.NewStrings(a, len(locals), 3*len(pieces)*len(locals))
	for row, local := range locals {
		if m.seconds = local - m.days*day; row == 0 || m.seconds < 0 || m.seconds >= day {
			m, template, holes = onClock(zone, local), template[:0], holes[:0]
			for i, p := range pieces {
				if p.isClockPair() {
					holes = append(holes, hole{len(template), p.field})
				}
				template = m.appendPiece(template, &pieces[i])
			}
		}
		start := len(results.Data)
		results.Add(template)
		text := results.Data[start:]
		minutes := uint32(m.seconds) / minute
		for _, h := range holes {
			var pair uint32
			switch h.field {
			case fieldHour:
				pair = minutes / 60
			case fieldMinute:
				pair = minutes % 60
			case fieldSecond:
				pair = uint32(m.seconds) - minutes*minute
			default:
				pair = uint32(m.number(h.field))
			}
			tens := pair * 103 >> 10
			binary.LittleEndian.PutUint16(text[h.at:], uint16(tens|(pair-10*tens)<<8|'0'|'0'<<8))
		}
	}
	return results
}
