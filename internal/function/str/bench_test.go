package str

import (
	"testing"

	"golang.org/x/text/cases"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func BenchmarkLowerUTF8(b *testing.B) {
	const rows = 8192
	// The euro sign has three bytes, which sends its row through the general mapping.
	for name, text := range map[string]string{"table": "Доставка по Городу за 5 Евро", "general": "Доставка по Городу за 5 €"} {
		b.Run(name, func(b *testing.B) {
			kernel, column := unicodeCase(cases.Lower, 'A'), vector.Flatten(nil, vector.Repeat(vector.OfStrings(text), rows))
			in := &function.Input{Arena: vector.NewArena(nil), Rows: rows, Args: []vector.Vector{column}}
			for b.Loop() {
				if _, err := kernel(in); err != nil {
					b.Fatal(err)
				}
				in.Arena.Rewind(vector.Mark{})
			}
		})
	}
}
