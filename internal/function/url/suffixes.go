package url

import (
	_ "embed" // for the list
	"strings"
	"sync"
)

// suffixList holds the rules of two plain labels from the Public Suffix List, one a line. The list is
// Mozilla's (https://publicsuffix.org, MPL 2.0), and its names are in Punycode. It is kept here because
// the libraries that have it import net/http, which would add megabytes to every program.
//
//go:embed suffixes.txt
var suffixList string

var suffixes = sync.OnceValue(func() map[string]bool {
	set := make(map[string]bool, strings.Count(suffixList, "\n"))
	for suffix := range strings.FieldsSeq(suffixList) {
		set[suffix] = true
	}
	return set
})

func isPublicSuffix(labels string) bool { return suffixes()[labels] }
