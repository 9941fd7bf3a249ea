package markup

import (
	"strings"

	"github.com/mergetree/mergetree/internal/kernel/view"
)

const (
	space      = " \t\n\v\f\r"
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

// appendText appends the words between tags with one space between them, and CDATA as it is.
func appendText(dst, page []byte) []byte {
	start := len(dst)
	for s := view.String(page); s != ""; {
		end := strings.IndexByte(s, '<')
		if end < 0 {
			end = len(s)
		}
		for word := range strings.FieldsFuncSeq(s[:end], func(r rune) bool { return strings.ContainsRune(space, r) }) {
			if len(dst) > start && dst[len(dst)-1] != ' ' {
				dst = append(dst, ' ')
			}
			dst = append(dst, word...)
		}
		var data string
		data, s = cutMarkup(s[end:])
		dst = append(dst, data...)
	}
	return dst
}

// cutMarkup removes the markup at the start of s. Only CDATA has data.
func cutMarkup(s string) (data, rest string) {
	if comment, ok := strings.CutPrefix(s, "<!--"); ok {
		return "", afterComment(comment)
	}
	if section, ok := strings.CutPrefix(s, cdataStart); ok {
		if data, rest, ok = strings.Cut(section, cdataEnd); !ok {
			return "", section
		}
		return data, rest
	}
	_, rest, closed := strings.Cut(s, ">")
	for _, tag := range [...]string{"<script", "<style"} {
		if after, ok := strings.CutPrefix(s, tag); ok && after != "" && strings.IndexByte(space+">", after[0]) >= 0 {
			if !closed {
				return "", after
			}
			return "", afterElement(rest, tag[1:])
		}
	}
	return "", rest
}

// afterComment returns what follows the first --> that has its dashes to itself, or else the last >.
func afterComment(s string) string {
	for {
		inside, rest, found := strings.Cut(s, ">")
		if !found {
			return s
		} else if s = rest; len(inside) > 2 && strings.HasSuffix(inside, "--") {
			return s
		}
	}
}

// afterElement returns what follows the closing tag of a script or style.
func afterElement(s, name string) string {
	for {
		at := strings.IndexByte(s, '<')
		if at < 0 {
			return ""
		}
		if strings.HasPrefix(s[at:], cdataStart) {
			_, s = cutMarkup(s[at:])
			continue
		}
		s = s[at+1:]
		if closing, ok := strings.CutPrefix(s, "/"+name); ok {
			if rest, ok := strings.CutPrefix(strings.TrimLeft(closing, space), ">"); ok {
				return rest
			}
		}
	}
}
