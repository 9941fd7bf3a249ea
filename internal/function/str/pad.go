package str

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// maxRepeats is ClickHouse's bound on a repeat count and on a padded length.
const maxRepeats = 1_000_000

func padDefs() []function.Def {
	return []function.Def{
		padder("leftPad lpad", "Pads on the left, or cuts, to a length in bytes.", true, false),
		padder("leftPadUTF8", "Pads on the left, or cuts, to a length in characters.", true, true),
		padder("rightPad rpad", "Pads on the right, or cuts, to a length in bytes.", false, false),
		padder("rightPadUTF8", "Pads on the right, or cuts, to a length in characters.", false, true),
		{Names: "repeat", Doc: "A string n times over.", Arity: function.Arity{2, 2}, Flags: function.AnyCase, Bind: bindRepeat},
		{Names: "space", Doc: "A string of n spaces.", Arity: function.Arity{1, 1}, Flags: function.AnyCase,
			Bind: func(b *function.Binding) (*function.Impl, error) {
				return b.Apply("repeat", function.Literal(types.String, vector.OfStrings(" ")), b.Term(0)).Impl(), nil
			}},
		{Names: "appendTrailingCharIfAbsent", Doc: "Ends a string that is not empty with a given byte.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: bindTrailing},
	}
}

// reserve returns room in the arena, and so within the query's memory limit, for strings of the
// given counts of units.
func reserve(in *function.Input, counts []int64, unit func(row int) int) (*vector.Strings, error) {
	var total int64
	for row, n := range counts {
		if n > maxRepeats {
			return nil, errs.Limit("a string cannot be repeated or padded to %d: the most is %d", n, maxRepeats)
		}
		total += max(n, 0) * int64(unit(row))
		if err := textual.CheckSize(total); err != nil {
			return nil, err
		}
	}
	return vector.NewStrings(in.Arena, in.Rows, int(total)+simd.Slack), nil
}

func appendRepeated(dst, s []byte, n int64) []byte {
	if n <= 0 {
		return dst
	}
	start, end := len(dst), len(dst)+int(n)*len(s)
	for dst = append(dst, s...); len(dst) < end; {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst
}

func bindRepeat(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	unsigned := b.Type(1).IsUnsigned()
	textual.CastIntegers(b, 1)
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, counts := textual.Arg(in, 0), function.Values[int64](in, 1)
		if unsigned && slices.Min(counts) < 0 {
			return nil, errs.Limit("a string cannot be repeated over %d times", maxRepeats)
		}
		results, err := reserve(in, counts, func(row int) int { return len(column.At(row)) })
		if err != nil {
			return nil, err
		}
		for row, n := range counts {
			results.Data = appendRepeated(results.Data, column.At(row), n)
			results.EndRow()
		}
		return results, nil
	}}, nil
}

func padder(names, doc string, left, characters bool) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, 3}, Flags: function.AnyCase, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		textual.CastIntegers(b, 1)
		p := padding{[]byte(" "), left, characters}
		if len(b.Args) == 3 && size([]byte(b.ConstString(2)), characters) > 0 {
			p.filler = []byte(b.ConstString(2))
		}
		return &function.Impl{Type: types.String, Kernel: p.kernel}, nil
	}}
}

type padding struct {
	filler           []byte
	left, characters bool
}

func (p padding) kernel(in *function.Input) (vector.Vector, error) {
	column, lengths, period := textual.Arg(in, 0), function.Values[int64](in, 1), size(p.filler, p.characters)
	results, err := reserve(in, lengths, func(int) int { return 1 })
	if err != nil {
		return nil, err
	}
	for row, length := range lengths {
		if length < 0 {
			return nil, fmt.Errorf("cannot pad a string to the length %d", length)
		}
		s, dst := column.At(row), results.Data
		missing := max(length-size(s, p.characters), 0)
		if s = s[:skip(s, length, p.characters)]; !p.left {
			dst, s = append(dst, s...), nil
		}
		dst = append(appendRepeated(dst, p.filler, missing/period), p.filler[:skip(p.filler, missing%period, p.characters)]...)
		results.Data = append(dst, s...)
		results.EndRow()
	}
	return results, nil
}

func bindTrailing(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	last := b.ConstString(1)
	if len(last) != 1 {
		return nil, errors.New("argument 2 must be one byte")
	}
	return &function.Impl{Type: types.String, Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		if dst = append(dst, s...); len(s) > 0 && s[len(s)-1] != last[0] {
			dst = append(dst, last[0])
		}
		return dst
	})}, nil
}
