package geometry

import (
	"cmp"
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func westmost(p, q point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) }

func bindHull(b *function.Binding) (*function.Impl, error) {
	requirePolygons(b)
	return ofShapes(b, 1, kindPolygon.sqlType(), func(dst vector.Builder, shapes []shape, _ *function.Input, _ int) error {
		var outer ring
		for _, p := range shapes[0].polygons {
			if len(p) > 0 {
				outer = append(outer, p[0]...)
			}
		}
		shape{kindPolygon, []polygon{{outer.hull()}}}.appendTo(dst)
		return nil
	}), nil
}

// hull runs clockwise from the westmost point. That of a point or a line is padded to the length of a ring.
func (r ring) hull() ring {
	if len(r) == 0 {
		return nil
	}
	first, g := slices.MinFunc(r, westmost), r.planar().ConvexHull()
	if !g.IsPolygon() {
		return ring{first, slices.MaxFunc(r, westmost), first, first}
	}
	coordinates := g.ForceCW().DumpCoordinates()
	corners := make(ring, coordinates.Length()-1)
	for i := range corners {
		corners[i] = coordinates.GetXY(i)
	}
	start := slices.Index(corners, first)
	return slices.Concat(corners[start:], corners[:start+1])
}
