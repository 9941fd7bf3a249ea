package extract_test

import (
	"fmt"
	"testing"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/extract"
)

func BenchmarkReplaceRegexp(b *testing.B) {
	const rows = 8192
	urls := vector.OfStrings()
	for i := range rows {
		urls.AddString(fmt.Sprintf("https://%ssite%d.example/catalog/%d/items", "www."[:i%5/4*4], i*i%1000, i))
	}
	expr, replacement := vector.OfStrings(`^\w+://[^/]+/catalog/(\d+).*`), vector.OfStrings(`\1`)
	env := &function.Env{Settings: new(settings.Defaults()), Functions: function.NewRegistry(extract.Family())}
	f, err := env.Call("replaceRegexpOne", function.Arg{Type: types.String},
		function.Arg{Type: types.String, Const: expr}, function.Arg{Type: types.String, Const: replacement})
	if err != nil {
		b.Fatal(err)
	}
	arena := vector.NewArena(nil)
	for b.Loop() {
		if _, err := f.Eval(arena, rows, urls, vector.Repeat(expr, rows), vector.Repeat(replacement, rows)); err != nil {
			b.Fatal(err)
		}
		arena.Rewind(vector.Mark{})
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
