package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

// An EntryWriter appends the entry of a skip index for some rows of its keys.
type EntryWriter func(dst []byte, rows vector.Batch) []byte

// FilterWriter returns the writer of a bloom_filter, tokenbf_v1 or ngrambf_v1 over keys of the given types.
func FilterWriter(kind parse.Engine, keys []*types.Type) (EntryWriter, error) {
	name := strings.ToLower(kind.Name)
	known := []string{"minmax", "set", "bloom_filter", "tokenbf_v1", "ngrambf_v1"}
	if !slices.Contains(known[2:], name) {
		return nil, errs.Unknown("type of index", kind.Name, known)
	}
	elems := make([]*types.Type, len(keys))
	for i, t := range keys {
		if elems[i] = t.Bare(); t.Kind == types.KindArray {
			elems[i] = t.Elem().Bare()
		}
		if !hasBloomHash(elems[i]) || name != "bloom_filter" && !elems[i].IsString() {
			return nil, fmt.Errorf("%s cannot index the type %s", name, t)
		}
	}
	if name == "bloom_filter" {
		return bloomWriter(kind.Args, elems)
	}
	return termWriter(kind.Args, elems, name == "ngrambf_v1")
}

func bloomWriter(args []parse.Expr, elems []*types.Type) (EntryWriter, error) {
	shape, ok := shapeFor(args)
	if !ok || len(args) > 1 {
		return nil, errors.New("bloom_filter takes one argument at most, the rate of false positives")
	}
	return func(dst []byte, rows vector.Batch) []byte {
		probes, most := make([]probe, len(elems)), 0
		for i, t := range elems {
			hashes := bloomHashes(t, indexedValues(t, rows.Columns[i]))
			slices.Sort(hashes)
			if hashes = slices.Compact(hashes); len(hashes) == 0 {
				hashes = []uint64{0}
			}
			most = max(most, len(hashes))
			for _, hash := range hashes {
				for _, seed := range bloomSeeds[:shape.hashes] {
					probes[i] = append(probes[i], pair(hash, seed))
				}
			}
		}
		dst = binary.AppendUvarint(dst, uint64(most))
		for _, p := range probes {
			dst = p.appendFilter(dst, (most*shape.bits+7)/8)
		}
		return dst
	}, nil
}

func termWriter(list []parse.Expr, elems []*types.Type, ngrams bool) (EntryWriter, error) {
	const mostBytes, mostSeeds = 1 << 26, 1 << 10
	args, ok := numbers(list)
	split := func(text string) []string { return condition.Fragment{Text: text, Starts: true, Ends: true}.Tokens() }
	if ngrams && len(args) > 0 {
		n := int(min(args[0], mostBytes))
		split, ok, args = func(text string) []string { return eachNgram(text, n) }, n > 0, args[1:]
	}
	if !ok || len(args) != 3 || args[0] == 0 || args[0] > mostBytes || args[1] == 0 || args[1] > mostSeeds {
		return nil, errors.New("the forms are tokenbf_v1(bytes, hashes, seed) and ngrambf_v1(n, bytes, hashes, seed), with sizes above 0")
	}
	return func(dst []byte, rows vector.Batch) []byte {
		for i, t := range elems {
			var p probe
			texts := indexedValues(t, rows.Columns[i]).(*vector.Strings)
			for row := range texts.Len() {
				for _, term := range split(string(texts.At(row))) {
					p = appendTerm(p, term, args[1], args[2])
				}
			}
			dst = p.appendFilter(dst, int(args[0]))
		}
		return dst
	}, nil
}

// indexedValues returns a key's values, or the elements of its arrays, with zero in place of NULL.
func indexedValues(t *types.Type, key vector.Vector) vector.Vector {
	key = vector.Flatten(nil, key)
	if array, ok := key.(*vector.Array); ok {
		key = array.Elems
	}
	nullable, ok := key.(*vector.Nullable)
	if !ok {
		return key
	}
	values := vector.New(t)
	for row, null := range nullable.Nulls {
		if null == 0 {
			values.AppendRow(nullable.Values, row)
		} else {
			values.AppendZeros(1)
		}
	}
	return values
}

// eachNgram returns each run of n characters. A character is as long as its first byte says, also in
// text that is not UTF-8.
func eachNgram(text string, n int) (terms []string) {
	const longestCharacter = 4
	starts := []int{0}
	for at := 0; at < len(text); {
		size := bits.LeadingZeros8(^text[at])
		if size == 0 || size > longestCharacter {
			size = 1
		}
		at = min(at+size, len(text))
		if starts = append(starts, at); len(starts) > n {
			terms = append(terms, text[starts[len(starts)-1-n]:at])
		}
	}
	return terms
}

// appendFilter appends a filter of a size in bytes, in which the probe's bits are set.
func (p probe) appendFilter(dst []byte, size int) []byte {
	filter := make([]byte, size)
	for _, position := range p {
		bit := position % (8 * uint64(size))
		filter[bit/8] |= 1 << (bit % 8)
	}
	return append(dst, filter...)
}
