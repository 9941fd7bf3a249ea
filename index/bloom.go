package index

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/go-faster/city"

	"github.com/mergetree/mergetree/index/internal/condition"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

const defaultRate = 0.025

var bloomSeeds = [...]uint64{
	13635471485423070496, 10336109063487487899, 17779957404565211594, 8988612159822229247, 4954614162757618085,
	12980113590177089081, 9263883436177860930, 3656772712723269762, 10362091744962961274, 7582936617938287249,
	15033938188484401405, 18286745649494826751, 6852245486148412312,
}

// bloomFilter reads bloom_filter(rate). An entry is a varint count of distinct hashes, then for
// each key a filter of that many times the shape's bits, rounded up to bytes. A value, or each
// element of an array, sets the bit pair(hash, seed) for the shape's number of seeds.
func (s *skipIndex) bloomFilter(ctx context.Context) (boundIndex, bool) {
	shape, ok := shapeFor(s.Type.Args)
	if !ok {
		return boundIndex{}, false
	}
	size := func(c *cursor) uint64 { return (min(c.varint(), math.MaxUint32)*uint64(shape.bits) + 7) / 8 }
	return s.bloomFilters(ctx, size, func(requirement condition.Requirement) (probes []probe) {
		t := s.types[requirement.Key].Bare()
		if t.Kind == types.KindArray {
			t = t.Elem().Bare()
		}
		for _, hash := range bloomHashes(t, requirement.Values) {
			p := make(probe, shape.hashes)
			for i := range p {
				p[i] = pair(hash, bloomSeeds[i])
			}
			probes = append(probes, p)
		}
		if requirement.All && probes != nil {
			return []probe{slices.Concat(probes...)}
		}
		return probes
	}), true
}

// shapeFor reads the arguments of bloom_filter.
func shapeFor(args []parse.Expr) (bloomShape, bool) {
	if len(args) == 0 {
		return shapeOf(defaultRate), true
	}
	literal, ok := args[0].(*parse.Literal)
	if !ok {
		return bloomShape{}, false
	}
	rate, err := strconv.ParseFloat(literal.Text, 64)
	return shapeOf(rate), err == nil
}

// bloomHashes returns the hash of each value, or nil for a type whose hash we do not know.
func bloomHashes(t *types.Type, values vector.Vector) []uint64 {
	if values == nil || !hasBloomHash(t) {
		return nil
	}
	hashes := make([]uint64, values.Len())
	for row := range hashes {
		switch v := values.(type) {
		case *vector.Strings:
			hashes[row] = city.CH64(v.At(row))
		case *vector.Fixed[float32]:
			hashes[row] = mix(math.Float64bits(float64(v.Values[row])))
		case vector.Raw:
			var words [32]byte // a narrow value is extended with zeros, whatever its sign
			copy(words[:], v.Data()[row*v.Width():][:v.Width()])
			order := binary.LittleEndian
			folded := order.Uint64(words[:]) ^ order.Uint64(words[8:]) ^ order.Uint64(words[16:]) // never the fourth
			if t.Kind == types.KindIPv6 {
				folded = bits.ReverseBytes64(folded) // in memory it is a number, and on disk in network order
			}
			hashes[row] = mix(folded)
		}
	}
	return hashes
}

func hasBloomHash(t *types.Type) bool {
	return t.IsInteger() || t.IsString() || t.IsEnum() || t.IsDateTime() || slices.Contains([]types.Kind{
		types.KindFloat32, types.KindFloat64, types.KindDate, types.KindUUID, types.KindIPv4, types.KindIPv6,
	}, t.Kind)
}

// mix is the finalizer of MurmurHash3.
func mix(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}
