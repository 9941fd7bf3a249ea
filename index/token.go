package index

import (
	"context"
	"math"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/index/internal/condition"
)

// mostHashes bounds a probe. To try fewer bits than were set is always safe.
const mostHashes = 16

// A tokenizer returns terms that every string which contains a fragment was indexed under.
type tokenizer func(condition.Fragment) []string

func ngramsOf(n uint64) tokenizer {
	return func(f condition.Fragment) []string { return f.Ngrams(int(min(n, math.MaxInt32))) }
}

// termsOf returns lists of terms, all of one of which are needed. It returns nil if none may be.
func (split tokenizer) termsOf(requirement condition.Requirement) (lists [][]string) {
	for _, fragments := range requirement.Texts() {
		var terms []string
		for _, fragment := range fragments {
			terms = append(terms, split(fragment)...)
		}
		if terms == nil {
			return nil
		}
		lists = append(lists, terms)
	}
	return lists
}

// tokenFilter reads tokenbf_v1(bytes, hashes, seed) and ngrambf_v1(n, bytes, hashes, seed).
// An entry is a filter of that many bytes for each key.
func (s *skipIndex) tokenFilter(ctx context.Context, ngrams bool) (boundIndex, bool) {
	args, ok := numbers(s.Type.Args)
	split := tokenizer(condition.Fragment.Tokens)
	if ngrams && len(args) > 0 {
		split, ok, args = ngramsOf(args[0]), args[0] > 0, args[1:]
	}
	if !ok || len(args) != 3 {
		return boundIndex{}, false
	}
	size, hashes, seed := args[0], min(args[1], mostHashes), args[2]
	return s.bloomFilters(ctx, func(*cursor) uint64 { return size }, func(requirement condition.Requirement) (probes []probe) {
		for _, terms := range split.termsOf(requirement) {
			var p probe
			for _, term := range terms {
				p = appendTerm(p, term, hashes, seed)
			}
			probes = append(probes, p)
		}
		return probes
	}), true
}

// appendTerm adds a term's bits, which come of two seeded CityHashes by double hashing.
func appendTerm(p probe, term string, hashes, seed uint64) probe {
	hash := city.CH64([]byte(term)) - 0x9ae16a3b2f90404f
	first, stride := pair(hash, seed), pair(hash, 845897321*seed+217728422)
	for i := range hashes {
		p = append(p, first+i*stride+i*i)
	}
	return p
}
