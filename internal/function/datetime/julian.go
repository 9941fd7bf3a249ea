package datetime

import (
	"errors"
	"slices"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// julianEpoch is the modified Julian day of 1970-01-01.
const julianEpoch = 40587

func julianDays() (defs []function.Def) {
	for _, suffix := range [...]string{"", "OrNull"} {
		defs = append(defs, function.Def{
			Names: "toModifiedJulianDay" + suffix, Doc: "Counts the days from 1858-11-17 to a date written as YYYY-MM-DD.", Arity: function.Arity{1, 1},
			Bind: func(b *function.Binding) (*function.Impl, error) {
				b.Require(b.Type(0).IsString())
				return parsing(types.Int32, readJulianDays, suffix), nil
			},
		}, function.Def{
			Names: "fromModifiedJulianDay" + suffix, Doc: "Is the inverse of toModifiedJulianDay" + suffix + ".", Arity: function.Arity{1, 1},
			Bind: bindFromJulianDay(suffix != ""),
		})
	}
	return defs
}

func readJulianDays(a *vector.Arena, strings *vector.Strings) (vector.Vector, []uint8) {
	days, bad := vector.Zeros[int32](a, strings.Len()), vector.Zeros[uint8](a, strings.Len())
	for i := range days {
		if date, err := time.Parse(time.DateOnly, string(strings.At(i))); err == nil {
			days[i] = int32(date.Unix()/day + julianEpoch)
		} else {
			bad[i] = 1
		}
	}
	return vector.Of(days...), bad
}

func bindFromJulianDay(orNull bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsInteger())
		b.Cast(0, types.Int64)
		result := types.String
		if orNull {
			result = types.Nullable(result)
		}
		return &function.Impl{Type: result, Total: orNull, Kernel: func(in *function.Input) (vector.Vector, error) {
			dates, bad := vector.NewStrings(in.Arena, in.Rows, in.Rows*len(time.DateOnly)), vector.Zeros[uint8](in.Arena, in.Rows)
			for i, days := range function.Values[int64](in, 0) {
				if days -= julianEpoch; days < yearZero || days > calendar.MaxDateTime64/day {
					bad[i] = 1
				}
				dates.Data = text.AppendDate(dates.Data, days)
				dates.EndRow()
			}
			if orNull {
				return &vector.Nullable{Nulls: bad, Values: dates}, nil
			}
			if slices.Contains(bad, 1) {
				return nil, errors.New("a day is outside the years 0 to 9999")
			}
			return dates, nil
		}}, nil
	}
}
