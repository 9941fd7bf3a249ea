// Package geo holds the functions of positions on the Earth: distances, geohashes, grids, H3 cells and map tiles.
package geo

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/textual"
)

type binder = func(*function.Binding) (*function.Impl, error)

func define(name string, least, most int, bind binder, doc string) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{least, most}, Bind: bind}
}

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Positions on the Earth", Defs: append(h3Defs(), []function.Def{
		define("greatCircleAngle", 4, 4, bindDistance(sphereDegrees), "The degrees between two longitudes and latitudes."),
		define("greatCircleDistance", 4, 4, bindDistance(sphereMeters), "The meters between two longitudes and latitudes on a sphere."),
		define("geoDistance", 4, 4, bindDistance(ellipsoidMeters), "As greatCircleDistance, but on WGS 84 where the longitudes are near."),
		define("geohashEncode", 2, 3, bindEncodeGeohash, "The geohash of a longitude and latitude."),
		textual.Total("geohashDecode", "The center of a geohash's cell.", 1, positionType(), decodeGeohashes),
		define("geohashesInBox", 5, 5, bindGeohashesInBox, "The geohashes of a length that cover a box."),
		define("geoToUTM", 2, 3, bindToUTM, "The easting, northing, zone and band of a position."),
		define("UTMToGeo", 4, 4, bindFromUTM, "The position at an easting and northing in a zone, north or south."),
		define("geoToMGRS", 2, 3, bindToMGRS, "The military grid reference of a position."),
		define("MGRSToGeo", 1, 1, bindFromMGRS, "The center of a military grid reference."),
		define("MVTBoundingBox", 3, 4, bindTile(true), "The degrees that bound a map tile."),
		define("MVTBoundingBoxMercator", 3, 4, bindTile(false), "The Web Mercator coordinates, of 32 bits, that bound a map tile."),
	}...)}
}

func positionType() *types.Type { return floats.NamedTuple("longitude", "latitude") }

const degree = math.Pi / 180

func bindTile(inDegrees bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		b.Require(b.Type(0).IsInteger() && b.Type(1).IsInteger() && b.Type(2).IsInteger())
		result := floats.NamedTuple("min_x", "min_y", "max_x", "max_y")
		if inDegrees {
			result = floats.NamedTuple("min_lon", "min_lat", "max_lon", "max_lat")
		}
		return floats.Formula(b, len(b.Args), result, func(out, args []float64) error {
			zoom, x, y, margin := args[0], args[1], args[2], 0.0
			if len(args) == 4 {
				margin = args[3]
			}
			tiles := math.Exp2(zoom)
			if zoom > 32 || !(min(zoom, x, y, margin) >= 0) || max(x, y) >= tiles {
				return errors.New("the zoom must be from 0 to 32, the tile's indexes below 2^zoom, and the margin not negative")
			}
			for i, edge := range [4]float64{x - margin, y - margin, x + 1 + margin, y + 1 + margin} {
				out[i] = min(max(edge/tiles, 0), 1) * (1 << 32)
			}
			if inDegrees {
				longitude := func(x float64) float64 { return x/(1<<32)*360 - 180 }
				latitude := func(y float64) float64 { return math.Atan(math.Sinh(math.Pi*(1-y/(1<<31)))) / degree }
				out[0], out[1], out[2], out[3] = longitude(out[0]), latitude(out[3]), longitude(out[2]), latitude(out[1])
			}
			return nil
		}), nil
	}
}
