package calendar

import "sync/atomic"

// Unstated is UTC where nobody has named a zone. It differs from UTC only in its address.
var Unstated = new(*UTC)

// Watch returns a copy of the zone that records whether Use is called on it.
// That tells whether what was prepared with it could come out otherwise in another zone.
func (z *Zone) Watch() *Zone {
	watched := &struct {
		Zone
		flag atomic.Bool
	}{Zone: *z}
	watched.used = &watched.flag
	return &watched.Zone
}

// Use notes that a result depends on the zone, which may be nil, and returns it.
func (z *Zone) Use() *Zone {
	if z != nil && z.used != nil && !z.used.Load() { // workers may call it for each row
		z.used.Store(true)
	}
	return z
}

// Used reports whether the zone is watched, and Use has been called on it.
func (z *Zone) Used() bool { return z != nil && z.used != nil && z.used.Load() }
