package lookup

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Among returns the table for finding values of one type among keys of another.
// A key that the first type cannot hold matches nothing.
func Among(sought, keyType *types.Type, keys vector.Vector, zone *calendar.Zone) (*Table, error) {
	keys, nulls := vector.SplitNulls(nil, vector.Flatten(nil, keys))
	absent := make([]uint8, keys.Len())
	copy(absent, nulls)
	sought, keyType = sought.Bare(), keyType.Bare()
	switch {
	case sought.Kind == types.KindNothing || keyType.Kind == types.KindNothing:
		keys, absent = vector.New(sought), nil
	case !sought.Equal(keyType):
		convert, err := cast.New(keyType, sought, cast.AccurateOrNull, zone)
		if err != nil {
			return nil, err
		}
		if keys, err = convert(nil, keys); err != nil {
			return nil, err
		}
		var lost []uint8
		keys, lost = vector.SplitNulls(nil, keys)
		simd.Or(absent, absent, lost)
	}
	table := New(sought, &vector.Nullable{Nulls: absent, Values: vector.Unwrap(nil, keys)})
	table.null = uint32(slices.Index(nulls, 1) + 1)
	return table, nil
}
