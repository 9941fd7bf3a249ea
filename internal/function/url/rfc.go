package url

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/function"
)

// rfcDefs returns the functions that find the host after a user and password, or in brackets.
func rfcDefs() []function.Def {
	withoutWWW := func(s []byte) []byte { return bytes.TrimPrefix(domainRFC(s), []byte("www.")) }
	rfc := func(name string, f func([]byte) []byte) function.Def {
		return part(name+"RFC", "As "+name+", by RFC 3986.", f)
	}
	return []function.Def{
		rfc("domain", domainRFC),
		rfc("domainWithoutWWW", withoutWWW),
		rfc("topLevelDomain", func(s []byte) []byte { return lastLabel(domainRFC(s)) }),
		rfc("firstSignificantSubdomain", func(s []byte) []byte { return before(registered(withoutWWW(s)), ".") }),
		rfc("cutToFirstSignificantSubdomain", func(s []byte) []byte { return registered(withoutWWW(s)) }),
		rfc("cutToFirstSignificantSubdomainWithWWW", func(s []byte) []byte { return registered(domainRFC(s)) }),
		{Names: "portRFC", Doc: "As port, by RFC 3986.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindPort(hostBoundsRFC)},
	}
}

func domainRFC(s []byte) []byte {
	start, end := hostBoundsRFC(s)
	return s[start:end]
}

// isForbiddenInUser is isForbidden without the bytes that a user or password may have.
func isForbiddenInUser(b byte) bool { return isForbidden(b) && strings.IndexByte(";=&~%", b) < 0 }

func hostBoundsRFC(s []byte) (start, end int) {
	if n := 1 + schemeLength(s[min(len(s), 1):]); !bytes.HasPrefix(s, []byte("//")) && n < min(len(s), longestScheme) && isForbidden(s[n]) {
		return 0, 0
	}
	start = authorityStart(s)
	authority := before(s[start:], "/?#")
	if address, ok := bytes.CutPrefix(authority, []byte("[")); ok {
		if address, _, ok = bytes.Cut(address, []byte("]")); !ok || bytes.IndexByte(address, '.') >= 0 || slices.ContainsFunc(address, isForbidden) {
			return 0, 0
		}
		return start + 1, start + 1 + len(address)
	}
	user, host, hasUser := bytes.Cut(authority, []byte("@"))
	name, password, hasPassword := bytes.Cut(user, []byte(":"))
	forbidden := isForbidden
	if hasUser && bytes.IndexByte(password, ':') < 0 {
		if slices.ContainsFunc(user, isForbiddenInUser) {
			return 0, 0
		}
		if start, host = start+len(user)+1, before(host, ":@"); hasPassword && !bytes.HasPrefix(s[start+len(host):], []byte("@")) {
			forbidden = func(b byte) bool { return isForbidden(b) && !isForbiddenInUser(b) } // after a password ClickHouse checks less
		}
	} else if host = name; bytes.ContainsAny(before(password, ":"), ";=&~%") {
		return 0, 0
	}
	// ClickHouse also counts a dot in the user's name.
	dotted := bytes.IndexByte(host, '.') >= 0 || bytes.IndexByte(name, '.') >= 0 && (!hasPassword || !bytes.HasSuffix(name, []byte(".")))
	if !dotted || bytes.HasSuffix(host, []byte(".")) || slices.ContainsFunc(host, forbidden) {
		return 0, 0
	}
	return start, start + len(host)
}
