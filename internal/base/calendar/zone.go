package calendar

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	_ "time/tzdata" // the fallback on machines without zone files
)

// A Zone is a time zone. It is safe for concurrent use.
type Zone struct {
	Location *time.Location

	starts  []int64  // when each period of one offset begins, in order
	offsets []int32  // its seconds east of UTC
	buckets []uint16 // the period in force at the start of each bucket

	used *atomic.Bool // nil unless the zone is watched
}

// The span that has a table. ClickHouse's own ends with the year 2299.
const (
	firstInstant = -2208988800 - SecondsPerDay // before 1900
	lastInstant  = 10413792000 + SecondsPerDay // after 2299
	bucketShift  = 22                          // 48 days, so a look-up rarely steps past a change
)

// UTC is the zone without an offset.
var UTC = &Zone{Location: time.UTC, offsets: []int32{0}}

var loaded sync.Map // name -> *Zone; bounded by the zone database

// LoadZone returns the zone with an IANA name.
func LoadZone(name string) (*Zone, error) {
	if name == "UTC" {
		return UTC, nil
	}
	if zone, ok := loaded.Load(name); ok {
		return zone.(*Zone), nil
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("unknown time zone %q", name)
	}
	zone, _ := loaded.LoadOrStore(name, tabulate(location))
	return zone.(*Zone), nil
}

// FixedZone returns a zone that is always some seconds east of UTC.
func FixedZone(offset int) *Zone {
	return &Zone{Location: time.FixedZone("UTC", offset), offsets: []int32{int32(offset)}}
}

func tabulate(location *time.Location) *Zone {
	zone := &Zone{Location: location}
	for at := int64(firstInstant); at < lastInstant; {
		moment := time.Unix(at, 0).In(location)
		if _, offset := moment.Zone(); len(zone.offsets) == 0 || int32(offset) != zone.offsets[len(zone.offsets)-1] {
			zone.starts, zone.offsets = append(zone.starts, at), append(zone.offsets, int32(offset))
		}
		_, end := moment.ZoneBounds()
		if end.IsZero() {
			break
		}
		at = max(end.Unix(), at+3600) // rule-based bounds can stall on the last day of a leap year
	}
	period := 0
	for at := int64(firstInstant); at <= lastInstant; at += 1 << bucketShift {
		period = zone.advance(period, at)
		zone.buckets = append(zone.buckets, uint16(period))
	}
	return zone
}

func (z *Zone) advance(period int, instant int64) int {
	for period+1 < len(z.starts) && z.starts[period+1] <= instant {
		period++
	}
	return period
}

// Name returns the zone's IANA name.
func (z *Zone) Name() string { return z.Location.String() }

// Fixed returns the zone's offset, if it has only ever had one.
func (z *Zone) Fixed() (offset int64, ok bool) { return int64(z.offsets[0]), len(z.offsets) == 1 }

// Offset returns the seconds east of UTC at an instant.
func (z *Zone) Offset(instant int64) int64 {
	if len(z.offsets) == 1 {
		return int64(z.offsets[0])
	}
	return z.lookUp(instant)
}

func (z *Zone) lookUp(instant int64) int64 {
	instant = min(max(instant, firstInstant), lastInstant)
	return int64(z.offsets[z.advance(int(z.buckets[(instant-firstInstant)>>bucketShift]), instant)])
}

// Local returns the wall clock at an instant, as seconds since 1970-01-01 00:00:00 on that clock.
func (z *Zone) Local(instant int64) int64 { return instant + z.Offset(instant) }

// Instant is the inverse of Local. A wall time that occurs twice gives the earlier
// instant, and one that was skipped is read with the offset after the change.
func (z *Zone) Instant(local int64) int64 {
	before := z.Offset(local - SecondsPerDay)
	if z.Offset(local-before) == before {
		return local - before
	}
	return local - z.Offset(local+SecondsPerDay)
}
