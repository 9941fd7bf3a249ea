package url

import (
	"strings"

	"github.com/go-faster/city"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func bindHash(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	textual.CastIntegers(b, 1)
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, hashes, levels := in.Strings(0), function.Results[uint64](in), vector.OfStrings()
		for row := range hashes {
			s := column.At(row)
			if len(in.Args) == 2 {
				levels.Reset()
				addHierarchy(levels, s)
				if level := uint64(vector.At[int64](in.Args[1], row)); level < uint64(levels.Len()) {
					s = levels.At(int(level))
				} else {
					s = nil
				}
			}
			if len(s) > 0 && strings.IndexByte("/?#", s[len(s)-1]) >= 0 {
				s = s[:len(s)-1]
			}
			hashes[row] = city.CH64(s)
		}
		return vector.Of(hashes...), nil
	}}, nil
}
