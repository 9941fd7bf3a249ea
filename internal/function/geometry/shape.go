package geometry

import (
	"errors"
	"slices"
	"strings"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// A kind is one of the geometry types.
type kind uint8

const (
	kindNull kind = iota // of a Geometry
	kindPoint
	kindLineString
	kindRing
	kindMultiLineString
	kindPolygon
	kindMultiPolygon
)

func (k kind) String() string {
	return [...]string{"Geometry", "Point", "LineString", "Ring", "MultiLineString", "Polygon", "MultiPolygon"}[k]
}

// depth returns how many arrays lie around the points.
func (k kind) depth() int { return int(k) / 2 }

func (k kind) isLine() bool { return k == kindLineString || k == kindMultiLineString }

// sqlType is Geometry for kindNull.
func (k kind) sqlType() *types.Type {
	t, _ := types.Parse(k.String()) // each is the name of a type
	return t
}

// kindOf takes arrays without a name for rings and polygons. It returns kindNull for a type that is no shape.
func kindOf(t *types.Type) kind {
	depth, inner := 0, t
	for ; inner.Kind == types.KindArray; inner = inner.Elem() {
		depth++
	}
	switch {
	case inner.Kind != types.KindTuple || len(inner.Elems) != 2 || !inner.Elems[0].IsNative() || !inner.Elems[1].IsNative() || depth > 3:
		return kindNull
	case t.Label == kindLineString.String() || t.Label == kindMultiLineString.String():
		return kind(2 * depth)
	}
	return min(kind(2*depth+1), kindMultiPolygon)
}

func requireShapes(b *function.Binding, positions ...int) {
	for _, i := range positions {
		b.Require(b.Type(i).Label == kindNull.String() || kindOf(b.Type(i)) != kindNull)
	}
}

type (
	point   = geom.XY
	ring    []point // or a line
	polygon []ring  // or several lines
)

// A shape is a value of any kind, as if it lay as deep as a MultiPolygon's points.
type shape struct {
	kind     kind
	polygons []polygon
}

func (s shape) rings(yield func(ring) bool) {
	for _, p := range s.polygons {
		for _, r := range p {
			if !yield(r) {
				return
			}
		}
	}
}

func (r ring) edges(yield func(from, to point) bool) {
	for i := 1; i < len(r); i++ {
		if !yield(r[i-1], r[i]) {
			return
		}
	}
}

func (r ring) closed() ring {
	if len(r) > 2 && r[0] != r[len(r)-1] {
		return append(slices.Clip(r), r[0])
	}
	return r
}

// A column reads the shapes of a vector.
type column struct {
	kind    kind
	offsets [3][]int // of the polygons, rings and points; nil at a depth that the kind lacks
	points  []point

	constant bool
	variant  *vector.Variant
	members  []*column
}

func newColumn(a *vector.Arena, t *types.Type, v vector.Vector) *column {
	c := &column{kind: kindOf(t)}
	if constant, ok := v.(*vector.Const); ok {
		v, c.constant = constant.Value, true
	}
	if c.variant, _ = vector.Unwrap(a, v).(*vector.Variant); c.variant != nil {
		for i, member := range c.variant.Members {
			c.members = append(c.members, newColumn(a, c.variant.Types[i], member))
		}
		return c
	}
	for level := len(c.offsets) - c.kind.depth(); level < len(c.offsets); level++ {
		array := vector.Unwrap(a, v).(*vector.Array)
		c.offsets[level], v = array.Offsets, array.Elems
	}
	xs, ys := numeric.As[float64](a, vector.Field(a, v, 0)), numeric.As[float64](a, vector.Field(a, v, 1))
	c.points = make([]point, len(xs))
	for i := range xs {
		c.points[i] = point{X: xs[i], Y: ys[i]}
	}
	return c
}

func (c *column) span(level, i int) (from, to int) {
	if c.offsets[level] == nil {
		return i, i + 1
	}
	return c.offsets[level][i], c.offsets[level][i+1]
}

// at returns a row, whose points must not be changed.
func (c *column) at(row int) shape {
	if c.constant {
		row = 0
	}
	if c.variant != nil {
		if tag := c.variant.Tags[row]; tag != vector.NullTag {
			return c.members[tag].at(int(c.variant.Index[row]))
		}
		return shape{}
	}
	s := shape{kind: c.kind}
	for i, end := c.span(0, row); i < end; i++ {
		var p polygon
		for j, end := c.span(1, i); j < end; j++ {
			from, to := c.span(2, j)
			p = append(p, c.points[from:to])
		}
		s.polygons = append(s.polygons, p)
	}
	return s
}

func (s shape) check() error {
	for r := range s.rings {
		if slices.ContainsFunc(r, func(p point) bool { return p.X-p.X != 0 || p.Y-p.Y != 0 }) {
			return errors.New("a point's coordinates must be finite")
		}
	}
	return nil
}

// appendTo appends s to a builder of its kind's type, or of Geometry.
func (s shape) appendTo(dst vector.Builder) {
	if variant, ok := dst.(*vector.Variant); ok {
		t := s.kind.sqlType()
		one := vector.New(t)
		s.appendTo(one)
		variant.Add(t, one, 0)
		return
	}
	var arrays [3]*vector.Array
	var inner vector.Vector = dst
	for level := len(arrays) - s.kind.depth(); level < len(arrays); level++ {
		arrays[level] = inner.(*vector.Array)
		inner = arrays[level].Elems
	}
	end := func(level int) {
		if array := arrays[level]; array != nil {
			array.Offsets = append(array.Offsets, array.Elems.Len())
		}
	}
	points := inner.(*vector.Tuple)
	xs, ys := points.Fields[0].(*vector.Fixed[float64]), points.Fields[1].(*vector.Fixed[float64])
	for _, p := range s.polygons {
		for _, r := range p {
			for _, at := range r {
				xs.Values, ys.Values, points.Rows = append(xs.Values, at.X), append(ys.Values, at.Y), points.Rows+1
			}
			end(2)
		}
		end(1)
	}
	end(0)
}

// ofShapes returns the function of the first n arguments, which are shapes, whose results add appends.
func ofShapes(b *function.Binding, n int, result *types.Type, add func(dst vector.Builder, shapes []shape, in *function.Input, row int) error) *function.Impl {
	requireShapes(b, b.Positions(0, 1)[:n]...)
	argTypes := b.Types()
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		results, columns, shapes := vector.New(result), make([]*column, n), make([]shape, n)
		for i := range columns {
			columns[i] = newColumn(in.Arena, argTypes[i], in.Args[i])
		}
		for row := range in.Rows {
			for i, c := range columns {
				shapes[i] = c.at(row)
				if err := shapes[i].check(); err != nil {
					return nil, err
				}
			}
			if err := add(results, shapes, in, row); err != nil {
				return nil, err
			}
		}
		return results, nil
	}}
}

// measured returns the binder of a function from shapes to a number.
func measured[T uint8 | float64](result *types.Type, measure func(shapes []shape) (T, error)) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		requirePolygons(b)
		return ofShapes(b, len(b.Args), result, func(dst vector.Builder, shapes []shape, _ *function.Input, _ int) error {
			value, err := measure(shapes)
			numbers := dst.(*vector.Fixed[T])
			numbers.Values = append(numbers.Values, value)
			return err
		}), nil
	}
}

// requirePolygons refuses points and lines to the functions that are named for polygons.
func requirePolygons(b *function.Binding) {
	for _, t := range b.Types() {
		b.Require(!strings.HasPrefix(b.Name, "polygon") || kindOf(t) != kindPoint && !kindOf(t).isLine())
	}
}
