// Package color converts between sRGB and Björn Ottosson's Oklab, also in its polar form.
package color

import (
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Colors", Defs: []function.Def{
		define("colorSRGBToOKLAB", "Lightness and two axes of color from red, green and blue.", toLab),
		define("colorOKLABToSRGB", "The inverse of colorSRGBToOKLAB.", toRGB),
		define("colorSRGBToOKLCH", "Lightness, chroma and hue from red, green and blue.", func(c color, gamma float64) color { return polar(toLab(c, gamma)) }),
		define("colorOKLCHToSRGB", "The inverse of colorSRGBToOKLCH.", func(c color, gamma float64) color { return toRGB(rectangular(c), gamma) }),
	}}
}

type color [3]float64

func define(name, doc string, convert func(c color, gamma float64) color) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{1, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		t := b.Type(0)
		b.Require(t.Kind == types.KindTuple && len(t.Elems) == 3 && t.Elems[0].IsNative() && t.Elems[1].IsNative() && t.Elems[2].IsNative())
		floats.Cast(b, 1)
		return floats.Build(floats.Tuple(3), func(in *function.Input) func([]float64, int) error {
			gamma := vector.Vector(vector.Repeat(vector.Of(2.2), in.Rows))
			if len(in.Args) == 2 {
				gamma = in.Args[1]
			}
			read := floats.Rows(&function.Input{Arena: in.Arena, Args: append(slices.Clone(in.Tuple(0).Fields), gamma)}, 4)
			return func(out []float64, row int) error {
				args := read(row)
				result := convert(color(args), args[3])
				copy(out, result[:])
				return nil
			}
		}), nil
	}}
}

func (c color) times(matrix [3]color) (product color) {
	for i, row := range matrix {
		product[i] = row[0]*c[0] + row[1]*c[1] + row[2]*c[2]
	}
	return product
}

func (c color) each(f func(float64) float64) color { return color{f(c[0]), f(c[1]), f(c[2])} }

func toLab(rgb color, gamma float64) color {
	cones := rgb.each(func(x float64) float64 { return math.Pow(x/255, gamma) }).times([3]color{
		{0.4122214708, 0.5363325363, 0.0514459929},
		{0.2119034982, 0.6806995451, 0.1073969566},
		{0.0883024619, 0.2817188376, 0.6299787005},
	})
	return cones.each(math.Cbrt).times([3]color{
		{0.2104542553, 0.7936177850, -0.0040720468},
		{1.9779984951, -2.4285922050, 0.45059370996},
		{0.0259040371, 0.7827717662, -0.8086757660},
	})
}

func toRGB(lab color, gamma float64) color {
	cones := lab.times([3]color{
		{1, 0.3963377774, 0.2158037573},
		{1, -0.1055613458, -0.0638541728},
		{1, -0.0894841775, -1.2914855480},
	}).each(func(x float64) float64 { return x * x * x })
	return cones.times([3]color{
		{4.0767416621, -3.3077115913, 0.2309699292},
		{-1.2684380046, 2.6097574011, -0.3413193965},
		{-0.0041960863, -0.7034186147, 1.7076147010},
	}).each(func(x float64) float64 { return 255 * math.Pow(min(max(x, 0), 1), 1/gamma) })
}

// polar gives a gray no hue, which would be noise from rounding.
func polar(lab color) color {
	chroma := math.Hypot(lab[1], lab[2])
	if chroma < 1e-6 {
		return color{lab[0]}
	}
	return color{lab[0], chroma, math.Mod(math.Atan2(lab[2], lab[1])*180/math.Pi+360, 360)}
}

func rectangular(lch color) color {
	const degree = 0.01745329251 // with ClickHouse's digits
	sin, cos := math.Sincos(lch[2] * degree)
	return color{lch[0], lch[1] * cos, lch[1] * sin}
}
