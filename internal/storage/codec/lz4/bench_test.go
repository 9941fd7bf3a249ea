package lz4

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/pierrec/lz4/v4"
)

// A column is a generator of data like that of one kind of column.
type column struct {
	name  string
	frame int // the size of its frames in ClickHouse
	row   func(data []byte, rng *rand.Rand) []byte
}

func skewed(rng *rand.Rand, n float64) uint64 { return uint64(math.Pow(n, rng.Float64())) }

var columns = []column{
	{"sizes", 64 << 10, func(data []byte, rng *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint64(data, 30+rng.Uint64N(90))
	}},
	{"flags", 64 << 10, func(data []byte, rng *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint16(data, uint16(rng.IntN(15)/14))
	}},
	{"runs", 64 << 10, func(data []byte, rng *rand.Rand) []byte {
		for value, n := uint32(skewed(rng, 9000)), 4+rng.IntN(4); n > 0; n-- {
			data = binary.LittleEndian.AppendUint32(data, value)
		}
		return data
	}},
	{"urls", 512 << 10, func(data []byte, rng *rand.Rand) []byte {
		return fmt.Appendf(data, "https://site%d.example/catalog/%x/item?id=%d", skewed(rng, 50), skewed(rng, 500)*2654435761, skewed(rng, 1e7))
	}},
}

// make returns more data than a branch predictor can learn.
func (c column) make() (data []byte) {
	for rng := rand.New(rand.NewPCG(1, 2)); len(data) < 3<<20; {
		data = c.row(data, rng)
	}
	return data
}

// compressed returns the block for the first size bytes of data.
func compressed(data []byte, size int) Block {
	src := make([]byte, lz4.CompressBlockBound(size))
	n, _ := lz4.CompressBlock(data[:size], src, nil)
	return Block{Dst: make([]byte, size), Src: src[:n]}
}

func BenchmarkDecode(b *testing.B) {
	for _, c := range columns {
		var blocks []Block
		out := make([]byte, 3*c.frame)
		for data := c.make(); len(data) >= c.frame; data = data[c.frame:] {
			blocks = append(blocks, Block{Dst: out[len(blocks)%3*c.frame:][:c.frame], Src: compressed(data, c.frame).Src})
		}
		for _, d := range decoders() {
			for _, together := range []int{1, 3} {
				b.Run(fmt.Sprintf("%s/%s/%d", c.name, d.name, together), func(b *testing.B) {
					b.SetBytes(int64(len(blocks) * c.frame))
					for b.Loop() {
						for i := 0; i < len(blocks); i += together {
							d.decode(blocks[i : i+together])
						}
					}
				})
			}
		}
	}
}
