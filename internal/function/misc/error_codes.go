package misc

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

import _ "embed"

// errorCodes has a line for each of ClickHouse's errors: its number, a tab and its name. A test in integration/ remakes it.
//
//go:embed error_codes.tsv
var errorCodes string

var errorNames = sync.OnceValue(func() map[int64]string {
	names, fields := map[int64]string{}, strings.Fields(errorCodes)
	for pair := range slices.Chunk(fields, 2) {
		code, _ := strconv.ParseInt(pair[0], 10, 64) // the list is ours
		names[code] = pair[1]
	}
	return names
})

func bindErrorName(b *function.Binding) (*function.Impl, error) {
	if b.Require(b.Type(0).Bare().IsNumber()) {
		b.Cast(0, types.Int64)
	}
	return &function.Impl{Type: types.LowCardinality(types.String), Kernel: func(in *function.Input) (vector.Vector, error) {
		codes, names := function.Values[int64](in, 0), errorNames()
		return textual.Build(in, 16*in.Rows, func(dst []byte, row int) []byte { return append(dst, names[codes[row]]...) }), nil
	}}, nil
}
