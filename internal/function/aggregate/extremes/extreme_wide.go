package extremes

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// wideExtremes is for numbers of 128 and 256 bits, which every sum of decimals is.
type wideExtremes[T wide.Integer] struct {
	account *memory.Account
	values  []T // zero where a group has none
	set     []bool
	side    Side
}

func (s *wideExtremes[T]) Resize(groups int) {
	s.values, s.set = memory.Resized(s.account, s.values, groups), memory.Resized(s.account, s.set, groups)
}

func (s *wideExtremes[T]) Bytes() int            { return view.Size[T]()*cap(s.values) + cap(s.set) }
func (s *wideExtremes[T]) Has(group uint32) bool { return s.set[group] }

// offer reports whether a value became its group's best.
func (s *wideExtremes[T]) offer(group uint32, value T) bool {
	if s.set[group] && wide.Compare(value, s.values[group])*int(s.side) <= 0 {
		return false
	}
	s.values[group], s.set[group] = value, true
	return true
}

func (s *wideExtremes[T]) Add(in *aggregate.Input) error {
	s.Improve(in)
	return nil
}

func (s *wideExtremes[T]) Improve(in *aggregate.Input) []uint32 {
	won := vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	for i, value := range vector.Values[T](in.Arena, in.Args[0]) {
		if s.offer(in.Group(i), value) {
			won = append(won, uint32(i))
		}
	}
	return won
}

func (s *wideExtremes[T]) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*wideExtremes[T])
	for i, group := range into {
		if o.set[from[i]] {
			s.offer(group, o.values[from[i]])
		}
	}
	return nil
}

func (s *wideExtremes[T]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return s.Get(a, groups), nil
}

func (s *wideExtremes[T]) Get(a *vector.Arena, groups []uint32) vector.Vector {
	return vector.Of(vector.Gather(a, s.values, groups)...)
}
