package geometry

import (
	"fmt"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func formatDefs() []function.Def {
	svg := textual.AnyCase(define("svg", 1, bindSVG, "A shape as SVG, perhaps with a style."))
	svg.Arity[1] = 2
	defs := []function.Def{
		svg,
		textual.AnyCase(define("wkt", 1, written(shape.appendWKT), "A shape as well-known text, with six digits.")),
		textual.AnyCase(define("wkb", 1, written(shape.appendWKB), "A shape as well-known binary.")),
		define("readWKT readWkt", 1, read(kindNull, parseWKT), "The Geometry in well-known text."),
		define("readWKB readWkb", 1, read(kindNull, parseWKB), "The Geometry in well-known binary."),
	}
	aliases := [...]string{kindPoint: "Point", kindLineString: "Line", kindMultiLineString: "MLine", kindPolygon: "Poly", kindMultiPolygon: "MPoly"}
	for k := kindPoint; k <= kindMultiPolygon; k++ {
		defs = append(defs, define("readWKT"+k.String(), 1, read(k, parseWKT), "That shape, from well-known text."))
		if k != kindRing {
			defs = append(defs, define("readWKB"+k.String()+" ST_"+aliases[k]+"FromWKB", 1, read(k, parseWKB), "That shape, from well-known binary."))
		}
	}
	return defs
}

func written(write func(s shape, dst []byte) []byte) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Name != "wkb" || b.Type(0).Label != "" && kindOf(b.Type(0)) != kindRing)
		return ofShapes(b, 1, types.String, func(dst vector.Builder, shapes []shape, _ *function.Input, _ int) error {
			texts := dst.(*vector.Strings)
			texts.Data = write(shapes[0], texts.Data)
			texts.EndRow()
			return nil
		}), nil
	}
}

// read returns the binder that reads shapes of one kind, or of any for kindNull.
func read(wanted kind, parse func(s []byte) (shape, bool)) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		name, result := b.Name, wanted.sqlType()
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			texts, results := in.Strings(0), vector.New(result)
			for row := range in.Rows {
				s, ok := parse(texts.At(row))
				if ok && wanted == kindRing && s.kind == kindPolygon && len(s.polygons[0]) == 1 {
					s.kind = kindRing
				}
				if !ok || wanted != kindNull && s.kind != wanted {
					return nil, fmt.Errorf("%s: cannot read %.60q as a %s", name, texts.At(row), wanted)
				}
				s.appendTo(results)
			}
			return results, nil
		}}, nil
	}
}

// append appends the points, with one separator within each and another between them.
func (r ring) append(dst []byte, within, between string) []byte {
	for i, p := range r {
		if i > 0 {
			dst = append(dst, between...)
		}
		dst = strconv.AppendFloat(append(strconv.AppendFloat(dst, p.X, 'g', 6, 64), within...), p.Y, 'g', 6, 64)
	}
	return dst
}

func bindSVG(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 1)
	return ofShapes(b, 1, types.String, func(dst vector.Builder, shapes []shape, in *function.Input, row int) error {
		var style []byte
		if len(in.Args) == 2 {
			style = vector.StringAt(in.Args[1], row)
		}
		texts := dst.(*vector.Strings)
		for _, p := range shapes[0].polygons {
			texts.Data = p.appendSVG(texts.Data, shapes[0].kind, style)
		}
		texts.EndRow()
		return nil
	}), nil
}

func (p polygon) appendSVG(dst []byte, k kind, style []byte) []byte {
	switch k {
	case kindPoint:
		return fmt.Appendf(p[0].append(append(dst, `<circle cx="`...), `" cy="`, ""), `" r="5" style="%s"/>`, style)
	case kindRing:
		return fmt.Appendf(p[0].append(append(dst, `<polygon points="`...), ",", " "), `" style="%s"/>`, style)
	case kindLineString, kindMultiLineString:
		for _, line := range p {
			dst = fmt.Appendf(line.append(append(dst, `<polyline points="`...), ",", " "), `" style="%s;fill:none"/>`, style)
		}
		return dst
	}
	dst = append(dst, `<g fill-rule="evenodd"><path d="`...)
	for _, r := range p {
		if len(r) > 0 {
			dst = r.closed().append(append(dst, "M "...), ",", " L ")
		}
	}
	return fmt.Appendf(dst, ` z " style="%s"/></g>`, style)
}
