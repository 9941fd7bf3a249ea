// Package calendar converts between instants, days and civil dates, fast enough to do so per row.
package calendar

// SecondsPerDay is the length of a day without a change of offset.
const SecondsPerDay = 86400

const (
	daysPerEra = 146097 // 400 Gregorian years
	// The arithmetic counts from 1 March of year 0, so that a leap day ends its year.
	daysBeforeEpoch = 719468
)

// Civil returns the date that lies the given days after 1970-01-01.
func Civil(days int64) (year, month, day int) {
	shifted := days + daysBeforeEpoch
	era := FloorDiv(shifted, daysPerEra)
	dayOfEra := uint32(shifted - era*daysPerEra)
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/146096) / 365
	dayOfYear := dayOfEra - (365*yearOfEra + yearOfEra/4 - yearOfEra/100)
	sinceMarch := (5*dayOfYear + 2) / 153
	year, month, day = int(era)*400+int(yearOfEra), int(sinceMarch)+3, int(dayOfYear-(153*sinceMarch+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// Days returns the days from 1970-01-01 to a date. A month or day out of range carries over.
func Days(year, month, day int) int64 {
	months := int64(year)*12 + int64(month) - 3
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
