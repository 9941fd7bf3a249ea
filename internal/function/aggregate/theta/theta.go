// Package theta holds the states of uniqTheta, which are Apache DataSketches' theta sketches with their default size and seed.
//
// A state is a string: empty, or a compact sketch of version 3. That is 8 bytes of header; unless it has at most one
// hash and is exact, a UInt64 count; unless it is exact, theta; and the hashes in order.
package theta

import (
	"maps"
	"math"
	"slices"

	"github.com/twmb/murmur3"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const (
	seed, seedHash = 9001, 0x93cc
	version        = 3
	compactFamily  = 3
	usualFlags     = 0x1a // read-only, compact and ordered
	emptyFlag      = 0x04

	nominal = 4096
	// mostHeld is the hashes at which a sketch is cut back to nominal.
	mostHeld = 2 * nominal * 15 / 16
	exact    = math.MaxInt64
)

// Hash returns the 63 bits that stand for a value.
func Hash(value []byte) uint64 {
	hash, _ := murmur3.SeedSum128(seed, seed, value)
	return hash >> 1
}

// A Sketch holds the hashes that are below theta.
type Sketch struct {
	hashes map[uint64]struct{}
	theta  uint64
	// merged says that it is a union, whose results use only the nominal number of hashes.
	merged bool
}

// New returns a sketch of no values.
func New() Sketch { return Sketch{theta: exact} }

// Bytes returns the memory that the hashes take.
func (s *Sketch) Bytes() int { return 24 * len(s.hashes) }

// Add takes in Words, which come from Hash.
func (s *Sketch) Add(rows *sketch.Rows, from, to int) {
	for _, hash := range rows.Words[from:to] {
		s.add(hash)
	}
}

func (s *Sketch) add(hash uint64) {
	if hash >= s.theta || hash == 0 {
		return
	}
	if s.hashes == nil {
		s.hashes = map[uint64]struct{}{}
	}
	if s.hashes[hash] = struct{}{}; len(s.hashes) > mostHeld {
		s.cutBack()
	}
}

func (s *Sketch) sorted() []uint64 { return slices.Sorted(maps.Keys(s.hashes)) }

func (s *Sketch) cutBack() {
	if len(s.hashes) > nominal {
		s.lowerTheta(s.sorted()[nominal])
	}
}

func (s *Sketch) lowerTheta(theta uint64) {
	if theta < s.theta {
		s.theta = theta
		maps.DeleteFunc(s.hashes, func(hash uint64, _ struct{}) bool { return hash >= theta })
	}
}

func (s *Sketch) settle() {
	if s.merged {
		s.cutBack()
	}
}

// Merge makes the sketch its union with another.
func (s *Sketch) Merge(other *Sketch) {
	s.merged = true
	s.lowerTheta(other.theta)
	for hash := range other.hashes {
		s.add(hash)
	}
}

// Intersect keeps what another sketch has too.
func (s *Sketch) Intersect(other *Sketch) {
	if s.isEmpty() || other.isEmpty() {
		*s = Sketch{theta: exact, merged: true}
		return
	}
	s.keep(other, true)
}

// Subtract keeps what another sketch lacks.
func (s *Sketch) Subtract(other *Sketch) {
	if !s.isEmpty() {
		s.keep(other, false)
	}
}

func (s *Sketch) isEmpty() bool { return len(s.hashes) == 0 && s.theta == exact }

func (s *Sketch) keep(other *Sketch, shared bool) {
	s.cutBack()
	other.settle()
	s.lowerTheta(other.theta)
	maps.DeleteFunc(s.hashes, func(hash uint64, _ struct{}) bool {
		_, has := other.hashes[hash]
		return has != shared
	})
}

// Estimate returns the number of distinct values.
func (s *Sketch) Estimate() uint64 {
	s.settle()
	return uint64(float64(len(s.hashes)) / (float64(s.theta) / exact))
}

// Append appends the stored form.
func (s *Sketch) Append(dst []byte) []byte {
	if s.settle(); s.isEmpty() && !s.merged {
		return append(dst, 0)
	}
	flags, head := uint8(usualFlags), []uint64{uint64(len(s.hashes)), s.theta}
	switch {
	case s.isEmpty():
		flags, head = usualFlags|emptyFlag, nil
	case s.theta == exact:
		head = head[:min(len(s.hashes)-1, 1)]
	}
	data := wire.Append([]byte{uint8(1 + len(head)), version, compactFamily, 0, 0, flags}, uint16(seedHash))
	return wire.AppendString(dst, wire.Append(wire.Append(data, head...), s.sorted()...))
}

// Read reads the stored form.
func (s *Sketch) Read(outer *wire.Reader) {
	var r wire.Reader
	if r.Reset(outer.Items(1)); len(r.Rest()) == 0 {
		return
	}
	words, format, _, flags, hashedSeed := r.Word(1), r.Word(2), r.Word(2), r.Word(1), r.Word(2)
	if s.merged = true; r.Err() == nil && (format != version|compactFamily<<8 || flags&emptyFlag == 0 && hashedSeed != seedHash) {
		outer.Fail(errs.Unsupported("a theta sketch of another version or seed"))
	}
	count := uint64(1)
	if flags&emptyFlag != 0 {
		count = 0
	} else if words > 1 {
		count = r.Word(8) & math.MaxUint32
	}
	if words > 2 {
		s.theta = r.Word(8)
	}
	for _, hash := range wire.ReadAll[uint64](&r, r.Fit(count, 8)) {
		s.add(hash)
	}
	outer.Require(r.Err() == nil && s.theta > 0 && s.theta <= exact, "a theta sketch cannot be read")
}
