package geometry

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Libraries refuse rings that are open or too short, which ClickHouse reads and writes. So we have our own WKT and WKB.

func (s shape) appendWKT(dst []byte) []byte {
	if s.kind == kindRing {
		return s.polygons[0].appendWKT(append(dst, "POLYGON"...), false)
	}
	dst = append(dst, strings.ToUpper(s.kind.String())...)
	switch s.kind.depth() {
	case 0, 1:
		return append(s.polygons[0][0].append(append(dst, '('), " ", ","), ')')
	case 2:
		return s.polygons[0].appendWKT(dst, !s.kind.isLine())
	}
	dst = append(dst, '(')
	for i, p := range s.polygons {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = p.appendWKT(dst, true)
	}
	return append(dst, ')')
}

func (p polygon) appendWKT(dst []byte, closing bool) []byte {
	if dst = append(dst, '('); len(p) == 1 && len(p[0]) == 0 {
		p = nil
	}
	for i, r := range p {
		if i > 0 {
			dst = append(dst, ',')
		}
		if closing && len(r) > 0 && r[0] != r[len(r)-1] {
			r = append(slices.Clip(r), r[0])
		}
		dst = append(r.append(append(dst, '('), " ", ","), ')')
	}
	return append(dst, ')')
}

// A wktReader holds the text that is left, and whether all so far was valid.
type wktReader struct {
	rest string
	ok   bool
}

const wktSpace = " \t\r\n"

func (r *wktReader) skip(sign string) (found bool) {
	r.rest, found = strings.CutPrefix(strings.TrimLeft(r.rest, wktSpace), sign)
	return found
}

func (r *wktReader) word() string {
	r.skip("")
	end := strings.IndexAny(r.rest, wktSpace+"(),")
	if end < 0 {
		end = len(r.rest)
	}
	word := r.rest[:end]
	r.rest = r.rest[end:]
	return word
}

// list reads items in parentheses. As in ClickHouse, the commas are optional.
func (r *wktReader) list(item func()) {
	for r.ok = r.ok && r.skip("("); r.ok && !r.skip(")"); r.skip(",") {
		item()
	}
}

func (r *wktReader) ring() (points ring) {
	r.list(func() {
		x, xErr := strconv.ParseFloat(r.word(), 64)
		y, yErr := strconv.ParseFloat(cmp.Or(r.word(), "0"), 64)
		points, r.ok = append(points, point{X: x, Y: y}), xErr == nil && yErr == nil
	})
	return points
}

func (r *wktReader) polygon(k kind) (rings polygon) {
	if r.list(func() { rings = append(rings, r.ring()) }); rings == nil && !k.isLine() {
		return polygon{nil}
	}
	return rings
}

func parseWKT(text []byte) (s shape, ok bool) {
	r := wktReader{rest: view.String(text), ok: true}
	for name := r.word(); !strings.EqualFold(name, s.kind.String()); s.kind++ {
		if s.kind == kindMultiPolygon {
			return s, false
		}
	}
	if strings.EqualFold(strings.Trim(r.rest, wktSpace), "EMPTY") {
		r.rest = "()"
	}
	switch s.kind {
	case kindNull, kindRing:
		return s, false
	case kindPoint, kindLineString:
		s.polygons = []polygon{{r.ring()}}
	case kindMultiLineString, kindPolygon:
		s.polygons = []polygon{r.polygon(s.kind)}
	case kindMultiPolygon:
		r.list(func() { s.polygons = append(s.polygons, r.polygon(s.kind)) })
	}
	return s, r.ok && strings.Trim(r.rest, wktSpace) == "" && (s.kind != kindPoint || len(s.polygons[0][0]) == 1)
}
