package similarity

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// longestCompared is the size beyond which a text counts as unlike any other.
const longestCompared = 1 << 15

func (r reading) distanceDefs() []function.Def {
	defs := []function.Def{
		r.define("ngramDistance", "The share of their n-grams that two texts do not have in common", 2, r.bindComparison(true)),
		r.define("ngramSearch", "The share of the second text's n-grams that the first has", 2, r.bindComparison(false)),
	}
	defs[0].Arity[0], defs[1].Arity[0] = 2, 2
	return defs
}

// appendGrams appends a 16-bit hash of each four bytes or three characters. Grams with one hash count as equal.
func (r reading) appendGrams(grams []uint16, s []byte) []uint16 {
	table := castagnoli()
	var window [3]uint64
	for seen := 1; len(s) > 0; seen++ {
		if !r.characters {
			b := s[0]
			if r.anyCase && textual.IsLetter(b) {
				b |= 0x20
			}
			if window[0], s = window[0]>>8|uint64(b)<<24, s[1:]; seen >= 4 {
				grams = append(grams, uint16(crcOfWord(table, math.MaxUint32, window[0])))
			}
			continue
		}
		size := textual.SkipSequences(s, 1)
		character := littleEndian(s[:min(size, 4)])
		if r.anyCase { // these bits tell the cases of ASCII and most Cyrillic apart
			if character &^= 0x20202020; size > 1 {
				character &^= 1
			}
		}
		if window, s = [3]uint64{window[1], window[2], character}, s[size:]; seen >= 3 {
			grams = append(grams, uint16(crcOfWord(table, uint32(window[2]), window[0]<<32|window[1])))
		}
	}
	return grams
}

// shared returns the size of the intersection of two multisets. It leaves counts as zero as it found them.
func shared(counts []int32, x, y []uint16) (n int) {
	for _, gram := range x {
		counts[gram]++
	}
	for _, gram := range y {
		if counts[gram] > 0 {
			counts[gram]--
			n++
		}
	}
	for _, gram := range x {
		counts[gram] = 0
	}
	return n
}

func (r reading) bindComparison(symmetric bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0, 1)
		return &function.Impl{Type: types.Float32, Kernel: func(in *function.Input) (vector.Vector, error) {
			texts, needles, results := textual.Arg(in, 0), textual.Arg(in, 1), function.Results[float32](in)
			counts := vector.Zeros[int32](in.Arena, 1<<16)
			var grams, wanted []uint16
			for row := range results {
				longText, longNeedle := len(texts.At(row)) > longestCompared, len(needles.At(row)) > longestCompared
				if symmetric && texts.Constant() && !needles.Constant() {
					longText = false
				}
				if row == 0 || !needles.Constant() {
					wanted = r.appendGrams(wanted[:0], needles.At(row))
				}
				if longText || longNeedle && !needles.Constant() {
					results[row] = float32(textual.Flag(symmetric))
					continue
				}
				grams = r.appendGrams(grams[:0], texts.At(row))
				if common, all := shared(counts, wanted, grams), len(wanted)+len(grams); symmetric {
					results[row] = float32(all-2*common) / float32(max(all, 1))
				} else {
					results[row] = 1 - float32(len(wanted)-common)/float32(max(len(wanted), 1))
				}
			}
			return vector.Of(results...), nil
		}}, nil
	}
}
