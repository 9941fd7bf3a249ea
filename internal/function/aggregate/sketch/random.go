package sketch

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// Random is the state of O'Neill's generator pcg32_fast. It is stored as a string of its
// multiplier, increment and state.
type Random uint64

const randomMultiplier = 6364136223846793005

// NewRandom returns the generator for a seed.
func NewRandom(seed uint64) Random { return Random(seed | 3) }

// Next draws 32 bits.
func (r *Random) Next() uint32 {
	x := *r
	*r *= randomMultiplier
	return uint32((x ^ x>>22) >> (22 + x>>61))
}

// Below draws a number from 0 up to, but without, n.
func (r *Random) Below(n uint64) uint64 {
	x := uint64(r.Next())
	if n > math.MaxUint32 {
		x = x<<32 | uint64(r.Next())
	}
	return x % n
}

// Append appends the stored form.
func (r *Random) Append(dst []byte) []byte {
	return wire.AppendString(dst, fmt.Appendf(nil, "%d 0 %d", uint64(randomMultiplier), *r))
}

// Read reads the stored form.
func (r *Random) Read(from *wire.Reader) {
	text := from.Items(1)
	state, err := strconv.ParseUint(string(text[bytes.LastIndexByte(text, ' ')+1:]), 10, 64)
	from.Require(err == nil, "a sample's generator has no state")
	*r = Random(state)
}
