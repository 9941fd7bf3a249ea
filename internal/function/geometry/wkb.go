package geometry

import (
	"encoding/binary"
	"math"
	"slices"
)

// wkbKinds holds the kinds by their numbers in WKB. MultiPoint, which is 4, has none.
var wkbKinds = [...]kind{1: kindPoint, 2: kindLineString, 3: kindPolygon, 5: kindMultiLineString, 6: kindMultiPolygon}

func (s shape) appendWKB(dst []byte) []byte {
	order := binary.LittleEndian
	dst = order.AppendUint32(append(dst, 1), uint32(slices.Index(wkbKinds[:], s.kind)))
	switch s.kind {
	case kindMultiPolygon:
		dst = order.AppendUint32(dst, uint32(len(s.polygons)))
		for i := range s.polygons {
			dst = shape{kindPolygon, s.polygons[i : i+1]}.appendWKB(dst)
		}
		return dst
	case kindPolygon, kindMultiLineString:
		dst = order.AppendUint32(dst, uint32(len(s.polygons[0])))
	}
	for r := range s.rings {
		if s.kind == kindMultiLineString {
			dst = shape{kindLineString, []polygon{{r}}}.appendWKB(dst)
			continue
		} else if s.kind != kindPoint {
			dst = order.AppendUint32(dst, uint32(len(r)))
		}
		for _, p := range r {
			dst = order.AppendUint64(order.AppendUint64(dst, math.Float64bits(p.X)), math.Float64bits(p.Y))
		}
	}
	return dst
}

// A wkbReader holds the bytes that are left. Once they are found invalid it reads zeros.
type wkbReader struct {
	rest  []byte
	order binary.ByteOrder
	bad   bool
}

func (r *wkbReader) take(n int) []byte {
	if r.bad = r.bad || len(r.rest) < n; r.bad {
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

// repeat reads a count, and then so many items.
func (r *wkbReader) repeat(item func()) {
	for n := r.order.Uint32(r.take(4)); n > 0 && !r.bad; n-- {
		item()
	}
}

func (r *wkbReader) point() point {
	return point{X: math.Float64frombits(r.order.Uint64(r.take(8))), Y: math.Float64frombits(r.order.Uint64(r.take(8)))}
}

func (r *wkbReader) ring() (points ring) {
	r.repeat(func() { points = append(points, r.point()) })
	return points
}

func (r *wkbReader) polygon() (rings polygon) {
	r.repeat(func() { rings = append(rings, r.ring()) })
	return rings
}

func (r *wkbReader) header() kind {
	mark := r.take(1)[0]
	if r.order = binary.LittleEndian; mark == 0 {
		r.order = binary.BigEndian
	}
	if number := r.order.Uint32(r.take(4)); mark <= 1 && number < uint32(len(wkbKinds)) {
		return wkbKinds[number]
	}
	return kindNull
}

// members reads a count, and then so many shapes of a kind.
func (r *wkbReader) members(k kind, item func()) {
	r.repeat(func() {
		r.bad = r.header() != k || r.bad
		item()
	})
}

func parseWKB(data []byte) (s shape, ok bool) {
	r := wkbReader{rest: data}
	switch s.kind = r.header(); s.kind {
	case kindPoint:
		s.polygons = []polygon{{{r.point()}}}
	case kindLineString:
		s.polygons = []polygon{{r.ring()}}
	case kindPolygon:
		s.polygons = []polygon{r.polygon()}
	case kindMultiLineString:
		s.polygons = []polygon{nil}
		r.members(kindLineString, func() { s.polygons[0] = append(s.polygons[0], r.ring()) })
	case kindMultiPolygon:
		r.members(kindPolygon, func() { s.polygons = append(s.polygons, r.polygon()) })
	}
	return s, s.kind != kindNull && !r.bad
}
