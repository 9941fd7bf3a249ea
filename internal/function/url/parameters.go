package url

import (
	"bytes"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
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
		base := len(dst)
		dst = append(dst, s...)
		for _, name := range names {
			s = dst[base:]
			switch start, end := findParameter(s, name); {
			case start == end:
			case end < len(s) && s[end] == '&':
				dst = append(dst[:base+start], s[end+1:]...)
			case s[start-1] == '&':
				dst = append(dst[:base+start-1], s[end:]...)
			default:
				dst = append(dst[:base+start], s[end:]...)
			}
		}
		return dst
	})}, nil
}

// eachParameter visits name=value and bare names, but not a bare name at the very end.
func eachParameter(s []byte, visit func(whole []byte, nameLength int)) {
	for at := len(before(s, "?#")) + 1; at < len(s); at++ {
		n := bytes.IndexAny(s[at:], "=&#?")
		if n < 0 {
			return
		}
		end := at + n
		if s[end] != '?' {
			end += len(before(s[end:], "&#"))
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
