package text

import (
	"github.com/mergetree/mergetree/internal/base/calendar"
)

func appendPair(dst []byte, x uint32) []byte { return append(dst, '0'+byte(x/10), '0'+byte(x%10)) }

// AppendDate appends a day as YYYY-MM-DD, or the nearest one of the years 0 to 9999.
func AppendDate(dst []byte, days int64) []byte {
	const first, last = calendar.MinDateTime64 / calendar.SecondsPerDay, calendar.MaxDateTime64 / calendar.SecondsPerDay
	year, month, day := calendar.Civil(min(max(days, first), last))
	dst = appendPair(appendPair(dst, uint32(year)/100), uint32(year)%100)
	dst = appendPair(append(dst, '-'), uint32(month))
	return appendPair(append(dst, '-'), uint32(day))
}

// AppendDateTime appends an instant, in ticks of a scale, as a zone's clocks show it.
func AppendDateTime(dst []byte, ticks int64, scale int, zone *calendar.Zone) []byte {
	seconds, perSecond := ticks, calendar.TicksPerSecond(scale)
	if scale > 0 {
		seconds = calendar.FloorDiv(ticks, perSecond)
	}
	fraction := ticks - seconds*perSecond
	const margin = calendar.SecondsPerDay // keeps the offset from overflowing
	local := zone.Local(min(max(seconds, calendar.MinDateTime64-margin), calendar.MaxDateTime64+margin))
	local = min(max(local, calendar.MinDateTime64), calendar.MaxDateTime64)
	days := calendar.FloorDiv(local, calendar.SecondsPerDay)
	dst = append(AppendDate(dst, days), ' ')
	return appendClock(dst, uint32(local-days*calendar.SecondsPerDay), fraction, scale)
}

// AppendTime appends a Time or Time64, in ticks of a scale.
func AppendTime(dst []byte, ticks int64, scale int) []byte {
	perSecond := calendar.TicksPerSecond(scale)
	seconds, fraction := ticks/perSecond, ticks%perSecond
	if ticks < 0 {
		dst, seconds, fraction = append(dst, '-'), -max(seconds, -calendar.MaxTime), -fraction
	}
	return appendClock(dst, uint32(min(seconds, calendar.MaxTime)), fraction, scale)
}

func appendClock(dst []byte, seconds uint32, fraction int64, scale int) []byte {
	hours := seconds / 3600
	if hours >= 100 {
		dst = append(dst, '0'+byte(hours/100))
	}
	dst = appendPair(dst, hours%100)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if scale > 0 {
		dst = AppendPadded(append(dst, '.'), fraction, scale)
	}
	return dst
}
