package geo

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/function/textual"
)

const (
	geohashDigits  = "0123456789bcdefghjkmnpqrstuvwxyz"
	longestGeohash = 12
	mostGeohashes  = 10_000_000 // in one box
)

func geohashLength(wanted float64) int {
	if 1 <= wanted && wanted <= longestGeohash {
		return int(wanted)
	}
	return longestGeohash
}

// A cell is what is left of the Earth after some bits of a geohash, which halve longitude and latitude in turn.
type cell struct {
	center, reach [2]float64
	axis          int
}

func wholeEarth() cell { return cell{reach: [2]float64{180, 90}} }

func (c *cell) halve(upper uint8) {
	c.reach[c.axis] /= 2
	c.center[c.axis] += c.reach[c.axis] * (2*float64(upper) - 1)
	c.axis ^= 1
}

func appendGeohash(dst []byte, position [2]float64, length int) []byte {
	c := wholeEarth()
	for range length {
		var digit uint8
		for range 5 {
			upper := numeric.Flag(position[c.axis] >= c.center[c.axis])
			digit = digit<<1 | upper
			c.halve(upper)
		}
		dst = append(dst, geohashDigits[digit])
	}
	return dst
}

func bindEncodeGeohash(b *function.Binding) (*function.Impl, error) {
	floats.Cast(b, 0, 1, 2)
	return &function.Impl{Type: types.String, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		read := floats.Rows(in, len(in.Args))
		return textual.Build(in, longestGeohash*in.Rows, func(dst []byte, row int) []byte {
			args, length := read(row), longestGeohash
			if len(args) == 3 {
				length = geohashLength(args[2])
			}
			return appendGeohash(dst, [2]float64(args), length)
		}), nil
	}}, nil
}

// decodeGeohashes takes a byte that is no digit as the last digit, as ClickHouse does.
func decodeGeohashes(in *function.Input) (vector.Vector, error) {
	column, longitudes, latitudes := in.Strings(0), function.Results[float64](in), function.Results[float64](in)
	for row := range in.Rows {
		c, s := wholeEarth(), column.At(row)
		for _, b := range s[:min(len(s), longestGeohash)] {
			for digit, bit := strings.IndexByte(geohashDigits, b), 4; bit >= 0; bit-- {
				c.halve(uint8(digit >> bit & 1))
			}
		}
		longitudes[row], latitudes[row] = c.center[0], c.center[1]
	}
	return &vector.Tuple{Fields: []vector.Vector{vector.Of(longitudes...), vector.Of(latitudes...)}, Rows: in.Rows}, nil
}

func bindGeohashesInBox(b *function.Binding) (*function.Impl, error) {
	floats.Cast(b, 0, 1, 2, 3, 4)
	return &function.Impl{Type: types.Array(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
		read, hashes, offsets := floats.Rows(in, 5), vector.NewStrings(in.Arena, in.Rows, 0), vector.Zeros[int](in.Arena, in.Rows+1)
		for row := range in.Rows {
			args := read(row)
			if err := addCovering(hashes, [2]float64(args), [2]float64(args[2:]), geohashLength(args[4])); err != nil {
				return nil, err
			}
			textual.Guard(in.Arena, hashes.Data)
			offsets[row+1] = hashes.Len()
		}
		return &vector.Array{Offsets: offsets, Elems: hashes}, nil
	}}, nil
}

func addCovering(hashes *vector.Strings, low, high [2]float64, length int) error {
	if !(low[0] <= high[0] && low[1] <= high[1]) {
		return nil
	}
	var first, step, count [2]float64
	for axis, reach := range wholeEarth().reach {
		step[axis] = math.Ldexp(2*reach, -(5*length+1-axis)/2)
		first[axis] = math.Floor(min(max(low[axis], -reach), reach) / step[axis])
		count[axis] = math.Ceil(min(max(high[axis], -reach), reach)/step[axis]) - first[axis]
	}
	if count[0]*count[1] > mostGeohashes {
		return errs.Limit("geohashesInBox gives at most %d geohashes", mostGeohashes)
	} else if count[0]*count[1] == 0 {
		count = [2]float64{1, 1}
	}
	for x := range int(count[0]) {
		for y := range int(count[1]) {
			hashes.Data = appendGeohash(hashes.Data, [2]float64{(first[0] + float64(x)) * step[0], (first[1] + float64(y)) * step[1]}, length)
			hashes.EndRow()
		}
	}
	return nil
}
