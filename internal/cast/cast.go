// Package cast converts vectors from one type to another, as ClickHouse's CAST does.
package cast

import (
	"github.com/mergetree/mergetree/internal/calendar"
	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
)

// A Func converts a vector in any encoding. Its result may share v's memory.
// It is safe for concurrent use.
type Func func(a *vector.Arena, v vector.Vector) (vector.Vector, error)

// A Mode says what becomes of values that the target type does not have.
type Mode uint8

const (
	// Plain is CAST: numbers wrap or are cut, and text that does not parse is an
	// error, or NULL if the target is Nullable.
	Plain Mode = iota
	// Accurate is accurateCast: any value that would change is an error.
	Accurate
	// AccurateOrNull gives NULL for any value that would change. The result is always a
	// *vector.Nullable around the target type, also where that is a Tuple or an Array.
	AccurateOrNull
)

// New returns the conversion between two types, or an error if ClickHouse has none.
// Types that name no zone are in the given one.
func New(from, to *types.Type, mode Mode, zone *calendar.Zone) (Func, error) {
	if from.Plain().Equal(to.Plain()) && mode != AccurateOrNull {
		return func(_ *vector.Arena, v vector.Vector) (vector.Vector, error) { return v, nil }, nil
	}
	return nil, errs.Unsupported("conversion from %s to %s", from, to)
}

// CanFail reports whether the Plain conversion between two types can fail for some value.
func CanFail(from, to *types.Type) bool { return !from.Plain().Equal(to.Plain()) }

// ZoneOf returns the zone that t names, or else the session's.
func ZoneOf(t *types.Type, session *calendar.Zone) (*calendar.Zone, error) {
	if name := t.Bare().Zone; name != "" {
		return calendar.LoadZone(name)
	}
	return session, nil
}
