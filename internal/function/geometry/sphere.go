package geometry

import (
	"math"
	"slices"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/mergetree/mergetree/internal/base/errs"
)

// A direction is a vector from the center of the sphere.
type direction [3]float64

func directionOf(p point) direction {
	sinX, cosX := math.Sincos(p.X * degree)
	sinY, cosY := math.Sincos(p.Y * degree)
	return direction{cosY * cosX, cosY * sinX, sinY}
}

func (u direction) dot(v direction) float64 { return u[0]*v[0] + u[1]*v[1] + u[2]*v[2] }

func (u direction) cross(v direction) direction {
	return direction{u[1]*v[2] - u[2]*v[1], u[2]*v[0] - u[0]*v[2], u[0]*v[1] - u[1]*v[0]}
}

func (u direction) unit() direction {
	length := math.Sqrt(u.dot(u))
	return direction{u[0] / length, u[1] / length, u[2] / length}
}

// fromSphere projects shapes from the sphere's center onto a plane that touches it amid them.
// That makes great circles straight, but serves only one hemisphere.
func fromSphere(shapes []shape) (x, y geom.Geometry, err error) {
	var center direction
	for _, s := range shapes {
		middle := s.middle()
		center = direction{center[0] + middle[0], center[1] + middle[1], center[2] + middle[2]}
	}
	center = center.unit()
	east := directionOf(point{X: math.Atan2(center[1], center[0])/degree + 90})
	north := center.cross(east)
	flat := slices.Clone(shapes)
	for i, s := range shapes {
		flat[i].polygons = nil
		for _, p := range s.polygons {
			rings := make(polygon, len(p))
			for j, r := range p {
				for _, at := range r {
					u := directionOf(at)
					height := u.dot(center)
					if !(height > 1e-6) {
						return x, y, errs.Unsupported("shapes on the sphere that do not lie well within one hemisphere")
					}
					rings[j] = append(rings[j], point{X: u.dot(east) / height, Y: u.dot(north) / height})
				}
			}
			flat[i].polygons = append(flat[i].polygons, rings)
		}
	}
	return onPlane(flat)
}

// middle returns the mean direction of the points.
func (s shape) middle() (sum direction) {
	for r := range s.rings {
		for _, p := range r {
			u := directionOf(p)
			sum = direction{sum[0] + u[0], sum[1] + u[1], sum[2] + u[2]}
		}
	}
	if sum == (direction{}) {
		return sum
	}
	return sum.unit()
}

// distanceOnSphere relies on the nearest points of two shapes that do not meet including a corner.
func distanceOnSphere(shapes []shape) (float64, error) {
	x, y, err := fromSphere(shapes)
	switch {
	case err != nil || geom.Intersects(x, y):
		return 0, err
	case x.IsEmpty() || y.IsEmpty():
		return 0, errEmpty
	}
	least := math.Pi
	for i, s := range shapes {
		for r := range s.rings {
			for _, corner := range r {
				least = min(least, shapes[1-i].arcTo(corner))
			}
		}
	}
	return least, nil
}

// arcTo returns the angle from p to the nearest edge.
func (s shape) arcTo(p point) float64 {
	least, w := math.Pi, directionOf(p)
	for r := range s.rings {
		for from, to := range r.closed().edges {
			u, v := directionOf(from), directionOf(to)
			if normal := u.cross(v).unit(); u.cross(w).dot(normal) > 0 && w.cross(v).dot(normal) > 0 {
				least = min(least, math.Asin(math.Abs(w.dot(normal))))
			}
			least = min(least, arc(p, from))
		}
	}
	return least
}
