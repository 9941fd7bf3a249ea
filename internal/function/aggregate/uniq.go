package aggregate

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/go-faster/city"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func uniqDefs() []Def {
	def := func(name string, params arity, bind func(*binding) *Func, doc string) Def {
		return Def{Names: name, Doc: doc, args: several, params: params, nulls: defaultIfNone, bind: bind}
	}
	combined := def("uniqCombined", upToOne, bindCombined, "Counts up to some thousands of distinct values, and estimates more.")
	combined64 := def("uniqCombined64", upToOne, bindCombined, "Is uniqCombined with 64-bit hashes for every type.")
	combined.nulls, combined64.nulls = nullIfNone, nullIfNone
	return []Def{
		def("uniq", arity{}, bindUniq, "Counts up to 65,536 distinct values, and estimates more."),
		def("uniqHLL12", arity{}, bindHLL12, "Estimates the number of distinct values in 2.5 KB."),
		def("uniqTheta", arity{}, bindTheta, "Counts up to 4,096 distinct values, and estimates more. Its states can be intersected."),
		def("uniqUpTo", upToOne, bindUniqUpTo, "Counts the distinct values, but gives N+1 for more than N."),
		combined, combined64,
	}
}

// mixBits is the last step of MurmurHash3, which ClickHouse hashes integers with.
func mixBits(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}

// A digest reduces each row of a flat vector to 64 bits, which are read-only.
type digest func(a *vector.Arena, v vector.Vector) []uint64

// digestOf returns the digest that ClickHouse's uniq uses for a type.
func digestOf(t *types.Type) digest {
	switch {
	case t.IsFloat():
		return bitsOf
	case isNumberKey(t) && t.Width() <= 8:
		return widened
	case isNumberKey(t):
		return foldWords
	}
	fields := []*types.Type{t}
	if t.Kind == types.KindTuple {
		fields = t.Elems
	}
	contiguous := len(fields) > 0 && !slices.ContainsFunc(fields, func(t *types.Type) bool { return !wire.IsContiguous(t) })
	return func(a *vector.Arena, v vector.Vector) []uint64 {
		words := vector.Alloc[uint64](a, v.Len())
		if !contiguous {
			for i, key := range sipKeys(a, t, v) {
				words[i] = key[0]
			}
			return words
		}
		columns := []vector.Vector{v}
		if tuple, ok := v.(*vector.Tuple); ok {
			columns = tuple.Fields
		}
		for k, column := range columns {
			chainHashes(words, fields[k], column, k == 0)
		}
		return words
	}
}

// isNumberKey reports whether ClickHouse counts a type's values as numbers and not by hashes of their bytes.
func isNumberKey(t *types.Type) bool {
	return wire.IsPlainNumber(t) || t.Kind == types.KindDate32 || t.Kind == types.KindUUID
}

func foldWords(a *vector.Arena, v vector.Vector) []uint64 {
	raw := v.(vector.Raw)
	words, folded, each := view.Values[uint64](raw.Data()), vector.Zeros[uint64](a, v.Len()), raw.Width()/8
	for i := range folded {
		for _, word := range words[i*each:][:each] {
			folded[i] ^= word
		}
		folded[i] = mixBits(folded[i])
	}
	return folded
}

// chainHashes folds the CityHash of each value of a column into the hash of the columns before.
func chainHashes(hashes []uint64, t *types.Type, column vector.Vector, first bool) {
	values, isStrings := column.(*vector.Strings)
	var buffer []byte
	for i := range hashes {
		var hash uint64
		if isStrings {
			hash = city.CH64(values.At(i))
		} else {
			buffer = wire.AppendContiguous(buffer[:0], t, column, i)
			hash = city.CH64(buffer)
		}
		if !first {
			hash = hashPair(hash, hashes[i])
		}
		hashes[i] = hash
	}
}

// hashPair is CityHash's way to make one hash of two.
func hashPair(low, high uint64) uint64 {
	const multiplier = 0x9ddfea08eb382d69
	x := (low ^ high) * multiplier
	x = (high ^ x ^ x>>47) * multiplier
	return (x ^ x>>47) * multiplier
}

// sampleKeys returns the keys whose upper half is uniq's 32-bit hash.
func sampleKeys(t *types.Type) func(*vector.Arena, vector.Vector) []shortKey {
	digest, mixed := digestOf(t), isNumberKey(t) || t.IsString() || t.Kind == types.KindIPv6
	return func(a *vector.Arena, v vector.Vector) []shortKey {
		return perRow(a, v, func(v vector.Vector) []shortKey {
			keys := vector.Alloc[shortKey](a, v.Len())
			for i, word := range digest(a, v) {
				if mixed {
					word = mixBits(word)
				}
				keys[i][0] = word << 32
			}
			return keys
		})
	}
}

func bindUniq(b *binding) *Func {
	keysOf := sampleKeys(b.joinedType())
	f := &Func{Type: types.UInt64, New: func(account *memory.Account) States {
		return &samples{keySets: keySets[shortKey]{account: account, keysOf: keysOf}}
	}}
	if b.finalizing {
		f.New = func(account *memory.Account) States { return &sampleEstimates{counts{account: account}} }
	}
	if wire.IsPackable(b.joinedType()) {
		f.skip = func(r *wire.Reader) {
			r.Flag()
			r.Items(4)
		}
	}
	return f
}

// samples keeps those 32-bit hashes whose lowest bits are zero: as few bits, the degree, as
// leave at most mostSampled. It is stored as the degree in a byte, a count and the hashes.
type samples struct {
	keySets[shortKey] // the hash is the upper half of a key
	degrees           []uint8
}

const (
	mostSampled = 1 << 16
	mostDegree  = 16
)

// unsampled returns the bits that are zero in the keys of a degree.
func unsampled(degree uint8) uint64 { return (1<<(degree%32) - 1) << 32 }

func (s *samples) Resize(groups int) {
	s.keySets.Resize(groups)
	s.degrees = memory.Resized(s.account, s.degrees, groups)
}

func (s *samples) Add(in *Input) error {
	in = in.withoutRuns()
	keys, groups, n := s.keysFor(in), vector.Alloc[uint32](in.Arena, len(in.Groups)), 0
	if in.Groups == nil {
		mask := unsampled(s.degrees[0])
		for _, key := range keys {
			keys[n] = key
			n += 1 - differs(shortKey{key[0] & mask}, shortKey{}, 0)
		}
		s.addKeys(in.Arena, nil, keys[:n])
		s.raiseDegree(0, 0)
		return nil
	}
	for i, group := range in.Groups {
		key := keys[i]
		keys[n], groups[n] = key, group
		n += 1 - differs(shortKey{key[0] & unsampled(s.degrees[group])}, shortKey{}, 0)
	}
	s.addKeys(in.Arena, groups[:n], keys[:n])
	if n > len(s.degrees) {
		groups = vector.Sequence(in.Arena, len(s.degrees))
	}
	for _, group := range groups[:min(n, len(groups))] {
		if s.count(group) > mostSampled {
			s.raiseDegree(group, 0)
		}
	}
	return nil
}

// raiseDegree raises a group's degree to at least the given one, and as far as its count asks.
func (s *samples) raiseDegree(group uint32, degree uint8) {
	for degree > s.degrees[group] || s.count(group) > mostSampled {
		s.degrees[group] = max(degree, s.degrees[group]+1)
		s.dropUnsampled(group)
	}
}

// dropUnsampled drops the keys that a group's degree does not allow.
func (s *samples) dropUnsampled(group uint32) {
	mask := unsampled(s.degrees[group])
	s.retain(group, func(key shortKey) bool { return key[0]&mask == 0 })
}

func (s *samples) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*samples)
	err := s.keySets.Merge(into, &o.keySets, from)
	for i, group := range into {
		if degree := o.degrees[from[i]]; degree < s.degrees[group] {
			s.dropUnsampled(group)
		}
		s.raiseDegree(group, o.degrees[from[i]])
	}
	return err
}

func (s *samples) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return resultsOf(a, groups, func(group uint32) uint64 { return estimateDistinct(s.count(group), s.degrees[group]) }), nil
}

func estimateDistinct(sampled uint64, degree uint8) uint64 {
	if degree == 0 {
		return sampled
	}
	// The low bits are filled from a checksum, and the total corrected for hashes that collide.
	noise := ^crc32.Checksum(wire.Append(nil, sampled), crc32.MakeTable(crc32.Castagnoli))
	hashes := float64(sampled<<degree + uint64(noise)&(1<<degree-1))
	const space = 1 << 32
	return uint64(math.Round(space * (math.Log(space) - math.Log(max(space-hashes, 1)))))
}

func (s *samples) appendState(dst []byte, group uint32) []byte {
	dst = wire.AppendCount(append(dst, s.degrees[group]), int(s.count(group)))
	for key := range s.all(group) {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(key[0]>>32))
	}
	return dst
}

func (s *samples) mergeState(r *wire.Reader, group uint32) {
	degree, hashes := readSample(r)
	if r.Err() != nil {
		return
	}
	s.raiseDegree(group, degree)
	s.read = memory.Grow(s.account, s.read[:0], len(hashes))
	keys, mask, n := s.read[:len(hashes)], unsampled(s.degrees[group]), 0
	for _, hash := range hashes {
		keys[n] = shortKey{uint64(hash) << 32}
		n += 1 - differs(shortKey{uint64(hash) << 32 & mask}, shortKey{}, 0)
	}
	s.addOrdered(&s.groups[group], keys[:n])
	s.raiseDegree(group, 0)
}

func readSample(r *wire.Reader) (degree uint8, hashes []uint32) {
	degree, hashes = wire.Read[uint8](r), view.Values[uint32](r.Items(4))
	r.Require(degree <= mostDegree && len(hashes) <= mostSampled, "uniq has too many hashes")
	return degree, hashes
}

// sampleEstimates stands for samples where each group is one stored state, whose hashes need only be counted.
type sampleEstimates struct{ counts }

func (s *sampleEstimates) mergeState(r *wire.Reader, group uint32) {
	if degree, hashes := readSample(r); r.Err() == nil {
		s.rows[group] = estimateDistinct(uint64(len(hashes)), degree)
	}
}
