package bind

import (
	"bytes"
	"fmt"
	"time"

	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
)

// betweenDays reports whether a member of a set spells a time other than midnight where a date
// is wanted. A cast would drop that time, and the member would match a day that it does not equal.
func betweenDays(wanted, given *types.Type, members vector.Vector, i int) (bool, error) {
	wanted, given = wanted.Bare(), given.Bare()
	spellsDate := wanted.IsDate() && given.IsString()
	if !spellsDate && (wanted.Kind != types.KindTuple || given.Kind != types.KindTuple) || vector.IsNull(members, i) {
		return false, nil
	}
	members, i = vector.Locate(members, i)
	if nullable, ok := members.(*vector.Nullable); ok {
		members, i = vector.Locate(nullable.Values, i)
	}
	if spellsDate {
		return hasTimeOfDay(vector.StringAt(members, i))
	}
	for j, field := range members.(*vector.Tuple).Fields {
		if between, err := betweenDays(wanted.Elems[j], given.Elems[j], field, i); between || err != nil {
			return between, err
		}
	}
	return false, nil
}

func hasTimeOfDay(text []byte) (bool, error) {
	clock := text[min(len(text), len(time.DateOnly)):]
	if len(bytes.Trim(clock, " T:.0123456789\x00")) > 0 {
		return false, fmt.Errorf("cannot read %q as a date", text)
	}
	return bytes.ContainsAny(clock, "123456789"), nil
}
