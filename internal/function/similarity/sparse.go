package similarity

import (
	"errors"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func sparseDefs() (defs []function.Def) {
	for _, r := range []reading{{}, {characters: true}} {
		defs = append(defs,
			r.define("sparseGrams", "The substrings whose two ends have greater hashes than all between", 4, r.bindSparse(false)),
			r.define("sparseGramsHashes", "A hash of each of sparseGrams", 4, r.bindSparse(true)))
	}
	return defs
}

// A sparseCutter cuts texts into substrings of varying length, which do not depend on what surrounds them.
// Lengths count bytes or characters. It serves one goroutine.
type sparseCutter struct {
	shortest, longest int
	cutoff            int // shorter ones are left out
	characters        bool

	starts []int
	peaks  []peak // the borders that no later one has reached, so with falling hashes
}

// A peak is a border: a substring that is one shorter than the shortest gram.
type peak struct {
	first int
	hash  uint32
}

// add adds the grams of s to a list, by their ends and then from the shortest.
func (g *sparseCutter) add(grams *vector.Strings, s []byte) {
	g.starts, g.peaks = reading{characters: g.characters}.appendStarts(g.starts[:0], s), g.peaks[:0]
	for first, end := 0, g.shortest-1; end < len(g.starts); first, end = first+1, end+1 {
		hash := wordwiseCRC(s[g.starts[first]:g.starts[end]])
		for _, earlier := range slices.Backward(g.peaks) {
			if length := end - earlier.first; g.cutoff <= length && length <= g.longest {
				grams.Add(s[g.starts[earlier.first]:g.starts[end]])
			}
			if earlier.hash <= hash {
				g.peaks = g.peaks[:len(g.peaks)-1]
			}
			if earlier.hash >= hash {
				break
			}
		}
		g.peaks = append(g.peaks, peak{first, hash})
	}
}

// wordwiseCRC hashes eight bytes at a time. A last word that is short carries its length in its spare byte.
func wordwiseCRC(s []byte) (hash uint32) {
	table := castagnoli()
	if len(s) < 8 {
		return crcOfWord(table, 0, littleEndian(s)|uint64(len(s))<<56)
	}
	tail := len(s) % 8
	if hash = crc(0, s[:len(s)-tail]); tail > 0 {
		hash = crcOfWord(table, hash, littleEndian(s[len(s)-tail:])<<(64-8*tail)|uint64(tail))
	}
	return hash
}

func (r reading) bindSparse(hashed bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		textual.RequireStrings(b, 0)
		model := sparseCutter{shortest: 3, longest: 100, characters: r.characters}
		for i, length := range []*int{&model.shortest, &model.longest, &model.cutoff}[:len(b.Args)-1] {
			*length = int(b.ConstInt(i + 1))
		}
		if model.shortest < 3 || model.shortest > model.longest || len(b.Args) == 4 && (model.cutoff < model.shortest || model.cutoff > model.longest) {
			return nil, errors.New("the least length must be from 3 to the greatest, and the cutoff between them")
		}
		result := types.Array(types.String)
		if hashed {
			result = types.Array(types.UInt32)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			cutter := model
			lists := textual.Lists(in.Arena, in.Strings(0), func(grams *vector.Strings, s []byte) {
				cutter.add(grams, s)
				textual.Guard(in.Arena, grams.Data)
			})
			if grams := lists.Elems.(*vector.Strings); hashed {
				hashes := vector.Alloc[uint32](in.Arena, grams.Len())
				for i := range hashes {
					hashes[i] = wordwiseCRC(grams.At(i))
				}
				lists.Elems = vector.Of(hashes...)
			}
			return lists, nil
		}}, nil
	}
}
