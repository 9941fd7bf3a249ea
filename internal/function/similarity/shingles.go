package similarity

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/mergetree/mergetree/internal/function/textual"
)

// A shingle is a run of bytes, characters or words, and the hash of them.
type shingle struct {
	text []byte
	hash uint64 // of 32 bits, unless the text is empty
}

func shingleOf(text, hashed []byte) shingle {
	if len(text) == 0 {
		return shingle{hash: math.MaxUint64}
	}
	return shingle{text, uint64(crc(math.MaxUint32, hashed))}
}

// A shingler cuts texts into overlapping shingles of one size. It serves one goroutine.
type shingler struct {
	reading
	words bool
	size  int

	shingles []shingle
	bounds   []int
	folded   []byte
}

// shortestWord is the length below which a word is passed over.
const shortestWord = 4

// cut returns the shingles of s, which last until the next call. Too short a text is a single one.
func (c *shingler) cut(s []byte) []shingle {
	hashed := s
	if c.anyCase {
		c.folded = append(c.folded[:0], s...)
		for i := range c.folded {
			c.folded[i] |= 0x20
		}
		hashed = c.folded
	}
	if c.shingles = c.shingles[:0]; c.words {
		return c.cutWords(s, hashed)
	}
	c.bounds = c.appendStarts(c.bounds[:0], s)
	if len(c.bounds) <= c.size {
		return append(c.shingles, shingleOf(s, hashed))
	}
	first := int(textual.Flag(c.characters)) // in UTF-8 ClickHouse leaves out the first one
	for i := first; i+c.size < len(c.bounds); i++ {
		from, to := c.bounds[i], c.bounds[i+c.size]
		c.shingles = append(c.shingles, shingleOf(s[from:to], hashed[from:to]))
	}
	return c.shingles
}

func inWord(b byte) bool { return b >= utf8.RuneSelf || textual.IsAlphanumeric(b) }

// cutWords hashes the words of a shingle without what lies between them.
func (c *shingler) cutWords(s, hashed []byte) []shingle {
	c.bounds = c.bounds[:0]
	for from, to := 0, 0; from < len(s); from = to + 1 {
		for to = from; to < len(s) && inWord(s[to]); {
			to++
		}
		if to-from >= shortestWord {
			c.bounds = append(c.bounds, from, to)
		}
	}
	width := min(2*c.size, len(c.bounds))
	for first := 0; width > 0 && first+width <= len(c.bounds); first += 2 {
		hash, bounds := uint32(math.MaxUint32), c.bounds[first:first+width]
		for word := range slices.Chunk(bounds, 2) {
			hash = crc(hash, hashed[word[0]:word[1]])
		}
		c.shingles = append(c.shingles, shingle{s[bounds[0]:bounds[width-1]], uint64(hash)})
	}
	return c.shingles
}
