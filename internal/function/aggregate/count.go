package aggregate

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// BasicDefs returns the counts, sums and averages, on which other functions build.
func BasicDefs() []Def { return slices.Concat(countDefs(), sumDefs(), averageDefs()) }

func countDefs() []Def {
	return []Def{{
		Names: "count", AnyCaseNames: "count", Doc: "Counts the rows, or those where the argument is not NULL.",
		Args: UpToOne, Nulls: DefaultIfNone,
		Bind: func(*Binding) *Func {
			return &Func{Type: types.UInt64, New: func(account *memory.Account) States { return &Counts{Account: account} }, Cumulative: true, Skip: SkipCount}
		},
	}}
}

// Counts is the rows of each group. The stored form is a varint.
type Counts struct {
	Account *memory.Account
	Rows    []uint64
}

func (s *Counts) Resize(groups int) { s.Rows = memory.Resized(s.Account, s.Rows, groups) }
func (s *Counts) Bytes() int        { return 8 * cap(s.Rows) }

func (s *Counts) Add(in *Input) error {
	rows := s.Rows
	switch {
	case in.Groups == nil:
		rows[0] += uint64(in.Rows)
	case in.Runs != nil:
		for run := range in.Runs {
			from, to := in.Run(run)
			rows[in.Groups[from]] += uint64(to - from)
		}
	case len(rows) <= fewGroups && in.Rows >= lanes*fewGroups:
		countFew(rows, in.Groups)
	default:
		for _, group := range in.Groups {
			rows[group]++
		}
	}
	return nil
}

// With few groups, neighbouring rows often update one place in memory, and each would wait
// for the one before. So rows take turns among several lanes of states.
const (
	fewGroups = 64
	lanes     = 4
)

func countFew(rows []uint64, groups []uint32) {
	var partial [fewGroups][lanes]uint32
	for ; len(groups) >= lanes; groups = groups[lanes:] {
		partial[groups[0]%fewGroups][0]++
		partial[groups[1]%fewGroups][1]++
		partial[groups[2]%fewGroups][2]++
		partial[groups[3]%fewGroups][3]++
	}
	for _, group := range groups {
		rows[group]++
	}
	for group := range rows {
		p := &partial[group]
		rows[group] += uint64(p[0] + p[1] + p[2] + p[3])
	}
}

func (s *Counts) AddWhere(in *Input, mask []uint8) error {
	rows := s.Rows
	if in.Groups == nil {
		rows[0] += uint64(simd.Count(mask))
		return nil
	}
	for i, group := range in.Groups {
		rows[group] += (uint64(mask[i]) + math.MaxUint8) >> 8
	}
	return nil
}

func (s *Counts) Merge(into []uint32, other States, from []uint32) error {
	mergeSums(s.Rows, into, other.(*Counts).Rows, from)
	return nil
}

func (s *Counts) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Of(vector.Gather(a, s.Rows, groups)...), nil
}

// SkipCount passes over a stored count.
func SkipCount(r *wire.Reader) { r.Varint() }

func (s *Counts) AppendState(dst []byte, group uint32) []byte {
	return binary.AppendUvarint(dst, s.Rows[group])
}

func (s *Counts) MergeState(r *wire.Reader, group uint32) { s.Rows[group] += r.Varint() }
