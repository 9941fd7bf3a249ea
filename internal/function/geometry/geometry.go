// Package geometry holds the functions of points, lines and polygons.
//
// As in ClickHouse, an outer ring runs clockwise and repeats its first point. On the sphere,
// coordinates are degrees of longitude and latitude, and the radius is 1.
package geometry

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

type binder = func(*function.Binding) (*function.Impl, error)

func define(names string, arity int, bind binder, doc string) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{arity, arity}, Bind: bind}
}

// takingGeometry hands a function a Geometry as it is, rather than each of its members in turn.
func takingGeometry(def function.Def) function.Def {
	def.Flags |= function.OwnVariants
	return def
}

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Geometry", Defs: slices.Concat(formatDefs(), measureDefs(), relationDefs(), []function.Def{
		define("polygonConvexHullCartesian", 1, bindHull, "The least convex polygon around a polygon."),
		{Names: "pointInPolygon", Doc: "Whether a point lies in a ring and not in the holes after it, or in any of some polygons.", Arity: function.Arity{2, function.Many}, Bind: bindPointInPolygon},
		{Names: "pointInEllipses", Doc: "Whether x and y lie in any of some ellipses, each a center and two half axes.", Arity: function.Arity{6, function.Many}, Bind: bindPointInEllipses},
		define("flipCoordinates", 1, bindFlip, "A shape with x and y swapped."),
	})}
}

func bindFlip(b *function.Binding) (*function.Impl, error) {
	requireShapes(b, 0)
	return &function.Impl{Type: b.Type(0), Total: true, Kernel: func(in *function.Input) (vector.Vector, error) { return flipped(in.Flat(0)), nil }}, nil
}

func flipped(v vector.Vector) vector.Vector {
	if array, ok := v.(*vector.Array); ok {
		return &vector.Array{Offsets: array.Offsets, Elems: flipped(array.Elems)}
	}
	fields := v.(*vector.Tuple).Fields
	return &vector.Tuple{Fields: []vector.Vector{fields[1], fields[0]}, Rows: v.Len()}
}
