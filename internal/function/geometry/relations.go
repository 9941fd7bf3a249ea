package geometry

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func relationDefs() []function.Def {
	intersects := func(x, y geom.Geometry) (bool, error) { return geom.Intersects(x, y), nil }
	return []function.Def{
		define("polygonsIntersectCartesian", 2, relation(onPlane, intersects), "Whether two polygons share a point on the plane."),
		define("polygonsIntersectSpherical", 2, relation(fromSphere, intersects), "Whether two polygons share a point on the sphere."),
		define("geometryIntersectCartesian", 2, relation(onPlane, intersects), "Whether two shapes share a point on the plane."),
		define("geometryIntersectSpherical", 2, relation(fromSphere, intersects), "Whether two shapes share a point on the sphere."),
		define("polygonsWithinCartesian", 2, relation(onPlane, geom.Within), "Whether a polygon lies within another on the plane."),
		define("polygonsWithinSpherical", 2, relation(fromSphere, geom.Within), "Whether a polygon lies within another on the sphere."),
		define("polygonsEqualsCartesian", 2, relation(onPlane, geom.Equals), "Whether two polygons cover the same points."),
		define("polygonsDistanceCartesian", 2, measured(types.Float64, distanceOnPlane), "The least distance between two polygons on the plane."),
		define("polygonsDistanceSpherical", 2, measured(types.Float64, distanceOnSphere), "The least distance between two polygons on the sphere."),
	}
}

func (r ring) planar() geom.LineString {
	coordinates := make([]float64, 0, 2*len(r))
	for _, p := range r {
		coordinates = append(coordinates, p.X, p.Y)
	}
	return geom.NewLineString(geom.NewSequence(coordinates, geom.DimXY))
}

// planar returns s as the library has it, with its rings closed.
func (s shape) planar() geom.Geometry {
	if s.kind == kindPoint {
		return s.polygons[0][0][0].AsPoint().AsGeometry()
	}
	var polygons []geom.Polygon
	for _, p := range s.polygons {
		var lines []geom.LineString
		for _, r := range p {
			if !s.kind.isLine() {
				r = r.closed()
			}
			if len(r) > 0 {
				lines = append(lines, r.planar())
			}
		}
		if s.kind.isLine() {
			return geom.NewMultiLineString(lines).AsGeometry()
		}
		polygons = append(polygons, geom.NewPolygon(lines))
	}
	return geom.NewMultiPolygon(polygons).AsGeometry()
}

// valid is planar for a shape that has a meaning: one whose rings, say, do not cross.
func (s shape) valid() (geom.Geometry, error) {
	g := s.planar()
	if err := g.Validate(); err != nil {
		return g, fmt.Errorf("the %s is not valid: %w", s.kind, err)
	}
	return g, nil
}

// A flattening puts two shapes on one plane.
type flattening func(shapes []shape) (x, y geom.Geometry, err error)

func onPlane(shapes []shape) (x, y geom.Geometry, err error) {
	x, xErr := shapes[0].valid()
	y, yErr := shapes[1].valid()
	return x, y, cmp.Or(xErr, yErr)
}

func relation(flatten flattening, holds func(x, y geom.Geometry) (bool, error)) binder {
	return measured(types.UInt8, func(shapes []shape) (uint8, error) {
		x, y, err := flatten(shapes)
		if err != nil {
			return 0, err
		}
		ok, err := holds(x, y)
		return numeric.Flag(ok), err
	})
}

var errEmpty = errors.New("an empty shape has no distance")

func distanceOnPlane(shapes []shape) (float64, error) {
	x, y, err := onPlane(shapes)
	if err != nil {
		return 0, err
	}
	if distance, ok := geom.Distance(x, y); ok {
		return distance, nil
	}
	return 0, errEmpty
}
