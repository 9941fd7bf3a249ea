package types

import "strings"

// A Unit is what an interval counts.
type Unit uint8

// The units, from the shortest.
const (
	Nanosecond Unit = iota
	Microsecond
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
)

var unitNames = [...]string{
	"Nanosecond", "Microsecond", "Millisecond", "Second", "Minute", "Hour", "Day", "Week", "Month", "Quarter", "Year",
}

func (u Unit) String() string { return unitNames[u] }

// ParseUnit returns the unit with a singular name, in any case.
func ParseUnit(name string) (Unit, bool) {
	for unit, known := range unitNames {
		if strings.EqualFold(name, known) {
			return Unit(unit), true
		}
	}
	return 0, false
}
