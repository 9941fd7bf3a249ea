// Package cast converts vectors from one type to another, as ClickHouse's CAST does.
//
// A conversion never stops at a bad value: it marks the row and goes on. So it may be given
// what lies under NULL or in unused dictionary entries, and only the outermost layer decides
// whether a marked row is an error or a NULL.
package cast

import (
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Func converts a vector in any encoding. Its result may share v's memory.
// It is safe for concurrent use.
type Func func(a *vector.Arena, v vector.Vector) (vector.Vector, error)

// A Mode says what becomes of values that the target type does not have.
type Mode uint8

// From AccurateOrNull on, no value is an error, and the result is always a *vector.Nullable
// around the target type, also where that is a Tuple or an Array.
const (
	// Plain is CAST: numbers wrap or are cut, and text that does not parse is an
	// error, or NULL if the target is Nullable.
	Plain Mode = iota
	// Accurate is accurateCast: a number that would change is an error, though decimals
	// and times may lose their last digits.
	Accurate
	// AccurateOrNull gives NULL for any number that would change. It suits the constants of IN.
	AccurateOrNull
	// FitOrNull gives NULL where Accurate fails. It is the function accurateCastOrNull.
	FitOrNull
	// ParseOrNull is toDateTimeOrNull and its kin, which know only the basic spelling of times.
	ParseOrNull
)

// New returns the conversion between two types, or an error if ClickHouse has none.
// Types that name no zone are in the given one.
func New(from, to *types.Type, mode Mode, zone *calendar.Zone) (Func, error) {
	return NewWith(from, to, mode, text.In(zone))
}

// NewWith is New with the options by which a container becomes a string.
func NewWith(from, to *types.Type, mode Mode, options text.Options) (Func, error) {
	p := planner{mode, options.Zone, options.Output}
	if mode >= AccurateOrNull {
		c, err := p.plan(from, types.Nullable(to.Bare()))
		if err != nil {
			return nil, err
		}
		return func(a *vector.Arena, v vector.Vector) (vector.Vector, error) {
			result, _ := c.orNull().apply(a, v)
			return vector.Unwrap(a, result), nil
		}, nil
	}
	c, err := p.plan(from, to)
	if err != nil {
		return nil, err
	}
	return func(a *vector.Arena, v vector.Vector) (vector.Vector, error) {
		result, bad := c.apply(a, v)
		if row := slices.Index(bad, 1); row >= 0 {
			return nil, fmt.Errorf("cannot convert %s from %s to %s", text.Excerpt(from, v, row, p.zone), from, to)
		}
		return result, nil
	}, nil
}

// CanFail reports whether the Plain conversion between two types can fail for some value.
func CanFail(from, to *types.Type) bool {
	c, err := planner{Plain, calendar.UTC, settings.DefaultOutput}.plan(from, to)
	return err != nil || c.partial
}

// An Order reports whether a conversion keeps the order, not strictly, of all values between two.
// These are flat and not NULL; nil stands for no bound.
type Order func(low, high vector.Vector) bool

// OrderOf returns the Order of the Plain conversion between two types, or nil if it keeps none.
func OrderOf(from, to *types.Type, zone *calendar.Zone) Order {
	c, err := planner{Plain, zone, settings.DefaultOutput}.plan(from.Bare(), to.Bare())
	if err != nil || c.partial && from.Bare().IsString() {
		return nil
	}
	return c.order
}

// ZoneOf returns the zone that t names, or else the session's.
func ZoneOf(t *types.Type, session *calendar.Zone) (*calendar.Zone, error) {
	return text.ZoneOf(t, session)
}
