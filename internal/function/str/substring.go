package str

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func substringDefs() []function.Def {
	return []function.Def{
		cutter("substring substr mid byteSlice", "The bytes from a position on, up to an optional length.", 3, false, between),
		cutter("substringUTF8", "The characters from a position on, up to an optional length.", 3, true, between),
		cutter("left", "The first n bytes, or all but the last -n.", 2, false, leftmost),
		cutter("leftUTF8", "The first n characters, or all but the last -n.", 2, true, leftmost),
		cutter("right", "The last n bytes, or all but the first -n.", 2, false, rightmost),
		cutter("rightUTF8", "The last n characters, or all but the first -n.", 2, true, rightmost),
	}
}

// unbounded is beyond the length of any string, and safe to add to itself.
const unbounded = 1 << 60

// A rangePicker picks a range in a string of some size from a function's numbers. It may reach beyond both ends.
type rangePicker func(size, first, second int64) (from, to int64)

func between(size, position, length int64) (from, to int64) {
	switch {
	case position == 0:
		return 0, 0
	case position > 0:
		from = position - 1
	default:
		from = size + position
	}
	switch {
	case length == unbounded:
		return from, size
	case length < 0:
		return from, size + length
	}
	return from, from + length
}

func leftmost(size, n, _ int64) (from, to int64) { return between(size, 1, n) }

func rightmost(size, n, _ int64) (from, to int64) {
	if n < 0 {
		return -n, size
	}
	return size - n, size
}

func cutBytes(s []byte, pick rangePicker, first, second int64) []byte {
	size := int64(len(s))
	from, to := pick(size, first, second)
	from = min(max(from, 0), size)
	return s[from:max(min(to, size), from)]
}

func cutCharacters(s []byte, pick rangePicker, first, second int64) []byte {
	from, to := pick(0, first, second)
	if farFrom, farTo := pick(unbounded, first, second); from == farFrom && to == farTo && from >= 0 { // so the size does not matter
		s = s[textual.SkipSequences(s, int(from)):]
		return s[:textual.SkipSequences(s, int(to-from))]
	}
	if isASCII(s) {
		return cutBytes(s, pick, first, second)
	}
	// A bound that does not move with the size is counted from the start, and one that does from the end.
	size := int64(textual.CountCharacters(s))
	from, to = pick(size, first, second)
	movedFrom, movedTo := pick(size+1, first, second)
	if from < 0 && second > 0 {
		to = min(to-from, unbounded) // beyond ASCII, ClickHouse takes the whole length from the start
	}
	from, to = max(from, 0), max(to, 0)
	start, end := textual.SkipSequences(s, int(from)), textual.SkipCharacters(s, int(to))
	if movedFrom > from {
		start = textual.SkipCharacters(s, int(from))
	}
	if to == movedTo {
		end = textual.SkipSequences(s, int(to))
	}
	return s[start:max(start, end)]
}

func cutter(names, doc string, most int, characters bool, pick rangePicker) function.Def {
	cut, flags := cutBytes, function.AnyCase|function.Total
	if characters {
		cut, flags = cutCharacters, flags|function.VeryCostly
	}
	kernel := func(in *function.Input) (vector.Vector, error) {
		column, firsts, seconds := in.Strings(0), function.Values[int64](in, 1), textual.OptionalInts(in, 2, unbounded)
		parts := vector.NewStrings(in.Arena, in.Rows, len(column.Data)+simd.Slack)
		for row := range in.Rows {
			parts.Add(cut(column.At(row), pick, max(firsts[row], -unbounded), max(min(seconds[row], unbounded), -unbounded)))
		}
		return parts, nil
	}
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, most}, Flags: flags,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.NameEnum(b, 0)
			textual.RequireStrings(b, 0)
			for i := 1; i < len(b.Args); i++ {
				if b.Require(b.Type(i).IsNumber() && b.Type(i).IsNative()) {
					b.Cast(i, types.Int64)
				}
			}
			return &function.Impl{Type: types.String, Kernel: kernel}, nil
		}}
}
