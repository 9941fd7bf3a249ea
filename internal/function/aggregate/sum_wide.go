package aggregate

import (
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func newWideSums(sum, values *types.Type) func(*memory.Account) States {
	switch values.Kind {
	case types.KindInt32:
		return func(account *memory.Account) States {
			return &wideSums[wide.Int128]{account: account, add: addWidened[int32]}
		}
	case types.KindInt64:
		return func(account *memory.Account) States {
			return &wideSums[wide.Int128]{account: account, add: addWidened[int64]}
		}
	}
	switch sum.Kind {
	case types.KindInt128:
		return func(account *memory.Account) States {
			return &wideSums[wide.Int128]{account: account, add: add128[wide.Int128]}
		}
	case types.KindUInt128:
		return func(account *memory.Account) States {
			return &wideSums[wide.Uint128]{account: account, add: add128[wide.Uint128]}
		}
	case types.KindInt256:
		return func(account *memory.Account) States {
			return &wideSums[wide.Int256]{account: account, add: addWide[wide.Int256]}
		}
	}
	return func(account *memory.Account) States {
		return &wideSums[wide.Uint256]{account: account, add: addWide[wide.Uint256]}
	}
}

// wideSums is the sum of each group, in more than 64 bits.
type wideSums[S wide.Integer] struct {
	account *memory.Account
	totals  []S
	add     func(totals []S, in *Input)
}

func (s *wideSums[S]) Resize(groups int) { s.totals = memory.Resized(s.account, s.totals, groups) }
func (s *wideSums[S]) Bytes() int        { return view.Size[S]() * cap(s.totals) }

func (s *wideSums[S]) Add(in *Input) error {
	s.add(s.totals, in)
	return nil
}

func (s *wideSums[S]) Merge(into []uint32, other States, from []uint32) error {
	others := other.(*wideSums[S]).totals
	for i, group := range into {
		s.totals[group] = wide.Add(s.totals[group], others[from[i]])
	}
	return nil
}

func (s *wideSums[S]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Of(vector.Gather(a, s.totals, groups)...), nil
}

func (s *wideSums[S]) AppendState(dst []byte, group uint32) []byte {
	return wire.Append(dst, s.totals[group:group+1]...)
}

func (s *wideSums[S]) MergeState(r *wire.Reader, group uint32) {
	s.totals[group] = wide.Add(s.totals[group], wire.Read[S](r))
}

func addWide[S wide.Integer](totals []S, in *Input) {
	for i, value := range vector.Values[S](in.Arena, in.Args[0]) {
		total := &totals[in.Group(i)]
		*total = wide.Add(*total, value)
	}
}

func add128[S wide.Int128 | wide.Uint128](totals []S, in *Input) {
	values := vector.Values[S](in.Arena, in.Args[0])
	for i := range values {
		total := &totals[in.Group(i)]
		low, carry := bits.Add64((*total)[0], values[i][0], 0)
		(*total)[0], (*total)[1] = low, (*total)[1]+values[i][1]+carry
	}
}

// addWidened adds up small decimals.
func addWidened[T int32 | int64](totals []wide.Int128, in *Input) {
	values := vector.Values[T](in.Arena, in.Args[0])
	if len(values) == 0 {
		return
	}
	if len(totals) <= fewGroups && sumFitsWord(values) {
		var partial [fewGroups]int64
		addIntegers[T, int64](partial[:len(totals)], in.With(vector.Of(values...)))
		for group := range totals {
			addWord(&totals[group], partial[group])
		}
		return
	}
	for i, value := range values {
		addWord(&totals[in.Group(i)], int64(value))
	}
}

func sumFitsWord[T int32 | int64](values []T) bool {
	least, greatest := simd.MinMax(values)
	limit := math.MaxInt64 / int64(len(values))
	return -limit <= int64(least) && int64(greatest) <= limit
}

func addWord(total *wide.Int128, value int64) {
	low, carry := bits.Add64(total[0], uint64(value), 0)
	total[0], total[1] = low, total[1]+uint64(value>>63)+carry
}
