// Package builtin gathers the families of scalar functions.
package builtin

import (
	"sync"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/arithmetic"
	"github.com/mergetree/mergetree/internal/function/bitmaps"
	"github.com/mergetree/mergetree/internal/function/charset"
	"github.com/mergetree/mergetree/internal/function/color"
	"github.com/mergetree/mergetree/internal/function/compare"
	"github.com/mergetree/mergetree/internal/function/container"
	"github.com/mergetree/mergetree/internal/function/convert"
	"github.com/mergetree/mergetree/internal/function/datetime"
	"github.com/mergetree/mergetree/internal/function/dictget"
	"github.com/mergetree/mergetree/internal/function/encoding"
	"github.com/mergetree/mergetree/internal/function/encryption"
	"github.com/mergetree/mergetree/internal/function/extract"
	"github.com/mergetree/mergetree/internal/function/geo"
	"github.com/mergetree/mergetree/internal/function/geometry"
	"github.com/mergetree/mergetree/internal/function/hash"
	"github.com/mergetree/mergetree/internal/function/ip"
	"github.com/mergetree/mergetree/internal/function/json"
	"github.com/mergetree/mergetree/internal/function/logic"
	"github.com/mergetree/mergetree/internal/function/markup"
	"github.com/mergetree/mergetree/internal/function/maths"
	"github.com/mergetree/mergetree/internal/function/misc"
	"github.com/mergetree/mergetree/internal/function/partition"
	"github.com/mergetree/mergetree/internal/function/reduce"
	"github.com/mergetree/mergetree/internal/function/search"
	"github.com/mergetree/mergetree/internal/function/similarity"
	"github.com/mergetree/mergetree/internal/function/sqltext"
	"github.com/mergetree/mergetree/internal/function/statistics"
	"github.com/mergetree/mergetree/internal/function/str"
	"github.com/mergetree/mergetree/internal/function/url"
)

// Registry returns every scalar function.
func Registry() *function.Registry { return registry() }

var registry = sync.OnceValue(newRegistry)

func newRegistry() *function.Registry {
	return function.NewRegistry(
		maths.Family(),
		container.Family(),
		compare.Family(),
		logic.Family(),
		arithmetic.Family(),
		datetime.Family(),
		convert.Family(),
		search.Family(),
		str.Family(),
		extract.Family(),
		url.Family().With(function.VeryCostly),
		ip.Family().With(function.Costly),
		json.Family().With(function.VeryCostly),
		encoding.Family().With(function.Costly),
		hash.Family().With(function.Costly),
		misc.Family(),
		reduce.Family(),
		bitmaps.Family(),
		statistics.Family(),
		color.Family(),
		markup.Family().With(function.VeryCostly),
		similarity.Family().With(function.VeryCostly),
		encryption.Family(),
		charset.Family().With(function.VeryCostly),
		sqltext.Family(),
		partition.Family(),
		dictget.Family(),
		geo.Family().With(function.Costly),
		geometry.Family(),
	)
}
