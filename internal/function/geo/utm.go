package geo

import (
	"cmp"
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// The series are those of Snyder's "Map Projections: A Working Manual", chapter 8, on WGS 84.
const (
	equatorRadius = 6378137
	flattening    = 1 / 298.257223563
	e2            = flattening * (2 - flattening) // the eccentricity, squared
	secondE2      = e2 / (1 - e2)
	meanArc       = 1 - e2/4 - 3*e2*e2/64 - 5*e2*e2*e2/256

	centralScale  = 0.9996
	falseEasting  = 500_000
	falseNorthing = 10_000_000 // south of the equator

	// bands holds a letter for each 8 degrees from 80° south. The last has 12.
	bands = "CDEFGHJKLMNPQRSTUVWX"
)

// A gridPoint is a position in UTM.
type gridPoint struct {
	easting, northing float64
	zone              int
	north             bool
}

func bandOf(latitude float64) byte { return bands[min(int(latitude+80)/8, len(bands)-1)] }

func zoneOf(longitude, latitude float64) int {
	switch {
	case 56 <= latitude && latitude < 64 && 3 <= longitude && longitude < 12: // Norway
		return 32
	case 72 <= latitude && 0 <= longitude && longitude < 42: // Svalbard
		return 31 + 2*int((longitude+3)/12)
	}
	return min(int((longitude+180)/6)+1, 60)
}

func centralMeridian(zone int) float64 { return float64(6*zone - 183) }

func checkPosition(longitude, latitude float64) error {
	if math.Abs(longitude) <= 180 && -80 <= latitude && latitude <= 84 {
		return nil
	}
	return errors.New("UTM reaches from 80° south to 84° north, and longitudes from -180° to 180°")
}

func checkZone(zone float64) error {
	if 1 <= zone && zone <= 60 {
		return nil
	}
	return errors.New("UTM's zones are from 1 to 60")
}

func project(longitude, latitude float64, zone int) gridPoint {
	phi := latitude * degree
	sin, cos := math.Sincos(phi)
	radius, tan := equatorRadius/math.Sqrt(1-e2*sin*sin), sin/cos
	t, c, a := tan*tan, secondE2*cos*cos, (longitude-centralMeridian(zone))*degree*cos
	arc := equatorRadius * (meanArc*phi - (3*e2/8+3*e2*e2/32+45*e2*e2*e2/1024)*math.Sin(2*phi) +
		(15*e2*e2/256+45*e2*e2*e2/1024)*math.Sin(4*phi) - 35*e2*e2*e2/3072*math.Sin(6*phi))
	p := gridPoint{zone: zone, north: latitude >= 0}
	p.easting = falseEasting + centralScale*radius*a*(1+a*a*((1-t+c)/6+a*a*(5-18*t+t*t+72*c-58*secondE2)/120))
	p.northing = centralScale * (arc + radius*tan*a*a*(0.5+a*a*((5-t+9*c+4*c*c)/24+a*a*(61-58*t+t*t+600*c-330*secondE2)/720)))
	if !p.north {
		p.northing += falseNorthing
	}
	return p
}

func (p gridPoint) position() (longitude, latitude float64) {
	if !p.north {
		p.northing -= falseNorthing
	}
	const n = flattening / (2 - flattening)
	mu := p.northing / centralScale / (equatorRadius * meanArc)
	foot := mu + (3*n/2-27*n*n*n/32)*math.Sin(2*mu) + (21*n*n/16-55*n*n*n*n/32)*math.Sin(4*mu) +
		151*n*n*n/96*math.Sin(6*mu) + 1097*n*n*n*n/512*math.Sin(8*mu)
	sin, cos := math.Sincos(foot)
	w, tan := 1-e2*sin*sin, sin/cos
	t, c, d := tan*tan, secondE2*cos*cos, (p.easting-falseEasting)*math.Sqrt(w)/(equatorRadius*centralScale)
	latitude = foot - tan*w/(1-e2)*d*d*(0.5-d*d*((5+3*t+10*c-4*c*c-9*secondE2)/24-d*d*(61+90*t+298*c+45*t*t-252*secondE2-3*c*c)/720))
	longitude = d * (1 - d*d*((1+2*t+c)/6-d*d*(5-2*c+28*t-3*c*c+8*secondE2+24*t*t)/120)) / cos
	return centralMeridian(p.zone) + longitude/degree, latitude / degree
}

func bindToUTM(b *function.Binding) (*function.Impl, error) {
	floats.Cast(b, 0, 1, 2)
	result := types.NamedTuple([]string{"easting", "northing", "zone", "band"}, []*types.Type{types.Float64, types.Float64, types.UInt8, types.FixedString(1)})
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		read, eastings, northings, zones := floats.Rows(in, len(in.Args)), function.Results[float64](in), function.Results[float64](in), function.Results[uint8](in)
		letters, err := textual.TryBuild(in, in.Rows, func(dst []byte, row int) ([]byte, error) {
			args := read(row)
			zone := float64(zoneOf(args[0], args[1]))
			if len(args) == 3 {
				zone = args[2]
			}
			if err := cmp.Or(checkPosition(args[0], args[1]), checkZone(zone)); err != nil {
				return nil, err
			}
			p := project(args[0], args[1], int(zone))
			eastings[row], northings[row], zones[row] = p.easting, p.northing, uint8(zone)
			return append(dst, bandOf(args[1])), nil
		})
		return &vector.Tuple{Fields: []vector.Vector{vector.Of(eastings...), vector.Of(northings...), vector.Of(zones...), letters}, Rows: in.Rows}, err
	}}, nil
}

func bindFromUTM(b *function.Binding) (*function.Impl, error) {
	return floats.Formula(b, 4, positionType(), func(out, args []float64) error {
		if args[3] != 0 && args[3] != 1 {
			return errors.New("the hemisphere must be 1 for north or 0 for south")
		}
		out[0], out[1] = gridPoint{args[0], args[1], int(args[2]), args[3] == 1}.position()
		return checkZone(args[2])
	}), nil
}
