package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func countDefs() []Def {
	return []Def{{
		Names: "count", anyCase: "count", Doc: "Counts the rows, or those where the argument is not NULL.",
		args: upToOne, nulls: defaultIfNone,
		bind: func(*binding) *Func {
			return &Func{Type: types.UInt64, New: func(account *memory.Account) States { return &counts{account: account} }, Cumulative: true, skip: skipCount}
		},
	}}
}

// counts is the rows of each group. The stored form is a varint.
type counts struct {
	account *memory.Account
	rows    []uint64
}

func (s *counts) Resize(groups int) { s.rows = memory.Resized(s.account, s.rows, groups) }
func (s *counts) Bytes() int        { return 8 * cap(s.rows) }

func (s *counts) Add(in *Input) error {
	rows := s.rows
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

func (s *counts) addWhere(in *Input, mask []uint8) error {
	rows := s.rows
	if in.Groups == nil {
		rows[0] += uint64(simd.Count(mask))
		return nil
	}
	for i, group := range in.Groups {
		rows[group] += (uint64(mask[i]) + math.MaxUint8) >> 8
	}
	return nil
}

func (s *counts) Merge(into []uint32, other States, from []uint32) error {
	mergeSums(s.rows, into, other.(*counts).rows, from)
	return nil
}

func (s *counts) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Of(vector.Gather(a, s.rows, groups)...), nil
}

func skipCount(r *wire.Reader) { r.Varint() }

func (s *counts) appendState(dst []byte, group uint32) []byte {
	return binary.AppendUvarint(dst, s.rows[group])
}

func (s *counts) mergeState(r *wire.Reader, group uint32) { s.rows[group] += r.Varint() }
