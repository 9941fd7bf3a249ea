// Package extremes holds the aggregate functions that pick one of a group's values: min, max, any and their kin.
package extremes

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def { return slices.Concat(extremeDefs(), pickDefs()) }

func extremeDefs() []aggregate.Def {
	return []aggregate.Def{
		{Names: "min", AnyCaseNames: "min", Doc: "Returns the least value.", Args: aggregate.One, Bind: Least.bind},
		{Names: "max", AnyCaseNames: "max", Doc: "Returns the greatest value.", Args: aggregate.One, Bind: Greatest.bind},
		{
			Names: "argMin min_by", AnyCaseNames: "min_by", Args: aggregate.Two, Bind: Least.bindArg,
			Doc: "Returns the first argument from the row where the second is least.",
		},
		{
			Names: "argMax max_by", AnyCaseNames: "max_by", Args: aggregate.Two, Bind: Greatest.bindArg,
			Doc: "Returns the first argument from the row where the second is greatest.",
		},
		{Names: "argAndMin", Args: aggregate.Two, Bind: Least.bindArg, Doc: "Returns both arguments from the row where the second is least."},
		{Names: "argAndMax", Args: aggregate.Two, Bind: Greatest.bindArg, Doc: "Returns both arguments from the row where the second is greatest."},
	}
}

// A Side is the end of an order that is looked for. It is the sign of comparing a better value with a worse.
type Side int

// The two sides.
const (
	Least    Side = -1
	Greatest Side = 1
)

// States is the best value of each group. NaN loses to every number, and a tie to the earlier row.
type States interface {
	aggregate.States
	aggregate.Holder
	// Improve is Add that returns, in order, the rows that were their group's best so far,
	// or at least the last of them for each group.
	Improve(in *aggregate.Input) []uint32
}

func (s Side) bind(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(aggregate.IsOrdered(t) && t.Kind != types.KindNothing) {
		return nil
	}
	f := &aggregate.Func{Type: t, New: func(account *memory.Account) aggregate.States { return s.NewExtremes(account, t) }, Cumulative: t.Storage() != nil}
	return b.StoredAs(f, aggregate.OptionalForm(b.Args, aggregate.OneHolder))
}

func (s Side) NewExtremes(account *memory.Account, t *types.Type) States {
	if t.IsString() {
		return &stringExtremes{anyExtremes: anyExtremes{aggregate.NewCells(account, t), s}}
	}
	if storage := t.Storage(); storage != nil {
		switch storage.Kind {
		case types.KindUInt8:
			return newNumberExtremes(account, t, s, bestInteger[uint8])
		case types.KindUInt16:
			return newNumberExtremes(account, t, s, bestInteger[uint16])
		case types.KindUInt32:
			return newNumberExtremes(account, t, s, bestInteger[uint32])
		case types.KindUInt64:
			return newNumberExtremes(account, t, s, bestInteger[uint64])
		case types.KindInt8:
			return newNumberExtremes(account, t, s, bestInteger[int8])
		case types.KindInt16:
			return newNumberExtremes(account, t, s, bestInteger[int16])
		case types.KindInt32:
			return newNumberExtremes(account, t, s, bestInteger[int32])
		case types.KindInt64:
			return newNumberExtremes(account, t, s, bestInteger[int64])
		case types.KindFloat32:
			return newNumberExtremes(account, t, s, bestFloat[float32])
		case types.KindFloat64:
			return newNumberExtremes(account, t, s, bestFloat[float64])
		case types.KindUInt128:
			return &wideExtremes[wide.Uint128]{account: account, side: s}
		case types.KindInt128:
			return &wideExtremes[wide.Int128]{account: account, side: s}
		case types.KindUInt256:
			return &wideExtremes[wide.Uint256]{account: account, side: s}
		case types.KindInt256:
			return &wideExtremes[wide.Int256]{account: account, side: s}
		}
	}
	return &anyExtremes{aggregate.NewCells(account, t), s}
}

type numberExtremes[T vector.Native] struct {
	account  *memory.Account
	groups   []optional[T]
	side     Side
	fallback T
	bestOf   func(values []T, s Side) T
}

type optional[T vector.Native] struct {
	value T
	set   bool
}

// offer reports whether a value became the best.
func (o *optional[T]) offer(value T, s Side) bool {
	if !o.set || s == Least && value < o.value || s == Greatest && value > o.value || isNaN(o.value) && !isNaN(value) {
		*o = optional[T]{value, true}
		return true
	}
	return false
}

func isNaN[T vector.Native](x T) bool { return x != x }

func newNumberExtremes[T vector.Native](account *memory.Account, t *types.Type, s Side, bestOf func([]T, Side) T) States {
	return &numberExtremes[T]{account: account, side: s, fallback: vector.At[T](vector.Default(t), 0), bestOf: bestOf}
}

func bestInteger[T vector.Integer](values []T, s Side) T {
	low, high := simd.MinMax(values)
	if s == Least {
		return low
	}
	return high
}

func bestFloat[T vector.Float](values []T, s Side) T {
	for len(values) > 1 && isNaN(values[0]) {
		values = values[1:]
	}
	sign := T(s)
	best, at := values[0]*sign, 0
	for i, value := range values {
		if value*sign > best {
			best, at = value*sign, i
		}
	}
	return values[at]
}

func (s *numberExtremes[T]) Resize(groups int) {
	s.groups = memory.Resized(s.account, s.groups, groups)
}
func (s *numberExtremes[T]) Bytes() int            { return 2 * view.Size[T]() * cap(s.groups) }
func (s *numberExtremes[T]) Has(group uint32) bool { return s.groups[group].set }

func (s *numberExtremes[T]) Add(in *aggregate.Input) error {
	if in.Rows == 0 {
		return nil
	}
	if in.Groups == nil {
		values := vector.Values[T](in.Arena, aggregate.WithoutRepeats(in.Arena, in.Args[0]))
		s.groups[0].offer(s.bestOf(values, s.side), s.side)
		return nil
	}
	values, groups := vector.Values[T](in.Arena, in.Args[0])[:len(in.Groups)], s.groups
	if s.side == Least {
		for i, group := range in.Groups {
			groups[group].offer(values[i], Least)
		}
	} else {
		for i, group := range in.Groups {
			groups[group].offer(values[i], Greatest)
		}
	}
	return nil
}

func (s *numberExtremes[T]) Improve(in *aggregate.Input) []uint32 {
	values, won := vector.Values[T](in.Arena, in.Args[0]), vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	if in.Groups == nil && in.Rows > 0 {
		if best := s.bestOf(values, s.side); s.groups[0].offer(best, s.side) {
			return append(won, uint32(max(slices.Index(values, best), 0)))
		}
	}
	for i, group := range in.Groups {
		if s.groups[group].offer(values[i], s.side) {
			won = append(won, uint32(i))
		}
	}
	return won
}

func (s *numberExtremes[T]) Merge(into []uint32, other aggregate.States, from []uint32) error {
	others := other.(*numberExtremes[T]).groups
	for i, group := range into {
		if o := others[from[i]]; o.set {
			s.groups[group].offer(o.value, s.side)
		}
	}
	return nil
}

func (s *numberExtremes[T]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return s.Get(a, groups), nil
}

func (s *numberExtremes[T]) Get(a *vector.Arena, groups []uint32) vector.Vector {
	results := vector.Alloc[T](a, len(groups))
	for i, group := range groups {
		if results[i] = s.groups[group].value; !s.groups[group].set {
			results[i] = s.fallback
		}
	}
	return vector.Of(results...)
}

// anyExtremes serves the types that have no faster way.
type anyExtremes struct {
	aggregate.Cells
	side Side
}

func (s *anyExtremes) Add(in *aggregate.Input) error {
	s.Improve(in)
	return nil
}

func (s *anyExtremes) Improve(in *aggregate.Input) []uint32 {
	v, won := in.Args[0], vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	for i := range in.Rows {
		group := in.Group(i)
		if at := s.Rows[group]; at == 0 || vector.Compare(v, i, s.Values, int(at), vector.NullOrder(-s.side))*int(s.side) > 0 {
			s.SetOne(group, v, i)
			won = append(won, uint32(i))
		}
	}
	return won
}

func (s *anyExtremes) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return s.Add(other.(*anyExtremes).Filled(into, from))
}

func (s Side) bindArg(b *aggregate.Binding) *aggregate.Func {
	result, key := b.Args[0], b.Args[1]
	if !b.Require(aggregate.IsOrdered(key)) {
		return nil
	}
	withKey := strings.HasPrefix(b.Name, "argAnd")
	f := &aggregate.Func{Type: result, New: func(account *memory.Account) aggregate.States {
		return &argExtremes{aggregate.NewCells(account, result), s.NewExtremes(account, key), withKey}
	}}
	if withKey {
		f.Type = types.Tuple(result, key)
	}
	return b.StoredAs(f, aggregate.OptionalForm(b.Args, func(states aggregate.States) []aggregate.Holder {
		return []aggregate.Holder{states.(*argExtremes), states.(*argExtremes).keys}
	}))
}

// argExtremes is the value from the row with each group's best key.
type argExtremes struct {
	aggregate.Cells
	keys    States
	withKey bool // in the results
}

func (s *argExtremes) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	if s.withKey {
		return &vector.Tuple{Fields: []vector.Vector{s.Get(a, groups), s.keys.Get(a, groups)}, Rows: len(groups)}, nil
	}
	return s.Get(a, groups), nil
}

func (s *argExtremes) Bytes() int { return s.Cells.Bytes() + s.keys.Bytes() }

func (s *argExtremes) Resize(groups int) {
	s.Cells.Resize(groups)
	s.keys.Resize(groups)
}

func (s *argExtremes) Add(in *aggregate.Input) error {
	s.Set(in, in.Args[0], s.keys.Improve(in.With(in.Args[1])))
	return nil
}

func (s *argExtremes) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*argExtremes)
	in := o.Filled(into, from)
	return aggregate.AddAny(s, in.With(in.Args[0], o.keys.Get(nil, o.Filled(from, from).Groups)))
}
