package url

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// findParameter returns the bounds of name=value, which are equal if there is none.
func findParameter(s, nameAndSign []byte) (start, end int) {
	for start = len(before(s, "?#")) + 1; start < len(s); start++ {
		i := bytes.Index(s[start:], nameAndSign)
		if i < 0 {
			break
		}
		if start += i; s[start-1] == '?' || s[start-1] == '#' || s[start-1] == '&' {
			value := start + len(nameAndSign)
			return start, value + len(before(s[value:], "&#"))
		}
	}
	return 0, 0
}

func bindParameter(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	name := []byte(b.ConstString(1) + "=")
	return &function.Impl{Type: types.String, Kernel: textual.Part(func(s []byte) []byte {
		start, end := findParameter(s, name)
		return s[min(start+len(name), end):end]
	})}, nil
}

func bindCutParameter(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	var names [][]byte
	if array, ok := b.Args[1].Const.(*vector.Array); !ok {
		names = append(names, []byte(b.ConstString(1)+"="))
	} else if array.Elems.Len() > 0 && b.Require(b.Type(1).Elem().IsString()) {
		for i := range array.Elems.Len() {
			names = append(names, slices.Concat(vector.StringAt(array.Elems, i), []byte("=")))
		}
	}
	return &function.Impl{Type: types.String, Kernel: textual.Rewrite(func(dst, s []byte) []byte {
		var few [4]span
		cuts := few[:0]
		for _, name := range names {
			if cut := parameterWithSeparator(s, name); cut.start < cut.end {
				cuts = append(cuts, cut)
			}
		}
		slices.SortFunc(cuts, func(x, y span) int { return x.start - y.start })
		kept := 0
		for _, cut := range cuts {
			dst, kept = append(dst, s[kept:max(kept, cut.start)]...), max(kept, cut.end)
		}
		return append(dst, s[kept:]...)
	})}, nil
}

type span struct{ start, end int }

// parameterWithSeparator finds name=value with the ampersand after it, or else the one before it.
// Each name is sought in the whole URL, so two neighbours at its end share one and leave another.
func parameterWithSeparator(s, nameAndSign []byte) span {
	start, end := findParameter(s, nameAndSign)
	switch {
	case start == end:
	case end < len(s) && s[end] == '&':
		end++
	case s[start-1] == '&':
		start--
	}
	return span{start, end}
}

var (
	queryStarts = simd.NewByteSet(func(b byte) bool { return b == '?' || b == '#' })
	nameEnds    = simd.NewByteSet(func(b byte) bool { return b == '=' || b == '&' || b == '#' || b == '?' })
	valueEnds   = simd.NewByteSet(func(b byte) bool { return b == '&' || b == '#' })
)

// eachParameter visits name=value and bare names, but not a bare name at the very end.
func eachParameter(s []byte, visit func(whole []byte, nameLength int)) {
	for at := queryStarts.Index(s) + 1; at < len(s); at++ {
		n := nameEnds.Index(s[at:])
		end := at + n
		if end == len(s) {
			return
		}
		if s[end] != '?' {
			end += valueEnds.Index(s[end:])
			visit(s[at:end], n)
		}
		at = end
	}
}

func addParameters(list *vector.Strings, s []byte) {
	eachParameter(s, func(whole []byte, _ int) { list.Add(whole) })
}

func addParameterNames(list *vector.Strings, s []byte) {
	eachParameter(s, func(whole []byte, nameLength int) { list.Add(whole[:nameLength]) })
}

// hierarchyStart returns where the path begins, or 0 if the URL has no scheme and host.
// ClickHouse takes no scheme with an a, z, 0 or 9 in it.
func hierarchyStart(s []byte) int {
	n := 0
	for n < len(s) && (s[n] > 'a' && s[n] < 'z' || s[n] > '0' && s[n] < '9') {
		n++
	}
	if n == 0 || len(s) <= n+3 || string(s[n:n+3]) != "://" {
		return 0
	}
	return n + 3 + len(before(s[n+3:], "/?#"))
}

func addHierarchy(list *vector.Strings, s []byte) {
	if start := hierarchyStart(s); start > 0 {
		start = min(start+1, len(s))
		list.Add(s[:start])
		addLevels(list, s, start)
	} else if len(s) > 0 {
		list.Add(s)
	}
}

func addPathHierarchy(list *vector.Strings, s []byte) {
	if start := hierarchyStart(s); start > 0 {
		addLevels(list, s[start:], 0)
	}
}

// addLevels adds s up to each separator after position at that ends a name.
func addLevels(list *vector.Strings, s []byte, at int) {
	for {
		rest := bytes.TrimLeft(s[at:], "/?#")
		if len(rest) == 0 {
			return
		}
		at = min(len(s)-len(rest)+len(before(rest, "/?#"))+1, len(s))
		list.Add(s[:at])
		if err := textual.CheckSize(int64(len(list.Data))); err != nil {
			panic(err) // as an arena does
		}
	}
}
