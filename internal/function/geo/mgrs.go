package geo

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A military grid reference is a zone, a band, two letters for a square of 100 km, and as many digits
// of easting as of northing. Three zones in turn share the columns' letters, and the rows' repeat every 2,000 km.
const (
	squareSize    = 100_000
	columnLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ"
	rowLetters    = "ABCDEFGHJKLMNPQRSTUV"
	mostDigits    = 5
)

func columnsOf(zone int) string { return columnLetters[(zone-1)%3*8:][:8] }
func firstRowOf(zone int) int   { return 5 * (1 - zone%2) }

func bindToMGRS(b *function.Binding) (*function.Impl, error) {
	floats.Cast(b, 0, 1)
	textual.CastIntegers(b, 2)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		read, digits := floats.Rows(in, 2), textual.OptionalInts(in, 2, mostDigits)
		return textual.TryBuild(in, 15*in.Rows, func(dst []byte, row int) ([]byte, error) {
			args := read(row)
			if uint64(digits[row]) > mostDigits {
				return nil, fmt.Errorf("geoToMGRS: the digits must be from 0 to %d", mostDigits)
			}
			if err := checkPosition(args[0], args[1]); err != nil {
				return nil, err
			}
			return appendMGRS(dst, args[0], args[1], int(digits[row])), nil
		})
	}}, nil
}

func appendMGRS(dst []byte, longitude, latitude float64, digits int) []byte {
	p := project(longitude, latitude, zoneOf(longitude, latitude))
	east, north := int(p.easting), int(p.northing)
	dst = append(strconv.AppendInt(dst, int64(p.zone), 10),
		bandOf(latitude), columnsOf(p.zone)[east/squareSize-1], rowLetters[(north/squareSize+firstRowOf(p.zone))%len(rowLetters)])
	for _, meters := range [2]int{east, north} {
		dst = text.AppendPadded(dst, int64(meters%squareSize), mostDigits)[:len(dst)+digits]
	}
	return dst
}

func bindFromMGRS(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	return floats.Build(positionType(), func(in *function.Input) func([]float64, int) error {
		column := in.Strings(0)
		return func(out []float64, row int) error {
			p, ok := parseMGRS(strings.ToUpper(strings.Join(strings.Fields(view.String(column.At(row))), "")))
			if !ok {
				return fmt.Errorf("MGRSToGeo: %.40q is not a grid reference", column.At(row))
			}
			out[0], out[1] = p.position()
			return nil
		}
	}), nil
}

func parseMGRS(s string) (p gridPoint, ok bool) {
	const numerals = "0123456789"
	letters := strings.TrimLeft(s, numerals)
	zone, err := strconv.Atoi(s[:len(s)-len(letters)])
	if err != nil || checkZone(float64(zone)) != nil || len(letters) < 3 {
		return p, false
	}
	band, column, row := strings.IndexByte(bands, letters[0]), strings.IndexByte(columnsOf(zone), letters[1]), strings.IndexByte(rowLetters, letters[2])
	digits := letters[3:]
	if min(band, column, row) < 0 || len(digits)%2 != 0 || len(digits) > 2*mostDigits || strings.Trim(digits, numerals) != "" {
		return p, false
	}
	center := func(digits string) float64 {
		n, _ := strconv.Atoi(digits) // none is 0
		return (float64(n) + 0.5) * math.Pow10(mostDigits-len(digits))
	}
	p = gridPoint{zone: zone, north: letters[0] >= 'N', easting: float64((column+1)*squareSize) + center(digits[:len(digits)/2])}
	p.northing = float64((row-firstRowOf(zone))*squareSize) + center(digits[len(digits)/2:])
	// Of the rows with that letter, the one nearest to the middle of the band is meant.
	const period = squareSize * float64(len(rowLetters))
	p.northing += period * math.Round((project(centralMeridian(zone), float64(8*band-76), zone).northing-p.northing)/period)
	return p, true
}
