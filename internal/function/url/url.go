// Package url holds the functions that take URLs apart.
//
// They follow ClickHouse rather than any standard, and take any bytes.
package url

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// Family returns the URL functions.
func Family() function.Family {
	return function.Family{Name: "URLs", Defs: append(rfcDefs(), []function.Def{
		{Names: "URLHash", Doc: "cityHash64 of a URL, or of a level of URLHierarchy, without a last /, ? or #.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindHash},
		part("protocol", "The scheme of a URL.", protocol),
		part("domain", "The host of a URL.", domain),
		part("domainWithoutWWW", "The host without a leading www.", domainWithoutWWW),
		part("topLevelDomain", "The last label of the host.", topLevelDomain),
		part("firstSignificantSubdomain", "The label of the host before its public suffix.", firstSignificantSubdomain),
		part("cutToFirstSignificantSubdomain", "The host from its first significant subdomain on.", func(s []byte) []byte { return registered(domainWithoutWWW(s)) }),
		part("cutToFirstSignificantSubdomainWithWWW", "As cutToFirstSignificantSubdomain, where www may be significant.", func(s []byte) []byte { return registered(domain(s)) }),
		part("netloc", "The user, password, host and port of a URL.", netloc),
		{Names: "port", Doc: "The port of a URL, or else a default or 0.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindPort(hostBounds)},
		part("path", "The path of a URL.", func(s []byte) []byte { return before(pathFull(s), "?#") }),
		part("pathFull", "The path with the query string and fragment.", pathFull),
		part("queryString", "What stands between ? and #.", func(s []byte) []byte { return before(after(s, '?'), "#") }),
		part("fragment", "What follows #.", func(s []byte) []byte { return after(s, '#') }),
		part("queryStringAndFragment", "The query string with the fragment.", queryStringAndFragment),
		rewrite("cutWWW", "Removes a leading www. from the host.", appendWithoutWWW),
		rewrite("cutQueryString", "Removes the query string.", appendWithoutQuery),
		part("cutFragment", "Removes the fragment.", func(s []byte) []byte { return before(s, "#") }),
		part("cutQueryStringAndFragment", "Removes the query string and the fragment.", withoutQueryAndFragment),
		{Names: "extractURLParameter", Doc: "The value of a parameter.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: bindParameter},
		{Names: "cutURLParameter", Doc: "Removes a parameter, or an array of them.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: bindCutParameter},
		list("extractURLParameters", "Each parameter as name=value.", addParameters),
		list("extractURLParameterNames", "The name of each parameter.", addParameterNames),
		list("URLHierarchy", "The URL cut after each separator in its path and query.", addHierarchy),
		list("URLPathHierarchy", "As URLHierarchy, without the scheme and host.", addPathHierarchy),
		rewrite("encodeURLComponent", "Percent-encodes a string.", encoder("%20")),
		rewrite("encodeURLFormComponent", "Percent-encodes a string, with + for a space.", encoder("+")),
		rewrite("decodeURLComponent", "Decodes percent-encoding.", decoder('+')),
		rewrite("decodeURLFormComponent", "Decodes percent-encoding, and + as a space.", decoder(' ')),
	}...)}
}

func part(name, doc string, f func([]byte) []byte) function.Def {
	return textual.Total(name, doc, 1, types.String, textual.Part(f))
}

func rewrite(name, doc string, f func(dst, s []byte) []byte) function.Def {
	return textual.Total(name, doc, 1, types.String, textual.Rewrite(f))
}

func list(name, doc string, f func(*vector.Strings, []byte)) function.Def {
	return textual.Total(name, doc, 1, types.Array(types.String), textual.List(f))
}

// before returns s up to the first of some bytes.
func before(s []byte, stops string) []byte {
	for i := range len(stops) {
		if end := bytes.IndexByte(s, stops[i]); end >= 0 {
			s = s[:end]
		}
	}
	return s
}

// after returns what follows the first occurrence of a byte.
func after(s []byte, b byte) []byte {
	if i := bytes.IndexByte(s, b); i >= 0 {
		return s[i+1:]
	}
	return nil
}

func pathFull(s []byte) []byte {
	if s = s[len(before(s, "/")):]; len(s) > 1 && s[1] == '/' {
		s = s[2+len(before(s[2:], "/")):]
	}
	return s
}

func queryStringAndFragment(s []byte) []byte {
	if bytes.IndexByte(s, '?') >= 0 {
		return after(s, '?')
	}
	return s[len(before(s, "#")):]
}

func withoutQueryAndFragment(s []byte) []byte {
	if head := before(s, "?"); len(head) < len(s) {
		return head
	}
	return before(s, "#")
}

func appendWithoutQuery(dst, s []byte) []byte {
	head := before(s, "?")
	rest := s[len(head):]
	return append(append(dst, head...), rest[len(before(rest, "#")):]...)
}

func encoder(space string) func(dst, s []byte) []byte {
	// Each entry has up to three bytes, and their count in the fourth.
	spellings := sync.OnceValue(func() (table *[256][4]byte) {
		table = new([256][4]byte)
		for i := range table {
			b, spelled := byte(i), fmt.Sprintf("%%%02X", i)
			if textual.IsAlphanumeric(b) || strings.IndexByte("-_.~", b) >= 0 {
				spelled = string(rune(b))
			} else if b == ' ' {
				spelled = space
			}
			table[i][3] = byte(copy(table[i][:], spelled))
		}
		return table
	})
	return func(dst, s []byte) []byte {
		table, at := spellings(), len(dst)
		dst = slices.Grow(dst, 3*len(s)+1)
		dst = dst[:cap(dst)]
		for _, b := range s {
			*(*[4]byte)(dst[at:]) = table[b]
			at += int(table[b][3])
		}
		return dst[:at]
	}
}

func decoder(plus byte) func(dst, s []byte) []byte {
	return func(dst, s []byte) []byte {
		plain := before(s, "%+")
		dst = append(dst, plain...)
		for i := len(plain); i < len(s); i++ {
			decoded := [1]byte{s[i]}
			if s[i] == '+' {
				decoded[0] = plus
			} else if s[i] == '%' && i+2 < len(s) {
				if n, _ := hex.Decode(decoded[:], s[i+1:i+3]); n == 1 {
					i += 2
				}
			}
			dst = append(dst, decoded[0])
		}
		return dst
	}
}
