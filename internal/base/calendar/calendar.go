// Package calendar converts between instants, days and civil dates, fast enough to do so per row.
package calendar

// SecondsPerDay is the length of a day without a change of offset.
const SecondsPerDay = 86400

const (
	daysPerEra = 146097 // 400 Gregorian years
	// The arithmetic counts from 1 March of year 0, so that a leap day ends its year.
	daysBeforeEpoch = 719468
)

// Civil returns the date that lies the given days after 1970-01-01. The constants are from Neri
// and Schneider, "Euclidean affine functions and their application to calendar algorithms".
func Civil(days int64) (year, month, day int) {
	shifted := days + daysBeforeEpoch
	if uint64(shifted) >= 1<<29 {
		era := FloorDiv(shifted, daysPerEra)
		year, shifted = int(era)*400, shifted-era*daysPerEra
	}
	quarterDays := 4*uint32(shifted) + 3
	years := 2939745 * uint64(quarterDays%daysPerEra|3) // of the century, with a fraction of 32 bits
	dayOfYear := uint32(years) / (4 * 2939745)
	months := 2141*dayOfYear + 197913 // with a fraction of 16 bits
	isNextYear := (305 - dayOfYear) >> 31
	year += int(100*(quarterDays/daysPerEra) + uint32(years>>32) + isNextYear)
	return year, int(months>>16 - 12*isNextYear), int(months&0xffff/2141 + 1)
}

// Days returns the days from 1970-01-01 to a date. A month or day out of range carries over.
func Days(year, month, day int) int64 {
	months := int64(year)*12 + int64(month) - 3
	if uint64(months) < 1<<20 { // dividing without sign is cheaper
		years := uint32(months) / 12
		sinceMarch, centuries := uint32(months)-12*years, years/100
		return int64(years*1461/4-centuries+centuries/4+(153*sinceMarch+2)/5) + int64(day) - 1 - daysBeforeEpoch
	}
	years := FloorDiv(months, 12)
	dayOfYear := (153*(months-years*12)+2)/5 + int64(day) - 1
	return years*365 + FloorDiv(years, 4) - FloorDiv(years, 100) + FloorDiv(years, 400) + dayOfYear - daysBeforeEpoch
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	return int(Days(year, month+1, 1) - Days(year, month, 1))
}

// FloorDiv divides by a positive number and rounds towards minus infinity.
func FloorDiv(x, divisor int64) int64 {
	if x < 0 {
		return (x+1)/divisor - 1
	}
	return x / divisor
}
