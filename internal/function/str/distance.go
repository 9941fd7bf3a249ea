package str

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// maxCompared bounds the strings of the distances, which take quadratic time.
const maxCompared = 1 << 16

func distanceDefs() []function.Def {
	return []function.Def{
		textual.Total("byteHammingDistance mismatches", "The number of positions at which two strings differ.", 2, types.UInt64, textual.MeasurePairs(hamming)),
		textual.Fallible("editDistance levenshteinDistance", "The Levenshtein distance in bytes.", 2, types.UInt64, compared(false, levenshtein)),
		textual.Fallible("editDistanceUTF8 levenshteinDistanceUTF8", "The Levenshtein distance in characters.", 2, types.UInt64, compared(true, levenshtein)),
		textual.Fallible("damerauLevenshteinDistance", "As editDistance, with a swap of neighbours as one edit.", 2, types.UInt64, compared(false, damerau)),
		textual.Fallible("jaroSimilarity", "The Jaro similarity of two strings.", 2, types.Float64, compared(false, jaro)),
		textual.Fallible("jaroWinklerSimilarity", "The Jaro-Winkler similarity of two strings.", 2, types.Float64, compared(false, jaroWinkler)),
		textual.Fallible("stringJaccardIndex", "The Jaccard index of two strings' sets of bytes.", 2, types.Float64, compared(false, jaccard)),
		textual.Fallible("stringJaccardIndexUTF8", "The Jaccard index of two strings' sets of characters.", 2, types.Float64, compared(true, jaccard)),
	}
}

func hamming(left, right []byte) uint64 {
	distance := uint64(max(len(left), len(right)))
	for i := range min(len(left), len(right)) {
		distance -= uint64(textual.Flag(left[i] == right[i]))
	}
	return distance
}

// compared returns the kernel of a measure, which may reorder its strings and use the arena as scratch.
func compared[T uint64 | float64](characters bool, measure func(a *vector.Arena, left, right []rune) T) function.Kernel {
	return func(in *function.Input) (_ vector.Vector, err error) {
		columns, results := [2]textual.Column{textual.Arg(in, 0), textual.Arg(in, 1)}, function.Results[T](in)
		var pair [2][]rune
		mark := in.Arena.Mark()
		for row := range results {
			// ClickHouse counts the distance from an empty string in bytes.
			decode := characters && len(columns[0].At(row)) > 0 && len(columns[1].At(row)) > 0
			for side, column := range columns {
				if pair[side], err = appendUnits(pair[side][:0], column.At(row), decode); err != nil {
					return nil, err
				}
			}
			results[row] = measure(in.Arena, pair[0], pair[1])
			in.Arena.Rewind(mark)
		}
		return vector.Of(results...), nil
	}
}

func appendUnits(units []rune, s []byte, characters bool) ([]rune, error) {
	switch {
	case len(s) > maxCompared:
		return nil, errs.Limit("a string distance takes strings of up to %d bytes", maxCompared)
	case characters && !utf8.Valid(s):
		return nil, errors.New("a string distance in characters needs valid UTF-8")
	case characters:
		return append(units, bytes.Runes(s)...), nil
	}
	for _, b := range s {
		units = append(units, rune(b))
	}
	return units, nil
}

func levenshtein(a *vector.Arena, left, right []rune) uint64 { return edits(a, left, right, false) }
func damerau(a *vector.Arena, left, right []rune) uint64     { return edits(a, left, right, true) }

// edits keeps three rows of the table of distances between prefixes.
func edits(a *vector.Arena, left, right []rune, swaps bool) uint64 {
	n := len(right) + 1
	older, above, row := vector.Alloc[uint32](a, n), vector.Alloc[uint32](a, n), vector.Sequence(a, n)
	for i, x := range left {
		older, above, row = above, row, older
		row[0] = uint32(i + 1)
		for j, y := range right {
			row[j+1] = min(above[j+1]+1, row[j]+1, above[j]+uint32(textual.Flag(x != y)))
			if swaps && i > 0 && j > 0 && x == right[j-1] && y == left[i-1] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return uint64(row[n-1])
}

func jaro(a *vector.Arena, left, right []rune) float64 {
	if len(left) == 0 || len(right) == 0 {
		return float64(len(left) + len(right)) // as ClickHouse has it
	}
	reach := max(max(len(left), len(right))/2-1, 0)
	taken, common := vector.Zeros[uint8](a, len(right)), vector.Alloc[rune](a, len(left))[:0]
	for i, x := range left {
		for j := max(i-reach, 0); j < min(i+reach+1, len(right)); j++ {
			if taken[j] == 0 && right[j] == x {
				taken[j], common = 1, append(common, x)
				break
			}
		}
	}
	if len(common) == 0 {
		return 0
	}
	matches, misplaced := float64(len(common)), 0.0
	for i, j := range vector.Select(a, taken) {
		misplaced += float64(textual.Flag(common[i] != right[j]))
	}
	return 1.0 / 3 * (matches/float64(len(left)) + matches/float64(len(right)) + (matches-misplaced/2)/matches)
}

func jaroWinkler(a *vector.Arena, left, right []rune) float64 {
	const threshold, longestPrefix, weight = 0.7, 4, 0.1
	similarity, prefix := jaro(a, left, right), 0
	for similarity > threshold && prefix < min(longestPrefix, len(left), len(right)) && left[prefix] == right[prefix] {
		prefix++
	}
	return similarity + float64(prefix)*weight*(1-similarity)
}

func jaccard(_ *vector.Arena, left, right []rune) float64 {
	slices.Sort(left)
	slices.Sort(right)
	left, right = slices.Compact(left), slices.Compact(right)
	shared := 0
	for _, x := range left {
		_, found := slices.BinarySearch(right, x)
		shared += int(textual.Flag(found))
	}
	return float64(shared) / float64(max(len(left)+len(right)-shared, 1))
}
