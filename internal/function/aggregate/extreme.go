package aggregate

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func extremeDefs() []Def {
	return []Def{
		{Names: "min", anyCase: "min", Doc: "Returns the least value.", args: one, bind: least.bind},
		{Names: "max", anyCase: "max", Doc: "Returns the greatest value.", args: one, bind: greatest.bind},
		{
			Names: "argMin min_by", anyCase: "min_by", args: two, bind: least.bindArg,
			Doc: "Returns the first argument from the row where the second is least.",
		},
		{
			Names: "argMax max_by", anyCase: "max_by", args: two, bind: greatest.bindArg,
			Doc: "Returns the first argument from the row where the second is greatest.",
		},
		{Names: "argAndMin", args: two, bind: least.bindArg, Doc: "Returns both arguments from the row where the second is least."},
		{Names: "argAndMax", args: two, bind: greatest.bindArg, Doc: "Returns both arguments from the row where the second is greatest."},
	}
}

// A side is the end of an order that is looked for. It is the sign of comparing a better value with a worse.
type side int

const (
	least    side = -1
	greatest side = 1
)

// extremes is the best value of each group. NaN loses to every number, and a tie to the earlier row.
type extremes interface {
	States
	holder
	// improve is Add that returns, in order, the rows that were their group's best so far,
	// or at least the last of them for each group.
	improve(in *Input) []uint32
}

func isOrdered(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		return t.IsVariant() || t.Kind == types.KindAggregateFunction
	})
}

func (s side) bind(b *binding) *Func {
	t := b.args[0]
	if !b.require(isOrdered(t) && t.Kind != types.KindNothing) {
		return nil
	}
	f := &Func{Type: t, New: func(account *memory.Account) States { return s.newExtremes(account, t) }, Cumulative: t.Storage() != nil}
	return b.storedAs(f, optionalForm(b.args, oneHolder))
}

func (s side) newExtremes(account *memory.Account, t *types.Type) extremes {
	if t.IsString() {
		return &stringExtremes{anyExtremes: anyExtremes{newCells(account, t), s}}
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
	return &anyExtremes{newCells(account, t), s}
}

type numberExtremes[T vector.Native] struct {
	account  *memory.Account
	groups   []optional[T]
	side     side
	fallback T
	bestOf   func(values []T, s side) T
}

type optional[T vector.Native] struct {
	value T
	set   bool
}

// offer reports whether a value became the best.
func (o *optional[T]) offer(value T, s side) bool {
	if !o.set || s == least && value < o.value || s == greatest && value > o.value || isNaN(o.value) && !isNaN(value) {
		*o = optional[T]{value, true}
		return true
	}
	return false
}

func isNaN[T vector.Native](x T) bool { return x != x }

func newNumberExtremes[T vector.Native](account *memory.Account, t *types.Type, s side, bestOf func([]T, side) T) extremes {
	return &numberExtremes[T]{account: account, side: s, fallback: vector.At[T](vector.Default(t), 0), bestOf: bestOf}
}

func bestInteger[T vector.Integer](values []T, s side) T {
	low, high := simd.MinMax(values)
	if s == least {
		return low
	}
	return high
}

func bestFloat[T vector.Float](values []T, s side) T {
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
func (s *numberExtremes[T]) has(group uint32) bool { return s.groups[group].set }

func (s *numberExtremes[T]) Add(in *Input) error {
	if in.Rows == 0 {
		return nil
	}
	if in.Groups == nil {
		values := vector.Values[T](in.Arena, withoutRepeats(in.Arena, in.Args[0]))
		s.groups[0].offer(s.bestOf(values, s.side), s.side)
		return nil
	}
	values, groups := vector.Values[T](in.Arena, in.Args[0])[:len(in.Groups)], s.groups
	if s.side == least {
		for i, group := range in.Groups {
			groups[group].offer(values[i], least)
		}
	} else {
		for i, group := range in.Groups {
			groups[group].offer(values[i], greatest)
		}
	}
	return nil
}

func (s *numberExtremes[T]) improve(in *Input) []uint32 {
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

func (s *numberExtremes[T]) Merge(into []uint32, other States, from []uint32) error {
	others := other.(*numberExtremes[T]).groups
	for i, group := range into {
		if o := others[from[i]]; o.set {
			s.groups[group].offer(o.value, s.side)
		}
	}
	return nil
}

func (s *numberExtremes[T]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return s.get(a, groups), nil
}

func (s *numberExtremes[T]) get(a *vector.Arena, groups []uint32) vector.Vector {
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
	cells
	side side
}

func (s *anyExtremes) Add(in *Input) error {
	s.improve(in)
	return nil
}

func (s *anyExtremes) improve(in *Input) []uint32 {
	v, won := in.Args[0], vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	for i := range in.Rows {
		group := in.group(i)
		if at := s.rows[group]; at == 0 || vector.Compare(v, i, s.values, int(at), vector.NullOrder(-s.side))*int(s.side) > 0 {
			s.setOne(group, v, i)
			won = append(won, uint32(i))
		}
	}
	return won
}

func (s *anyExtremes) Merge(into []uint32, other States, from []uint32) error {
	return s.Add(other.(*anyExtremes).filled(into, from))
}

func (s side) bindArg(b *binding) *Func {
	result, key := b.args[0], b.args[1]
	if !b.require(isOrdered(key)) {
		return nil
	}
	withKey := strings.HasPrefix(b.name, "argAnd")
	f := &Func{Type: result, New: func(account *memory.Account) States {
		return &argExtremes{newCells(account, result), s.newExtremes(account, key), withKey}
	}}
	if withKey {
		f.Type = types.Tuple(result, key)
	}
	return b.storedAs(f, optionalForm(b.args, func(states States) []holder {
		return []holder{states.(*argExtremes), states.(*argExtremes).keys}
	}))
}

// argExtremes is the value from the row with each group's best key.
type argExtremes struct {
	cells
	keys    extremes
	withKey bool // in the results
}

func (s *argExtremes) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	if s.withKey {
		return &vector.Tuple{Fields: []vector.Vector{s.get(a, groups), s.keys.get(a, groups)}, Rows: len(groups)}, nil
	}
	return s.get(a, groups), nil
}

func (s *argExtremes) Bytes() int { return s.cells.Bytes() + s.keys.Bytes() }

func (s *argExtremes) Resize(groups int) {
	s.cells.Resize(groups)
	s.keys.Resize(groups)
}

func (s *argExtremes) Add(in *Input) error {
	s.set(in, in.Args[0], s.keys.improve(in.with(in.Args[1])))
	return nil
}

func (s *argExtremes) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*argExtremes)
	in := o.filled(into, from)
	return addAny(s, in.with(in.Args[0], o.keys.get(nil, o.filled(from, from).Groups)))
}
