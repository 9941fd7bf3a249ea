package extract

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func replaceDefs() []function.Def {
	return []function.Def{
		replacer("replaceOne", "Replaces the first occurrence of a substring.", false, bindSubstring),
		textual.AnyCase(replacer("replaceAll replace", "Replaces every occurrence of a substring.", true, bindSubstring)),
		replacer("replaceRegexpOne", `Replaces the first match. In the replacement, \0 to \9 stand for its groups.`, false, bindRegexp),
		textual.AnyCase(replacer("replaceRegexpAll REGEXP_REPLACE", "As replaceRegexpOne, for every match.", true, bindRegexp)),
	}
}

func replacer(names, doc string, all bool, bind func(b *function.Binding, all bool) (function.Kernel, error)) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{3, 3}, Bind: func(b *function.Binding) (*function.Impl, error) {
		if !textual.RequireStrings(b, 0, 1, 2) {
			return nil, function.ErrTypes
		}
		kernel, err := bind(b, all)
		return &function.Impl{Type: types.String, Kernel: kernel, Total: b.Args[1].Const != nil && b.Args[2].Const != nil}, err
	}}
}

func bindSubstring(_ *function.Binding, all bool) (function.Kernel, error) {
	return func(in *function.Input) (vector.Vector, error) {
		column, needles, replacements := in.Strings(0), textual.Arg(in, 1), textual.Arg(in, 2)
		if needles.Constant() && replacements.Constant() && len(needles.At(0)) > 0 {
			return replaceConstant(in.Arena, column, needles.At(0), replacements.At(0), all)
		}
		return textual.TryBuild(in, len(column.Data)*5/4, func(dst []byte, row int) ([]byte, error) {
			s, needle := column.At(row), needles.At(row)
			for more := len(needle) > 0; more && len(dst) <= textual.MaxBatchBytes; more = all {
				before, after, found := bytes.Cut(s, needle)
				if !found {
					break
				}
				dst, s = append(append(dst, before...), replacements.At(row)...), after
				textual.Guard(in.Arena, dst)
			}
			return append(dst, s...), nil
		})
	}, nil
}

// replaceConstant searches all rows as one text, and copies what lies between two matches in one piece.
func replaceConstant(a *vector.Arena, column *vector.Strings, old, with []byte, all bool) (vector.Vector, error) {
	if all && len(old) == 1 && len(with) == 1 {
		return replaceByte(a, column, old[0], with[0]), nil
	}
	needle, ends := simd.NewNeedle(old), column.Offsets[1:]
	text, offsets := column.Data[:column.Offsets[len(ends)]], vector.Zeros[int](a, len(ends)+1)
	data, copied, row := vector.Alloc[byte](a, len(text)*5/4+simd.Slack)[:0], column.Offsets[0], 0
	for from := copied; ; {
		at := len(text)
		if i := needle.Index(text[from:]); i >= 0 {
			at = from + i
		}
		for ; row < len(ends) && ends[row] <= at; row++ {
			offsets[row+1] = len(data) + ends[row] - copied
		}
		if row == len(ends) {
			return &vector.Strings{Offsets: offsets, Data: append(data, text[copied:]...)}, nil
		}
		if from = ends[row]; at+len(old) > from { // it runs into the next row
			continue
		}
		data, copied = append(append(data, text[copied:at]...), with...), at+len(old)
		textual.Guard(a, data)
		if err := textual.CheckSize(int64(len(data))); err != nil {
			return nil, err
		}
		if all {
			from = copied
		}
	}
}

// A template is a replacement: texts, each with a group or noGroup after it.
type template struct {
	parts     []templatePart
	lastGroup int
}

type templatePart struct {
	text  []byte
	group int
}

const noGroup = -1

func parseTemplate(source string) (t template, _ error) {
	var text []byte
	for i := 0; i < len(source); i++ {
		if source[i] == '\\' && i+1 < len(source) {
			if next := source[i+1]; textual.IsDigit(next) {
				t.parts = append(t.parts, templatePart{text, int(next - '0')})
				t.lastGroup, text, i = max(t.lastGroup, int(next-'0')), nil, i+1
				continue
			}
			i++
		}
		text = append(text, source[i])
	}
	if text != nil {
		t.parts = append(t.parts, templatePart{text, noGroup})
	}
	return t, nil
}

// A substitution replaces matches with a template. It serves one goroutine.
type substitution struct {
	re *pattern.Regexp
	*pattern.Matcher
	template
	all   bool
	arena *vector.Arena
}

func (r *substitution) append(dst, s []byte) []byte {
	copied := 0
	for at := 0; r.Find(s, at); {
		start, end := r.Bounds()
		dst = appendSome(dst, s[copied:start])
		for i := range r.parts {
			part := &r.parts[i]
			if dst = appendSome(dst, part.text); part.group != noGroup {
				dst = append(dst, r.Group(part.group)...)
			}
		}
		textual.Guard(r.arena, dst)
		if copied, at = end, max(end, start+1); !r.all || at > len(s) || len(dst) > textual.MaxBatchBytes {
			break
		}
	}
	return appendSome(dst, s[copied:])
}

// replaceFirst replaces the first match in each row.
func (r *substitution) replaceFirst(column *vector.Strings, size int) (vector.Vector, error) {
	matches := r.re.FirstMatches(r.arena, column)
	if results := r.cutOut(column, matches); results != nil {
		return results, nil
	}
	results, data := vector.NewStrings(r.arena, column.Len(), size), column.Data
	for row, found := range matches.Found {
		dst, copied := results.Data, column.Offsets[row]
		if found != 0 {
			start, end := matches.Bounds(0, row)
			dst, copied = appendSome(dst, data[copied:start]), end
			for _, part := range r.parts {
				if dst = appendSome(dst, part.text); part.group != noGroup {
					start, end := matches.Bounds(part.group, row)
					dst = append(dst, data[start:end]...)
				}
			}
			if textual.Guard(r.arena, dst); len(dst) > textual.MaxBatchBytes {
				return nil, textual.CheckSize(int64(len(dst)))
			}
		}
		results.Data = appendSome(dst, data[copied:column.Offsets[row+1]])
		results.EndRow()
	}
	return results, nil
}

// cutOut serves the idiom of replacing whole rows with one group. For anything else it returns nil.
func (r *substitution) cutOut(column *vector.Strings, matches *pattern.Matches) *vector.Strings {
	if len(r.parts) != 1 || len(r.parts[0].text) > 0 {
		return nil
	}
	group, bounds := r.parts[0].group, vector.Alloc[int](r.arena, 2*column.Len())
	for row, found := range matches.Found {
		start, end := column.Offsets[row], column.Offsets[row+1]
		if found != 0 {
			if from, to := matches.Bounds(0, row); from != start || to != end {
				return nil
			}
			start, end = matches.Bounds(group, row)
		}
		bounds[2*row], bounds[2*row+1] = start, end
	}
	return vector.Cuts(r.arena, column.Data, bounds)
}

// appendSome saves the call that append makes even for no bytes.
func appendSome(dst, s []byte) []byte {
	if len(s) == 0 {
		return dst
	}
	return append(dst, s...)
}

// regexpReplacer is the state of one batch of replaceRegexpOne or replaceRegexpAll.
type regexpReplacer struct {
	regexps   textual.Compiled[*pattern.Regexp]
	templates textual.Compiled[template]
	current   substitution
}

func bindRegexp(b *function.Binding, all bool) (_ function.Kernel, err error) {
	r := regexpReplacer{templates: textual.Compiled[template]{Compile: parseTemplate}, current: substitution{all: all}}
	r.regexps, err = textual.Prepare(b, 1, pattern.CompilerFor(b.Args[1].Const != nil))
	if check := r; err == nil && b.Args[1].Const != nil && b.Args[2].Const != nil {
		err = check.use([]byte(b.ConstString(1)), []byte(b.ConstString(2)))
	}
	if err == nil && isPlainReplacement(b) {
		return bindSubstring(b, all)
	}
	return func(in *function.Input) (vector.Vector, error) {
		own := r
		own.current.arena = in.Arena
		return own.run(in)
	}, err
}

// isPlainReplacement reports whether a column's matches are those of a substring, and no group is
// put in their place. ClickHouse then takes the replacement as it is, backslashes and all.
func isPlainReplacement(b *function.Binding) bool {
	if b.Args[0].Const != nil || b.Args[1].Const == nil || b.Args[2].Const == nil {
		return false
	}
	t, _ := parseTemplate(b.ConstString(2))
	return regexp.QuoteMeta(b.ConstString(1)) == b.ConstString(1) && (len(t.parts) == 0 || t.parts[0].group == noGroup)
}

func (r *regexpReplacer) use(expr, replacement []byte) error {
	re, err := r.regexps.Of(expr)
	if err != nil {
		return err
	}
	if re != r.current.re {
		r.current.re, r.current.Matcher = re, re.Matcher()
	}
	if r.current.template, _ = r.templates.Of(replacement); r.current.lastGroup > re.Groups && len(expr) > 0 {
		return fmt.Errorf(`the replacement uses \%d, but the regular expression has %d groups`, r.current.lastGroup, re.Groups)
	}
	return nil
}

func (r *regexpReplacer) run(in *function.Input) (vector.Vector, error) {
	column, exprs, replacements := in.Strings(0), textual.Arg(in, 1), textual.Arg(in, 2)
	size := len(column.Data) * 5 / 4
	if !exprs.Constant() || !replacements.Constant() || len(exprs.Data) == 0 {
		return textual.TryBuild(in, size, func(dst []byte, row int) ([]byte, error) {
			if err := r.use(exprs.At(row), replacements.At(row)); err != nil || len(exprs.At(row)) == 0 {
				return append(dst, column.At(row)...), err
			}
			return r.current.append(dst, column.At(row)), nil
		})
	}
	if err := r.use(exprs.Data, replacements.Data); err != nil {
		return nil, err
	}
	if !r.current.all || r.current.re.Anchored() {
		return r.current.replaceFirst(column, size+simd.Slack)
	}
	results := vector.NewStrings(in.Arena, in.Rows, size+simd.Slack)
	for row, candidate := range r.current.re.Candidates(in.Arena, column) {
		if candidate == 0 {
			results.Add(column.At(row))
		} else {
			results.Data = r.current.append(results.Data, column.At(row))
			results.EndRow()
		}
	}
	return results, textual.CheckSize(int64(len(results.Data)))
}

// replaceByte goes through all rows as one text, a word at a time.
func replaceByte(a *vector.Arena, column *vector.Strings, old, with byte) *vector.Strings {
	size := len(column.Data)
	data, found := vector.Alloc[byte](a, size+simd.Slack), vector.Alloc[uint8](a, size+8)
	copy(data, column.Data)
	simd.Compare(found[:size], column.Data, simd.Equal, old)
	for i := 0; i < size; i += 8 {
		changes := binary.LittleEndian.Uint64(found[i:]) * uint64(old^with)
		binary.LittleEndian.PutUint64(data[i:], binary.LittleEndian.Uint64(data[i:])^changes)
	}
	return &vector.Strings{Offsets: column.Offsets, Data: data[:size]}
}
