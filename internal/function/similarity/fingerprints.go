package similarity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
)

func (r reading) fingerprintDefs() (defs []function.Def) {
	for _, c := range []shingler{{reading: r}, {reading: r, words: true}} {
		prefix, pieces := "ngram", "n-grams"
		if c.words {
			prefix, pieces = "wordShingle", "runs of words"
		}
		defs = append(defs,
			r.define(prefix+"SimHash", "The SimHash of a text's "+pieces, 2, c.bindSimHash),
			r.define(prefix+"MinHash", "A hash of the least, and one of the greatest, hashes of a text's "+pieces, 3, c.bindMinHash),
			r.define(prefix+"MinHashArg", "The "+pieces+" with the least and with the greatest hashes", 3, c.bindMinHashArg))
	}
	return defs
}

// smallCount returns an optional constant argument.
func smallCount(b *function.Binding, i, otherwise int) (int, error) {
	if i >= len(b.Args) {
		return otherwise, nil
	}
	if n := b.ConstInt(i); 1 <= n && n <= 25 {
		return int(n), nil
	}
	return otherwise, fmt.Errorf("argument %d must be from 1 to 25", i+1)
}

// sized returns the shingler for a call, and how many hashes it keeps at either end.
func (c shingler) sized(b *function.Binding) (_ shingler, keep int, _ error) {
	textual.RequireStrings(b, 0)
	size, sizeErr := smallCount(b, 1, 3)
	keep, keepErr := smallCount(b, 2, 6)
	c.size = size
	return c, keep, cmp.Or(sizeErr, keepErr)
}

func (c shingler) bindSimHash(b *function.Binding) (*function.Impl, error) {
	c, _, err := c.sized(b)
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		c := c
		return textual.Measure(func(s []byte) uint64 { return majority(c.cut(s)) })(in)
	}}, err
}

// majority returns the bits that more than half of the hashes have.
func majority(shingles []shingle) (hash uint64) {
	if len(shingles) == 1 {
		return shingles[0].hash
	}
	var votes [32]uint64
	for _, s := range shingles {
		for bit := range votes {
			votes[bit] += s.hash >> bit & 1
		}
	}
	for bit, count := range votes {
		hash |= uint64(textual.Flag(2*int(count) > len(shingles))) << bit
	}
	return hash
}

// extremes returns the shingles with the n least and the n greatest distinct hashes, each list ending with the most extreme.
func extremes(buffer, shingles []shingle, n int) [2][]shingle {
	slices.SortStableFunc(shingles, func(x, y shingle) int { return cmp.Compare(x.hash, y.hash) })
	shingles = slices.CompactFunc(shingles, func(x, y shingle) bool { return x.hash == y.hash })
	n = min(n, len(shingles))
	least := append(buffer[:0], shingles[:n]...)
	slices.Reverse(least)
	return [2][]shingle{least, shingles[len(shingles)-n:]}
}

// mixPair is CityHash's reduction of 128 bits to 64.
func mixPair(first, second uint64) uint64 {
	const multiplier = 0x9ddfea08eb382d69
	x := (first ^ second) * multiplier
	x = (second ^ x ^ x>>47) * multiplier
	return (x ^ x>>47) * multiplier
}

func (c shingler) bindMinHash(b *function.Binding) (*function.Impl, error) {
	c, keep, err := c.sized(b)
	return &function.Impl{Type: types.Tuple(types.UInt64, types.UInt64), Kernel: func(in *function.Input) (vector.Vector, error) {
		c, column, buffer := c, in.Strings(0), make([]shingle, keep)
		hashes := [2][]uint64{vector.Zeros[uint64](in.Arena, in.Rows), vector.Zeros[uint64](in.Arena, in.Rows)}
		for row := range in.Rows {
			for end, kept := range extremes(buffer, c.cut(column.At(row)), keep) {
				for _, s := range kept {
					hashes[end][row] = mixPair(hashes[end][row], s.hash)
				}
			}
		}
		return &vector.Tuple{Fields: []vector.Vector{vector.Of(hashes[0]...), vector.Of(hashes[1]...)}, Rows: in.Rows}, nil
	}}, err
}

func (c shingler) bindMinHashArg(b *function.Binding) (*function.Impl, error) {
	c, keep, err := c.sized(b)
	texts := types.Tuple(slices.Repeat([]*types.Type{types.String}, keep)...)
	result := types.Tuple(texts, texts)
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		c, column, buffer, pairs := c, in.Strings(0), make([]shingle, keep), vector.New(result).(*vector.Tuple)
		for ; pairs.Rows < in.Rows; pairs.Rows++ {
			for end, kept := range extremes(buffer, c.cut(column.At(pairs.Rows)), keep) {
				tuple := pairs.Fields[end].(*vector.Tuple)
				tuple.Rows++
				for i, field := range tuple.Fields {
					if i < len(kept) {
						field.(*vector.Strings).Add(kept[i].text)
					} else {
						field.(*vector.Strings).EndRow()
					}
				}
			}
		}
		return pairs, nil
	}}, err
}
