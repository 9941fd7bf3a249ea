package geo

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// ClickHouse's distances are approximate, from the sixth digit or so. To give the same numbers
// we sample the same functions at the same points, and switch formulas at the same limits.

// diameter is that of the sphere with the area of WGS 84, in meters.
const diameter = 2 * 6371007.180918475

// A model is a shape of the Earth and a unit of distance.
type model struct {
	halfTurn float64 // what a distance is for each radian of half its angle
	// The length of a degree of latitude and of longitude, at a latitude in radians.
	north, east func(latitude float64) float64
}

func sphere(degreeLength float64) model {
	return model{
		halfTurn: 2 * degreeLength / degree,
		north:    func(float64) float64 { return degreeLength },
		east:     func(latitude float64) float64 { return degreeLength * math.Cos(latitude) },
	}
}

func sphereDegrees() model { return sphere(1) }
func sphereMeters() model  { return sphere(diameter * math.Pi / 360) }

// ellipsoidMeters has the series of the FCC's rule 73.208.
func ellipsoidMeters() model {
	return model{
		halfTurn: diameter,
		north:    func(x float64) float64 { return 111132.09 - 566.05*math.Cos(2*x) + 1.20*math.Cos(4*x) },
		east:     func(x float64) float64 { return 111415.13*math.Cos(x) - 94.55*math.Cos(3*x) + 0.12*math.Cos(5*x) },
	}
}

// samples holds a function's values at even steps from 0 to 1. The number of steps is a power of two.
type samples[T vector.Float] []T

func sample[T vector.Float](steps int, f func(share float64) float64) samples[T] {
	s := make(samples[T], steps+1)
	for i := range s {
		s[i] = T(f(float64(i) / float64(steps)))
	}
	return s
}

// at interpolates at a position in steps, moved by some whole ones. It wraps around.
func (s samples[T]) at(position T, offset int) T {
	whole := int(position)
	i := (whole + offset) & (len(s) - 2)
	return s[i] + (s[i+1]-s[i])*(position-T(whole))
}

const (
	circleSteps, arcSteps, latitudeSteps = 1024, 512, 1024
	// flatLongitudes is the difference in degrees below which the Earth counts as flat.
	flatLongitudes = 13
)

// A ruler measures distances with floats of one width.
type ruler[T vector.Float] struct {
	halfTurn                  T
	cosines, arcs             samples[T]
	northSquared, eastSquared samples[T]
}

func newRuler[T vector.Float](m model) *ruler[T] {
	squared := func(length func(float64) float64) samples[T] {
		return sample[T](latitudeSteps, func(share float64) float64 { return math.Pow(length((share-0.5)*math.Pi), 2) })
	}
	return &ruler[T]{
		halfTurn:     T(m.halfTurn),
		cosines:      sample[T](circleSteps, func(share float64) float64 { return math.Cos(2 * math.Pi * share) }),
		arcs:         sample[T](arcSteps, func(share float64) float64 { return math.Asin(math.Sqrt(share)) }),
		northSquared: squared(m.north), eastSquared: squared(m.east),
	}
}

func abs[T vector.Float](x T) T  { return T(math.Abs(float64(x))) }
func sqrt[T vector.Float](x T) T { return T(math.Sqrt(float64(x))) }

func gap[T vector.Float](x, y T) T { return min(abs(x-y), 360-abs(x-y)) }

func (r *ruler[T]) between(lon1, lat1, lon2, lat2 T) T {
	north, east := gap(lat1, lat2), gap(lon1, lon2)
	if east < flatLongitudes {
		middle := (lat1 + lat2 + 180) * latitudeSteps / 360
		return sqrt(r.northSquared.at(middle, 0)*north*north + r.eastSquared.at(middle, 0)*east*east)
	}
	const stepsPerRadian = circleSteps / (2 * math.Pi)
	cos := func(degrees T) T { return r.cosines.at(abs(degrees*degree)*stepsPerRadian, 0) }
	haversine := func(degrees T) T {
		sin := r.cosines.at(abs(degrees*(degree/2))*stepsPerRadian, -circleSteps/4)
		return sin * sin
	}
	return r.halfTurn * r.halfAngle(haversine(north)+cos(lat1)*cos(lat2)*haversine(east))
}

// halfAngle is the arcsine of the square root of a haversine. Its samples serve only where it is nearly straight.
func (r *ruler[T]) halfAngle(h T) T {
	switch {
	case h < 0.122:
		return sqrt(h) * (1 + h*(1.0/6+h*(3.0/40+h*(5.0/112))))
	case h < 0.948:
		return r.arcs.at(h*arcSteps, 0)
	}
	return T(math.Asin(float64(sqrt(h))))
}

func distances[T vector.Float](b *function.Binding, m model, t *types.Type) *function.Impl {
	for i := range b.Args {
		if b.Require(b.Type(i).IsNumber()) {
			b.Cast(i, t)
		}
	}
	r := newRuler[T](m)
	return &function.Impl{Type: t, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		lon1, lat1, lon2, lat2 := function.Values[T](in, 0), function.Values[T](in, 1), function.Values[T](in, 2), function.Values[T](in, 3)
		results := function.Results[T](in)
		for row := range results {
			results[row] = r.between(lon1[row], lat1[row], lon2[row], lat2[row])
		}
		return vector.Of(results...), nil
	}}
}

func bindDistance(of func() model) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if slices.ContainsFunc(b.Types(), types.Float64.Equal) {
			return distances[float64](b, of(), types.Float64), nil
		}
		return distances[float32](b, of(), types.Float32), nil
	}
}
