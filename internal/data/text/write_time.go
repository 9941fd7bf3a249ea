package text

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// pair returns the two digits of a number below 100, with the first in the lowest byte.
func pair(x uint32) uint64 {
	tens := x * 103 >> 10
	return uint64(tens | (x-10*tens)<<8 | 0x3030)
}

// AppendDate appends a day as YYYY-MM-DD, or the nearest one of the years 0 to 9999.
func AppendDate(dst []byte, days int64) []byte {
	const first, last = calendar.MinDateTime64 / calendar.SecondsPerDay, calendar.MaxDateTime64 / calendar.SecondsPerDay
	year, month, day := calendar.Civil(min(max(days, first), last))
	head := pair(uint32(year)/100) | pair(uint32(year)%100)<<16 | '-'<<32 | pair(uint32(month))<<40 | '-'<<56
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(dst, head), uint16(pair(uint32(day))))
}

// AppendDateTime appends an instant, in ticks of a scale, as a zone's clocks show it.
func AppendDateTime(dst []byte, ticks int64, scale int, zone *calendar.Zone) []byte {
	days, seconds, fraction := splitInstant(ticks, scale, zone)
	return appendClock(append(AppendDate(dst, days), ' '), seconds, fraction, scale)
}

func splitInstant(ticks int64, scale int, zone *calendar.Zone) (days int64, seconds uint32, fraction int64) {
	instant := ticks
	if scale > 0 {
		perSecond := calendar.TicksPerSecond(scale)
		instant = calendar.FloorDiv(ticks, perSecond)
		fraction = ticks - instant*perSecond
	}
	const margin = calendar.SecondsPerDay // keeps the offset from overflowing
	local := zone.Local(min(max(instant, calendar.MinDateTime64-margin), calendar.MaxDateTime64+margin))
	sinceFirst := uint64(min(max(local, calendar.MinDateTime64), calendar.MaxDateTime64) - calendar.MinDateTime64)
	return int64(sinceFirst/calendar.SecondsPerDay) + calendar.MinDateTime64/calendar.SecondsPerDay, uint32(sinceFirst % calendar.SecondsPerDay), fraction
}

// WriteDateTimes is AppendDateTime for a batch. It spells each of the batch's few days once.
func WriteDateTimes(a *vector.Arena, ticks []int64, scale int, zone *calendar.Zone) *vector.Strings {
	const dateSize, clockSize = len("YYYY-MM-DD "), len("hh:mm:ss")
	type date struct {
		days int64
		text [16]byte // empty until it is first needed
	}
	var dates [64]date
	size := dateSize + clockSize + scale + min(scale, 1)
	offsets, data := vector.Alloc[int](a, len(ticks)+1), vector.Alloc[byte](a, size*len(ticks)+simd.Slack)
	for i, tick := range ticks {
		days, seconds, fraction := splitInstant(tick, scale, zone)
		d := &dates[uint64(days)%uint64(len(dates))]
		if d.days != days || d.text[0] == 0 {
			d.days, d.text[dateSize-1] = days, ' '
			AppendDate(d.text[:0], days)
		}
		row := data[i*size:]
		*(*[16]byte)(row), offsets[i] = d.text, i*size
		binary.LittleEndian.PutUint64(row[dateSize:], clock(seconds))
		if scale > 0 {
			AppendPadded(append(row[:dateSize+clockSize], '.'), fraction, scale)
		}
	}
	offsets[len(ticks)] = size * len(ticks)
	return &vector.Strings{Offsets: offsets, Data: data[:size*len(ticks)]}
}

// clock returns hh:mm:ss for under 100 hours, with the first character in the lowest byte.
func clock(seconds uint32) uint64 {
	minutes := seconds / 60
	hours := minutes / 60
	fields := uint64(hours) | uint64(minutes-60*hours)<<24 | uint64(seconds-60*minutes)<<48
	tens := fields * 103 >> 10 & 0xf00000f00000f
	return tens | (fields-10*tens)<<8 | 0x30303a30303a3030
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
	dst = binary.LittleEndian.AppendUint64(dst, clock(seconds%(100*3600)))
	if scale > 0 {
		dst = AppendPadded(append(dst, '.'), fraction, scale)
	}
	return dst
}
