package str

import (
	"bytes"
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func trimDefs() []function.Def {
	return []function.Def{
		trimmer("trimLeft ltrim", "Removes spaces, or the given bytes, from the start.", true, false),
		trimmer("trimRight rtrim", "Removes spaces, or the given bytes, from the end.", false, true),
		trimmer("trimBoth trim", "Removes spaces, or the given bytes, from both ends.", true, true),
		textual.Total("firstLine", "The text before the first line break.", 1, types.String, textual.Part(firstLine)),
		textual.Total("basename", "What follows the last slash or backslash.", 1, types.String,
			textual.Part(func(s []byte) []byte { return s[bytes.LastIndexAny(s, `/\`)+1:] })),
		upToDelimiter("substringIndex SUBSTRING_INDEX", "The text before the nth delimiter, or after the -nth from the end.", false),
		upToDelimiter("substringIndexUTF8", "As substringIndex, for a delimiter of one UTF-8 character.", true),
		overlay("overlay", "Replaces the bytes at a position with another string.", false),
		overlay("overlayUTF8", "Replaces the characters at a position with another string.", true),
	}
}

func trimmer(names, doc string, left, right bool) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{1, 2}, Flags: function.AnyCase | function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.RequireStrings(b, 0)
			var trimmed [256]bool
			if trimmed[' '] = len(b.Args) == 1; len(b.Args) == 2 {
				for _, c := range []byte(b.ConstString(1)) {
					trimmed[c] = true
				}
			}
			return &function.Impl{Type: types.String, Kernel: textual.Part(func(s []byte) []byte {
				for left && len(s) > 0 && trimmed[s[0]] {
					s = s[1:]
				}
				for right && len(s) > 0 && trimmed[s[len(s)-1]] {
					s = s[:len(s)-1]
				}
				return s
			})}, nil
		}}
}

func firstLine(s []byte) []byte {
	if end := bytes.IndexAny(s, "\r\n"); end >= 0 {
		return s[:end]
	}
	return s
}

func upToDelimiter(names, doc string, characters bool) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{3, 3}, Flags: function.AnyCase | function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			textual.RequireStrings(b, 0)
			textual.CastIntegers(b, 2)
			delimiter := []byte(b.ConstString(1))
			if size(delimiter, characters) != 1 {
				return nil, errors.New("the delimiter must be one character")
			}
			return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
				column, counts := in.Strings(0), function.Values[int64](in, 2)
				return textual.Build(in, len(column.Data), func(dst []byte, row int) []byte {
					return append(dst, leadingFields(column.At(row), delimiter, counts[row])...)
				}), nil
			}}, nil
		}}
}

// leadingFields returns the first n fields of s, or the last -n.
func leadingFields(s, delimiter []byte, n int64) []byte {
	start, end := len(s)+len(delimiter), -len(delimiter)
	for left := n; left > 0; left-- {
		i := bytes.Index(s[end+len(delimiter):], delimiter)
		if i < 0 {
			return s
		}
		end += len(delimiter) + i
	}
	if n >= 0 {
		return s[:max(end, 0)]
	}
	for ; n < 0; n++ {
		i := bytes.LastIndex(s[:start-len(delimiter)], delimiter)
		if i < 0 {
			return s
		}
		start = i + len(delimiter)
	}
	return s[start:]
}

// size returns the length of s in bytes or characters.
func size(s []byte, characters bool) int64 {
	if characters {
		return int64(textual.CountCharacters(s))
	}
	return int64(len(s))
}

// skip returns the bytes that the first n bytes or characters of s take.
func skip(s []byte, n int64, characters bool) int {
	if n = min(n, int64(len(s))); characters && n > 0 {
		return textual.SkipCharacters(s, int(n))
	}
	return int(n)
}

func overlay(name, doc string, characters bool) function.Def {
	kernel := func(in *function.Input) (vector.Vector, error) {
		column, inserts := in.Strings(0), textual.Arg(in, 1)
		positions, lengths := function.Values[int64](in, 2), textual.OptionalInts(in, 3, -1)
		return textual.TryBuild(in, 2*len(column.Data), func(dst []byte, row int) ([]byte, error) {
			s, insert, before, length := column.At(row), inserts.At(row), positions[row]-1, lengths[row]
			if positions[row] <= 0 {
				before = max(size(s, characters)+positions[row], 0)
			}
			if length < 0 {
				length = size(insert, characters)
			}
			start := skip(s, before, characters)
			end := start + skip(s[start:], length, characters)
			return append(append(append(dst, s[:start]...), insert...), s[end:]...), nil
		})
	}
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{3, 4}, Flags: function.AnyCase, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0, 1)
		textual.CastIntegers(b, 2, 3)
		return &function.Impl{Type: types.String, Kernel: kernel}, nil
	}}
}
