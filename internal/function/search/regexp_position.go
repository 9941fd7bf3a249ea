package search

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
)

var regexpPosition = function.Def{
	Names: "regexpPosition regexpInstr regexp_instr", Doc: "Where the nth match of a regular expression, or a group of it, starts or ends.",
	Arity: function.Arity{2, 7}, Flags: function.AnyCase, Bind: bindRegexpPosition,
}

// withFlags applies PostgreSQL's flags to an expression. Unlike elsewhere, a dot by default matches no newline.
func withFlags(expr, flags string) (string, error) {
	prefix := []byte("(?-s)")
	for _, flag := range flags {
		switch flag {
		case 'i', 'm', 's':
			prefix = append(prefix, '(', '?', byte(flag), ')')
		case 'n':
			prefix = append(prefix, "(?m)"...)
		case 'c':
			prefix = append(prefix, "(?-i)"...)
		default:
			return "", fmt.Errorf("unknown flag %q", flag)
		}
	}
	return string(prefix) + expr, nil
}

func bindRegexpPosition(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	textual.CastIntegers(b, 2, 3, 4, 6)
	var flags string
	if len(b.Args) > 5 {
		flags = b.ConstString(5)
	}
	expr, err := withFlags(b.ConstString(1), flags)
	if err != nil {
		return nil, err
	}
	re, err := pattern.Compile(expr)
	isEmpty := b.ConstString(1) == ""
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		column, matcher, results := in.Strings(0), re.Matcher(), vector.Zeros[uint64](in.Arena, in.Rows)
		starts, occurrences := textual.OptionalInts(in, 2, 1), textual.OptionalInts(in, 3, 1)
		ends, groups := textual.OptionalInts(in, 4, 0), textual.OptionalInts(in, 6, 0)
		for row := range results {
			if starts[row] < 1 || occurrences[row] < 1 || uint64(ends[row]) > 1 || uint64(groups[row]) > uint64(re.Groups) {
				return nil, fmt.Errorf("regexpPosition: the position and occurrence count from 1, the option is 0 or 1, and the group is from 0 to %d", re.Groups)
			}
			if findNth(matcher, column.At(row), starts[row]-1, occurrences[row], isEmpty) {
				start, end := matcher.GroupBounds(int(groups[row]))
				results[row] = uint64([2]int{start, end}[ends[row]] + 1)
			}
		}
		return vector.Of(results...), nil
	}}, err
}

// findNth stops, as ClickHouse does, at a match of nothing, unless the expression itself is empty.
func findNth(matcher *pattern.Matcher, s []byte, from, n int64, isEmpty bool) bool {
	for ; n > 0; n-- {
		if from > int64(len(s)) || !matcher.Find(s, int(from)) {
			return false
		}
		start, end := matcher.Bounds()
		if from = int64(max(end, start+1)); start == end && !isEmpty {
			return false
		}
	}
	return true
}
