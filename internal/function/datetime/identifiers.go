package datetime

import (
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// snowflakeShift is how many bits follow the milliseconds in a Snowflake ID: 10 for the machine and 12 for a counter.
const snowflakeShift = 22

// identifiers returns the functions of identifiers that begin with a time.
func identifiers() []function.Def {
	const fresh = function.Volatile | function.Total | function.OwnNulls
	return []function.Def{
		{Names: "snowflakeIDToDateTime", Doc: "The second in a Snowflake ID.", Arity: function.Arity{1, 3}, Flags: function.Total, Bind: bindFromSnowflake(0)},
		{Names: "snowflakeIDToDateTime64", Doc: "The millisecond in a Snowflake ID.", Arity: function.Arity{1, 3}, Flags: function.Total, Bind: bindFromSnowflake(3)},
		{Names: "dateTimeToSnowflakeID", Doc: "The first Snowflake ID of a DateTime.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindToSnowflake(types.KindDateTime)},
		{Names: "dateTime64ToSnowflakeID", Doc: "The first Snowflake ID of a DateTime64.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindToSnowflake(types.KindDateTime64)},
		{Names: "generateSnowflakeID", Doc: "A new Snowflake ID.", Arity: function.Arity{0, 2}, Flags: fresh, Bind: bindNewSnowflake},
		{Names: "UUIDv7ToDateTime", Doc: "The millisecond in a UUID of version 7.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindFromUUID},
		{Names: "dateTimeToUUIDv7", Doc: "A new UUID of version 7 for a time.", Arity: function.Arity{1, 1}, Flags: function.Volatile | function.Total, Bind: bindToUUID},
		{Names: "generateUUIDv7", Doc: "A new UUID of version 7.", Arity: function.Arity{0, 1}, Flags: fresh, Bind: bindNewUUID},
	}
}

// epochOf returns the optional second argument, in milliseconds since 1970.
func epochOf(b *function.Binding) int64 {
	if len(b.Args) > 1 && b.Require(b.Type(1).IsUnsigned()) {
		return b.ConstInt(1)
	}
	return 0
}

func bindFromSnowflake(scale int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).Kind == types.KindUInt64)
		epoch := epochOf(b)
		zone, _ := zoneOf(b, 2, "")
		milliseconds := func(id uint64) int64 { return int64(id>>snowflakeShift) + epoch }
		if scale > 0 {
			return &function.Impl{Type: types.DateTime64(scale, zone), Kernel: function.Map(milliseconds)}, nil
		}
		return &function.Impl{Type: types.DateTimeIn(zone), Kernel: function.Map(func(id uint64) uint32 { return uint32(milliseconds(id) / 1000) })}, nil
	}
}

func bindToSnowflake(kind types.Kind) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Type(0).Kind != kind {
			return nil, function.ErrTypes
		}
		scale, epoch := max(b.Type(0).Scale, 3), epochOf(b)
		b.Cast(0, types.DateTime64(scale, ""))
		perMillisecond := calendar.TicksPerSecond(scale - 3)
		return &function.Impl{Type: types.UInt64, Kernel: function.Map(func(ticks int64) uint64 {
			return uint64(calendar.FloorDiv(ticks+perMillisecond/2, perMillisecond)-epoch) << snowflakeShift
		})}, nil
	}
}

// A counter numbers identifiers: the milliseconds since 1970, then 12 bits that count within one.
type counter struct{ next atomic.Uint64 }

const counterBits = 12

var snowflakes, uuids counter

// take reserves n numbers, which are above all earlier ones, and returns the first.
func (c *counter) take(n int) uint64 {
	for {
		seen := c.next.Load()
		if first := max(seen, uint64(time.Now().UnixMilli())<<counterBits); c.next.CompareAndSwap(seen, first+uint64(n)) {
			return first
		}
	}
}

func bindNewSnowflake(b *function.Binding) (*function.Impl, error) {
	var machine uint64
	if len(b.Args) == 2 {
		machine = uint64(b.ConstInt(1)) % (1 << (snowflakeShift - counterBits))
	}
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		ids, first := function.Results[uint64](in), snowflakes.take(in.Rows)
		for i := range ids {
			n := first + uint64(i)
			ids[i] = n>>counterBits<<snowflakeShift | machine<<counterBits | n%(1<<counterBits)
		}
		return vector.Of(ids...), nil
	}}, nil
}

// uuidOf returns a UUID of version 7 for the number of a counter.
func uuidOf(n uint64) wide.Uint128 {
	const version, variant = 7 << 12, 2 << 62
	return wide.Uint128{n>>counterBits<<16 | version | n%(1<<counterBits), variant | rand.Uint64()>>2}
}

func bindNewUUID(*function.Binding) (*function.Impl, error) {
	return &function.Impl{Type: types.UUID, Kernel: func(in *function.Input) (vector.Vector, error) {
		ids, first := function.Results[wide.Uint128](in), uuids.take(in.Rows)
		for i := range ids {
			ids[i] = uuidOf(first + uint64(i))
		}
		return vector.Of(ids...), nil
	}}, nil
}

func bindToUUID(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindDateTime)
	return &function.Impl{Type: types.UUID, Kernel: function.Map(func(seconds uint32) wide.Uint128 {
		return uuidOf(uint64(seconds)*1000<<counterBits | rand.Uint64N(1<<counterBits))
	})}, nil
}

func bindFromUUID(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindUUID)
	zone, _ := zoneOf(b, 1, "")
	return &function.Impl{Type: types.DateTime64(3, zone), Kernel: function.Map(func(id wide.Uint128) int64 {
		if id[0]>>12&0xf != 7 {
			return 0
		}
		return int64(id[0] >> 16)
	})}, nil
}
