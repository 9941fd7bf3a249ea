// Package distinct holds the aggregate functions that count distinct values, exactly or by estimate.
package distinct

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def { return slices.Concat(uniqDefs(), exactUniqDefs()) }

func uniqDefs() []aggregate.Def {
	def := func(name string, params aggregate.Arity, bind func(*aggregate.Binding) *aggregate.Func, doc string) aggregate.Def {
		return aggregate.Def{Names: name, Doc: doc, Args: aggregate.Several, Params: params, Nulls: aggregate.DefaultIfNone, Bind: bind}
	}
	combined := def("uniqCombined", aggregate.UpToOne, bindCombined, "Counts up to some thousands of distinct values, and estimates more.")
	combined64 := def("uniqCombined64", aggregate.UpToOne, bindCombined, "Is uniqCombined with 64-bit hashes for every type.")
	combined.Nulls, combined64.Nulls = aggregate.NullIfNone, aggregate.NullIfNone
	return []aggregate.Def{
		def("uniq", aggregate.Arity{}, bindUniq, "Counts up to 65,536 distinct values, and estimates more."),
		def("uniqHLL12", aggregate.Arity{}, bindHLL12, "Estimates the number of distinct values in 2.5 KB."),
		def("uniqTheta", aggregate.Arity{}, bindTheta, "Counts up to 4,096 distinct values, and estimates more. Its states can be intersected."),
		def("uniqUpTo", aggregate.UpToOne, bindUniqUpTo, "Counts the distinct values, but gives N+1 for more than N."),
		combined, combined64,
	}
}

// sampleKeys returns the keys whose upper half is uniq's 32-bit hash.
func sampleKeys(t *types.Type) func(*vector.Arena, vector.Vector) []shortKey {
	digest, mixed := aggregate.DigestOf(t), aggregate.IsNumberKey(t) || t.IsString() || t.Kind == types.KindIPv6
	return func(a *vector.Arena, v vector.Vector) []shortKey {
		return aggregate.PerRow(a, v, func(v vector.Vector) []shortKey {
			keys := vector.Alloc[shortKey](a, v.Len())
			for i, word := range digest(a, v) {
				if mixed {
					word = aggregate.MixBits(word)
				}
				keys[i][0] = word << 32
			}
			return keys
		})
	}
}

func bindUniq(b *aggregate.Binding) *aggregate.Func {
	keysOf := sampleKeys(b.JoinedType())
	f := &aggregate.Func{Type: types.UInt64, New: func(account *memory.Account) aggregate.States {
		return &samples{keySets: keySets[shortKey]{account: account, keysOf: keysOf}}
	}}
	if b.Finalizing {
		f.New = func(account *memory.Account) aggregate.States {
			return &sampleEstimates{aggregate.Counts{Account: account}}
		}
	}
	if wire.IsPackable(b.JoinedType()) {
		f.Skip = func(r *wire.Reader) {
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

func (s *samples) Add(in *aggregate.Input) error {
	in = in.WithoutRuns()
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

func (s *samples) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*samples)
	s.mergeSets(into, &o.keySets, from)
	for i, group := range into {
		if degree := o.degrees[from[i]]; degree < s.degrees[group] {
			s.dropUnsampled(group)
		}
		s.raiseDegree(group, o.degrees[from[i]])
	}
	return nil
}

func (s *samples) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.ResultsOf(a, groups, func(group uint32) uint64 { return estimateDistinct(s.count(group), s.degrees[group]) }), nil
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

func (s *samples) AppendState(dst []byte, group uint32) []byte {
	dst = wire.AppendCount(append(dst, s.degrees[group]), int(s.count(group)))
	for key := range s.all(group) {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(key[0]>>32))
	}
	return dst
}

func (s *samples) MergeState(r *wire.Reader, group uint32) {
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
type sampleEstimates struct{ aggregate.Counts }

func (s *sampleEstimates) MergeState(r *wire.Reader, group uint32) {
	if degree, hashes := readSample(r); r.Err() == nil {
		s.Rows[group] = estimateDistinct(uint64(len(hashes)), degree)
	}
}
