package calendar

// The ranges of ClickHouse's types of date and time.
const (
	MaxDate     = 1<<16 - 1 // 2149-06-06
	MaxDateTime = 1<<32 - 1 // 2106-02-07 06:28:15

	MinDate32 = -25567 // 1900-01-01
	MaxDate32 = 120529 // 2299-12-31

	MinDateTime64 = -62167219200 // 0000-01-01 00:00:00, in seconds
	MaxDateTime64 = 253402300799 // 9999-12-31 23:59:59

	MaxTime = 1000*3600 - 1 // 999:59:59, on either side of zero
)

// ClampDate32 returns the nearest day that a Date32 has.
func ClampDate32(days int64) int64 { return min(max(days, MinDate32), MaxDate32) }

// TicksPerSecond returns ten to the power of a scale from 0 to 9.
func TicksPerSecond(scale int) int64 {
	return [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}[scale]
}

// FloorMod returns what FloorDiv leaves, which is never negative.
func FloorMod(x, divisor int64) int64 { return x - FloorDiv(x, divisor)*divisor }
