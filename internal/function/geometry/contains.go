package geometry

import (
	"errors"
	"slices"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// locate reports whether a ray to the east of p crosses the ring an odd number of times, and whether p lies on the ring.
func (r ring) locate(p point) (inside, onEdge bool) {
	if len(r) == 0 {
		return false, false
	}
	from := r[len(r)-1]
	for _, to := range r {
		if (from.Y > p.Y) != (to.Y > p.Y) {
			x := (to.X-from.X)*(p.Y-from.Y)/(to.Y-from.Y) + from.X
			inside, onEdge = inside != (p.X < x), onEdge || p.X == x
		} else if to.Y == p.Y {
			onEdge = onEdge || p.X == to.X || from.Y == p.Y && (from.X < p.X) != (to.X < p.X)
		}
		from = to
	}
	return inside, onEdge
}

// contains counts the boundary as inside if closed is set, and otherwise only where the inside lies to its east or north.
func (s shape) contains(p point, closed bool) bool {
	return slices.ContainsFunc(s.polygons, func(rings polygon) bool {
		for i, r := range rings {
			if inside, onEdge := r.locate(p); closed && onEdge {
				return true
			} else if inside != (i == 0) {
				return false
			}
		}
		return len(rings) > 0
	})
}

func bindPointInPolygon(b *function.Binding) (*function.Impl, error) {
	for i, t := range b.Types() {
		if k := kindOf(t); k == kindNull || k.isLine() || (k == kindPoint) != (i == 0) {
			return nil, function.ErrTypes
		}
	}
	pointType, areaType := b.Type(0), b.Type(1)
	var fixed *shape
	var box geom.Envelope
	if len(b.Args) > 2 || b.Args[1].Const != nil {
		area, err := constantArea(b.Args[1:])
		if err != nil {
			return nil, err
		}
		fixed, box = &area, area.planar().Envelope()
	}
	return &function.Impl{Type: types.UInt8, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		points, results := newColumn(in.Arena, pointType, in.Flat(0)).points, function.Results[uint8](in)
		if fixed != nil {
			for row, p := range points {
				results[row] = numeric.Flag(box.Contains(p) && fixed.contains(p, true))
			}
			return vector.Of(results...), nil
		}
		areas := newColumn(in.Arena, areaType, in.Args[1])
		for row, p := range points {
			results[row] = numeric.Flag(areas.at(row).contains(p, false))
		}
		return vector.Of(results...), nil
	}}, nil
}

// constantArea joins a ring and its holes, or several polygons.
func constantArea(args []function.Arg) (shape, error) {
	area := shape{kind: kindMultiPolygon}
	for i, arg := range args {
		if arg.Const == nil || kindOf(arg.Type) != kindOf(args[0].Type) {
			return area, errors.New("several rings or polygons must be constants of one kind")
		}
		if part := newColumn(nil, arg.Type, arg.Const).at(0); i > 0 && part.kind == kindRing {
			area.polygons[0] = append(area.polygons[0], part.polygons[0]...)
		} else {
			area.polygons = append(area.polygons, part.polygons...)
		}
	}
	_, err := area.valid()
	return area, err
}

func bindPointInEllipses(b *function.Binding) (*function.Impl, error) {
	b.Require(len(b.Args)%4 == 2)
	floats.Cast(b, b.Positions(0, 1)...)
	return &function.Impl{Type: types.UInt8, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
		read, results := floats.Rows(in, len(in.Args)), vector.Zeros[uint8](in.Arena, in.Rows)
		for row := range results {
			args := read(row)
			for ellipse := range slices.Chunk(args[2:], 4) {
				x, y := (args[0]-ellipse[0])/ellipse[2], (args[1]-ellipse[1])/ellipse[3]
				results[row] |= numeric.Flag(x*x+y*y <= 1)
			}
		}
		return vector.Of(results...), nil
	}}, nil
}
