package url

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// longestScheme bounds the search for the "://" before a host.
const longestScheme = 16

func inScheme(b byte) bool { return textual.IsAlphanumeric(b) || b == '+' || b == '-' || b == '.' }

func isForbidden(b byte) bool {
	switch b {
	case ' ', '\t', '<', '>', '%', '{', '}', '|', '\\', '^', '~', '[', ']', ';', '=', '&':
		return true
	}
	return false
}

func schemeLength(s []byte) (n int) {
	for n < len(s) && inScheme(s[n]) {
		n++
	}
	return n
}

func protocol(s []byte) []byte {
	if n := schemeLength(s); n > 0 && textual.IsLetter(s[0]) && len(s)-n >= 4 && s[n] == ':' {
		return s[:n]
	}
	return nil
}

// authorityStart returns the position after the scheme and its slashes, which is 0 if there are none.
func authorityStart(s []byte) int {
	if len(s) <= 2 {
		return 0
	}
	if s[0] == '/' && s[1] == '/' {
		return 2
	}
	if len(s) > 8 && string(s[:4]) == "http" { // with or without an s, on which a branch would be a guess
		if n := 4 + int(textual.Flag(s[4] == 's')); string(s[n:n+3]) == "://" {
			return n + 3
		}
	}
	head := s[:min(len(s), longestScheme)]
	if n := 1 + schemeLength(head[1:]); len(head)-n > 2 && string(s[n:n+3]) == "://" {
		return n + 3
	}
	return 0
}

// hostBounds finds the host. It counts only if it has a dot that is not its last byte.
func hostBounds(s []byte) (start, end int) {
	first := authorityStart(s)
	for start = first; ; start = end + 1 {
		if end = start + hostEnds.Index(s[start:]); end == len(s) || s[end] != '@' {
			break
		}
	}
	if end < len(s) && isForbidden(s[end]) || bytes.IndexByte(s[first:end], '.') < 0 || s[end-1] == '.' {
		return 0, 0
	}
	return start, end
}

var hostEnds = simd.NewByteSet(func(b byte) bool { return strings.IndexByte(":/?#@", b) >= 0 || isForbidden(b) })

func domain(s []byte) []byte {
	start, end := hostBounds(s)
	return s[start:end]
}

func domainWithoutWWW(s []byte) []byte { return bytes.TrimPrefix(domain(s), []byte("www.")) }

func topLevelDomain(s []byte) []byte { return lastLabel(domain(s)) }

// lastLabel is empty for an IPv4 address.
func lastLabel(host []byte) []byte {
	if dot := bytes.LastIndexByte(host, '.'); dot >= 0 && !textual.IsDigit(host[dot+1]) {
		return host[dot+1:]
	}
	return nil
}

// registered returns the last two labels of a host, or three if those two are a public suffix.
func registered(host []byte) []byte {
	previousDot := func(end int) int { return bytes.LastIndexByte(host[:max(end, 0)], '.') }
	dot := previousDot(previousDot(len(host)))
	if dot >= 0 && isPublicSuffix(view.String(host[dot+1:])) {
		dot = previousDot(dot)
	}
	if bytes.HasPrefix(host[dot+1:], []byte(".")) {
		return nil
	}
	return host[dot+1:]
}

func firstSignificantSubdomain(s []byte) []byte { return before(registered(domainWithoutWWW(s)), ".") }

// netloc ends, where there is no user, at the last of each kind of separator that it passes, as ClickHouse's does.
func netloc(s []byte) []byte {
	if n := 1 + schemeLength(s[min(len(s), 1):]); n < min(len(s), longestScheme) && isForbidden(s[n]) {
		return nil
	}
	s = s[authorityStart(s):]
	slash, question, sign, hasUser := len(s), len(s), len(s), false
	for i, b := range s {
		switch {
		case b == '#' || hasUser && (b == '/' || b == '?'):
			return s[:i]
		case b == '/':
			slash = i
		case b == '?':
			question = i
		case b == '@':
			hasUser = true
		case b == '=' || b == '&' || b == '~' || b == '%' || b == ';':
			if sign = i; hasUser {
				return s[:min(i, slash, question)]
			}
		case isForbidden(b):
			return s[:min(i, slash, question)]
		}
	}
	if hasUser {
		return s
	}
	return s[:min(slash, question, sign)]
}

func bindPort(hostBounds func(s []byte) (start, end int)) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		var otherwise uint16
		if len(b.Args) == 2 && b.Require(b.Type(1).Kind == types.KindUInt16) {
			otherwise = uint16(b.ConstInt(1))
		}
		return &function.Impl{Type: types.UInt16, Kernel: textual.Measure(func(s []byte) uint16 {
			if start, end := hostBounds(s); start < end && end < len(s) && s[end] == ':' {
				if port, err := strconv.ParseUint(view.String(before(s[end+1:], "/")), 10, 16); err == nil {
					return uint16(port)
				}
			}
			return otherwise
		})}, nil
	}
}

func appendWithoutWWW(dst, s []byte) []byte {
	slash := len(before(s, "/"))
	if (slash == 0 || slash == len(protocol(s))+1) && bytes.HasPrefix(s[slash:], []byte("//")) {
		host := slash + 2 + bytes.LastIndexByte(before(s[slash+2:], "/:?#"), '@') + 1
		if rest, ok := bytes.CutPrefix(s[host:], []byte("www.")); ok && len(rest) > 0 {
			dst, s = append(dst, s[:host]...), rest
		}
	}
	return append(dst, s...)
}
