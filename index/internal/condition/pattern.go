package condition

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Fragment is text that a string must contain.
type Fragment struct {
	Text string
	// Starts and Ends are set if no letter or digit comes just before it, and just after it.
	Starts, Ends bool
}

// likeFragments returns the text between the wildcards of a LIKE pattern, empty stretches included.
func likeFragments(pattern string) []Fragment {
	var fragments []Fragment
	var text []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '%' || c == '_':
			fragments, text = append(fragments, Fragment{Text: string(text)}), text[:0]
		case c == '\\' && i+1 < len(pattern) && strings.IndexByte(`%_\`, pattern[i+1]) >= 0:
			i++
			text = append(text, pattern[i])
		default:
			text = append(text, c)
		}
	}
	fragments = append(fragments, Fragment{Text: string(text), Ends: true})
	fragments[0].Starts = true
	return fragments
}

// likePrefix returns how every match of a pattern begins, and whether that is all it asks.
func likePrefix(pattern string) (prefix string, sufficient bool) {
	for i := 0; i < len(pattern) && pattern[i] != '_'; i++ {
		if pattern[i] == '%' {
			sufficient = strings.Trim(pattern[i:], "%") == ""
			break
		}
		if pattern[i] == '\\' {
			i++
		}
	}
	return likeFragments(pattern)[0].Text, sufficient
}

func parseRegexp(pattern string) *syntax.Regexp {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return &syntax.Regexp{Op: syntax.OpAnyChar}
	}
	return tree
}

func literalOf(tree *syntax.Regexp) string {
	if tree.Op != syntax.OpLiteral || tree.Flags&syntax.FoldCase != 0 || slices.Contains(tree.Rune, utf8.RuneError) {
		return ""
	}
	return string(tree.Rune)
}

// regexpPrefix returns how every string that a regular expression matches begins.
func regexpPrefix(pattern string) string {
	if tree := parseRegexp(pattern); tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText {
		return literalOf(tree.Sub[1])
	}
	return ""
}

// mostAlternatives bounds what the alternatives of a regular expression multiply to.
const mostAlternatives = 64

// literalMatches returns all the strings that an expression matches, or nil unless they are few.
func literalMatches(tree *syntax.Regexp) (all []string) {
	switch tree.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpLiteral:
		if text := literalOf(tree); text != "" {
			return []string{text}
		}
	case syntax.OpCapture:
		return literalMatches(tree.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			more := literalMatches(sub)
			if all = append(all, more...); more == nil || len(all) > mostAlternatives {
				return nil
			}
		}
	case syntax.OpConcat:
		all = []string{""}
		for _, sub := range tree.Sub {
			if all = joined(all, literalMatches(sub)); all == nil {
				return nil
			}
		}
	}
	return all
}

// joined returns each head followed by each tail, or nil if that makes too many.
func joined(heads, tails []string) (all []string) {
	if len(heads)*len(tails) > mostAlternatives {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

// regexpFragments returns lists of fragments. Every match holds all of one list.
func regexpFragments(tree *syntax.Regexp) (all [][]Fragment) {
	switch tree.Op {
	case syntax.OpLiteral:
		return [][]Fragment{{{Text: literalOf(tree)}}}
	case syntax.OpCapture, syntax.OpPlus:
		return regexpFragments(tree.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range tree.Sub {
			all = append(all, regexpFragments(sub)...)
		}
		return all
	case syntax.OpConcat:
		return sequenceFragments(tree.Sub)
	}
	return [][]Fragment{nil}
}

// sequenceFragments joins neighbours that have few literal matches, since longer text has more terms.
func sequenceFragments(sequence []*syntax.Regexp) [][]Fragment {
	all := [][]Fragment{nil}
	for start, end := 0, 0; start < len(sequence); start = end {
		var next [][]Fragment
		texts := literalMatches(sequence[start])
		for end = start + 1; texts != nil && end < len(sequence); end++ {
			longer := joined(texts, literalMatches(sequence[end]))
			if longer == nil {
				break
			}
			texts = longer
		}
		starts := start > 0 && sequence[start-1].Op == syntax.OpBeginText
		ends := end < len(sequence) && sequence[end].Op == syntax.OpEndText
		for _, text := range texts {
			next = append(next, []Fragment{{text, starts, ends}})
		}
		if texts == nil {
			next = regexpFragments(sequence[start])
		}
		if len(all)*len(next) <= mostAlternatives {
			all = product(all, next)
		}
	}
	return all
}

func product(heads, tails [][]Fragment) (all [][]Fragment) {
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, slices.Concat(head, tail))
		}
	}
	return all
}

// Tokens returns the whole tokens in a fragment: the longest runs of ASCII letters, ASCII digits
// and bytes from 0x80.
func (f Fragment) Tokens() []string {
	var tokens []string
	start := 0
	for end := 0; end <= len(f.Text); end++ {
		if end < len(f.Text) && inToken(f.Text[end]) {
			continue
		}
		if start < end && (start > 0 || f.Starts) && (end < len(f.Text) || f.Ends) {
			tokens = append(tokens, f.Text[start:end])
		}
		start = end + 1
	}
	return tokens
}

func inToken(c byte) bool {
	return c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// Ngrams returns each run of n characters. It returns none for text that is not UTF-8, whose
// characters may begin elsewhere in a longer string.
func (f Fragment) Ngrams(n int) []string {
	if !utf8.ValidString(f.Text) {
		return nil
	}
	var starts []int
	for start := range f.Text {
		starts = append(starts, start)
	}
	starts = append(starts, len(f.Text))
	var ngrams []string
	for i := n; i < len(starts); i++ {
		ngrams = append(ngrams, f.Text[starts[i-n]:starts[i]])
	}
	return ngrams
}
