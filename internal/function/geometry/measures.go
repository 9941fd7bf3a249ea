package geometry

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

const degree = math.Pi / 180

func measureDefs() (defs []function.Def) {
	for _, m := range []struct {
		name, doc string
		ofRing    func(ring) float64
	}{
		{"AreaCartesian", "The area on the plane, negative if a ring runs the other way.", ring.area},
		{"AreaSpherical", "The area on the sphere, negative if a ring runs the other way.", ring.sphericalArea},
		{"PerimeterCartesian", "The length of the rings on the plane.", func(r ring) float64 { return r.length(planarDistance) }},
		{"PerimeterSpherical", "The length of the rings on the sphere.", func(r ring) float64 { return r.length(arc) }},
	} {
		bind := measured(types.Float64, func(shapes []shape) (sum float64, _ error) {
			for r := range shapes[0].rings {
				if !shapes[0].kind.isLine() {
					sum += m.ofRing(r)
				}
			}
			return sum, nil
		})
		defs = append(defs, define("polygon"+m.name, 1, bind, m.doc), takingGeometry(define(strings.ToLower(m.name[:1])+m.name[1:], 1, bind, m.doc)))
	}
	return defs
}

func planarDistance(p, q point) float64 { return p.Sub(q).Length() }

// arc returns the angle between two points on the sphere.
func arc(p, q point) float64 {
	haversine := func(degrees float64) float64 { return math.Pow(math.Sin(degrees*degree/2), 2) }
	return 2 * math.Asin(math.Sqrt(haversine(p.Y-q.Y)+math.Cos(p.Y*degree)*math.Cos(q.Y*degree)*haversine(p.X-q.X)))
}

// length, like the areas, leaves an open ring open, as ClickHouse does.
func (r ring) length(distance func(p, q point) float64) (sum float64) {
	for from, to := range r.edges {
		sum += distance(from, to)
	}
	return sum
}

// leastRing is the fewest points that enclose an area.
const leastRing = 4

func (r ring) area() (sum float64) {
	if len(r) < leastRing {
		return 0
	}
	for from, to := range r.edges {
		sum += (from.X + to.X) * (from.Y - to.Y)
	}
	return sum / 2
}

// sphericalArea adds up the areas between each edge and the equator.
func (r ring) sphericalArea() (sum float64) {
	if len(r) < leastRing {
		return 0
	}
	halfTan := func(degrees float64) float64 { return math.Tan(degrees * degree / 2) }
	east := func(p point) float64 { return p.X - 360*math.Floor(p.X/360) }
	crossings := 0 // of the prime meridian
	for from, to := range r.edges {
		y1, y2 := halfTan(from.Y), halfTan(to.Y)
		sum += 2 * math.Atan((y1+y2)/(1+y1*y2)*halfTan(to.X-from.X))
		crossings += int(numeric.Flag(math.Abs(east(from)-east(to)) > 180 && min(east(from), east(to)) < 180 && max(east(from), east(to)) > 180))
	}
	if crossings%2 == 1 { // the ring goes round a pole
		return sum - math.Copysign(2*math.Pi*float64(1+crossings/2), sum)
	}
	return sum
}
