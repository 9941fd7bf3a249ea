// Package extract holds the functions that take parts out of strings by separators and regular
// expressions, and those that replace such parts.
package extract

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Family returns the functions that extract, split and replace.
func Family() function.Family {
	return function.Family{Name: "Extracting, splitting and replacing", Defs: slices.Concat(groupDefs(), splitDefs(), replaceDefs(), []function.Def{keyValuePairs})}
}

func groupDefs() []function.Def {
	list := types.Array(types.String)
	return []function.Def{
		withRegexp("extract", "The first match of a regular expression, or of its first group.", types.String, 0, extractFirst),
		withRegexp("extractAll", "Every match of a regular expression, or of its first group.", list, 0, extractAll),
		withRegexp("extractGroups", "The groups of the first match.", list, 1, extractGroups),
		withRegexp("extractAllGroupsVertical extractAllGroups", "The groups of every match, by match.", types.Array(list), 1, groupsByMatch),
		withRegexp("extractAllGroupsHorizontal", "The groups of every match, by group.", types.Array(list), 1, matchesByGroup),
		{Names: "regexpExtract REGEXP_EXTRACT REGEXP_SUBSTR", Doc: "A numbered group of the first match.", Arity: function.Arity{2, 3}, Flags: function.AnyCase, Bind: bindNumberedGroup},
		countMatches("countMatches", "How often a regular expression matches.", ""),
		countMatches("countMatchesCaseInsensitive", "As countMatches, ignoring case.", "(?i)"),
	}
}

func withRegexp(names, doc string, result *types.Type, leastGroups int, run func(*function.Input, *pattern.Regexp) vector.Vector) function.Def {
	compile := pattern.CompileBytewise
	if leastGroups > 0 { // ClickHouse always leaves the functions of groups to RE2
		compile = pattern.Compile
	}
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		re, err := compile(b.ConstString(1))
		if err == nil && re.Groups < leastGroups {
			err = errors.New("the regular expression has no group")
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) { return run(in, re), nil }}, err
	}}
}

func extractFirst(in *function.Input, re *pattern.Regexp) vector.Vector {
	return extractGroup(in, re, vector.Fill(in.Arena, int64(min(re.Groups, 1)), in.Rows))
}

func extractGroup(in *function.Input, re *pattern.Regexp, groups []int64) vector.Vector {
	column := in.Strings(0)
	matches, bounds := re.FirstMatches(in.Arena, column), vector.Alloc[int](in.Arena, 2*in.Rows)
	for row, found := range matches.Found {
		start, end := matches.Bounds(int(groups[row]), row)
		if found == 0 {
			end = start
		}
		bounds[2*row], bounds[2*row+1] = start, end
	}
	return vector.Cuts(in.Arena, column.Data, bounds)
}

func bindNumberedGroup(b *function.Binding) (*function.Impl, error) {
	textual.RequireStrings(b, 0)
	textual.CastIntegers(b, 2)
	re, err := pattern.Compile(b.ConstString(1))
	return &function.Impl{Type: types.String, Total: len(b.Args) == 2, Kernel: func(in *function.Input) (vector.Vector, error) {
		groups := textual.OptionalInts(in, 2, int64(min(re.Groups, 1)))
		if least, greatest := simd.MinMax(groups); least < 0 || greatest > int64(re.Groups) {
			return nil, fmt.Errorf("regexpExtract: the group must be from 0 to %d", re.Groups)
		}
		return extractGroup(in, re, groups), nil
	}}, err
}

// extractAll stops at the first empty match.
func extractAll(in *function.Input, re *pattern.Regexp) vector.Vector {
	m := re.Matcher()
	return textual.Lists(in.Arena, in.Strings(0), func(elems *vector.Strings, s []byte) {
		for start, at := 0, 0; m.Find(s, at); {
			if start, at = m.Bounds(); start == at {
				return
			}
			elems.Add(m.Group(min(re.Groups, 1)))
		}
	})
}

func addGroups(elems *vector.Strings, m *pattern.Matcher, groups int) {
	for group := range groups {
		elems.Add(m.Group(group + 1))
	}
}

func extractGroups(in *function.Input, re *pattern.Regexp) vector.Vector {
	m := re.Matcher()
	return textual.Lists(in.Arena, in.Strings(0), func(elems *vector.Strings, s []byte) {
		if m.Find(s, 0) {
			addGroups(elems, m, re.Groups)
		}
	})
}

// allGroups returns for each row the groups of all its matches, one after another.
func allGroups(in *function.Input, re *pattern.Regexp) *vector.Array {
	m := re.Matcher()
	return textual.Lists(in.Arena, in.Strings(0), func(elems *vector.Strings, s []byte) {
		for at := 0; at < len(s) && m.Find(s, at); {
			addGroups(elems, m, re.Groups)
			start, end := m.Bounds()
			at = max(end, start+1)
		}
	})
}

// multiples returns the offsets of n arrays of one size.
func multiples(a *vector.Arena, n, size int) []int {
	offsets := vector.Alloc[int](a, n+1)
	for i := range offsets {
		offsets[i] = i * size
	}
	return offsets
}

func groupsByMatch(in *function.Input, re *pattern.Regexp) vector.Vector {
	rows := allGroups(in, re)
	for i := range rows.Offsets {
		rows.Offsets[i] /= re.Groups
	}
	rows.Elems = &vector.Array{Offsets: multiples(in.Arena, rows.Offsets[in.Rows], re.Groups), Elems: rows.Elems}
	return rows
}

func matchesByGroup(in *function.Input, re *pattern.Regexp) vector.Vector {
	a, rows := in.Arena, allGroups(in, re)
	order, offsets := vector.Alloc[uint32](a, rows.Elems.Len())[:0], vector.Zeros[int](a, in.Rows*re.Groups+1)[:1]
	for row := range in.Rows {
		for group := range re.Groups {
			for i := rows.Offsets[row] + group; i < rows.Offsets[row+1]; i += re.Groups {
				order = append(order, uint32(i))
			}
			offsets = append(offsets, len(order))
		}
	}
	return &vector.Array{Offsets: multiples(a, in.Rows, re.Groups), Elems: &vector.Array{Offsets: offsets, Elems: rows.Elems.Take(a, order)}}
}

func countMatches(name, doc, flags string) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, 2}, Flags: function.Total, Bind: func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		re, err := pattern.Compile(flags + b.ConstString(1))
		return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
			m := re.Matcher()
			return textual.Measure(func(s []byte) (n uint64) {
				for at := 0; at < len(s) && m.Find(s, at); {
					start, end := m.Bounds()
					n, at = n+uint64(textual.Flag(end > start)), max(end, start+1)
				}
				return n
			})(in)
		}}, err
	}}
}
