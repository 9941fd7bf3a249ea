// Package bitwise holds the aggregate functions that fold bits or gather numbers into bitmaps.
package bitwise

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitmap"
	"github.com/mergetree/mergetree/internal/function/aggregate/collect"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// Defs returns the package's functions.
func Defs() []aggregate.Def {
	defs := []aggregate.Def{
		{Names: "groupBitmap", Args: aggregate.One, Bind: bindBitmap, Doc: "Counts distinct integers. Its state is a bitmap."},
		{
			Names: "groupNumericIndexedVector", Args: aggregate.Two, Params: aggregate.Arity{0, 3}, Bind: bindIndexedVector,
			Doc: "Adds up values. Its state holds their sum for each index, in bitmaps.",
		},
		{Names: "groupBitAnd BIT_AND", AnyCaseNames: "BIT_AND", Args: aggregate.One, Bind: bitAnd.Bind, Doc: "Returns the bits that all values have."},
		{Names: "groupBitOr BIT_OR", AnyCaseNames: "BIT_OR", Args: aggregate.One, Bind: Or.Bind, Doc: "Returns the bits that any value has."},
		{
			Names: "groupBitXor BIT_XOR", AnyCaseNames: "BIT_XOR", Args: aggregate.One, Bind: bitXor.Bind,
			Doc: "Returns the bits that an odd number of values have.",
		},
	}
	for op, fold := range [...]struct{ name, holders string }{
		Or: {"Or", "any bitmap has."}, bitXor: {"Xor", "an odd number of bitmaps have."}, bitAnd: {"And", "all bitmaps have."},
	} {
		name, bind := "groupBitmap"+fold.name, bitOp(op).bindBitmaps
		defs = append(defs,
			aggregate.Def{Names: name, Args: aggregate.One, Bind: bind, Doc: "Counts the values that " + fold.holders},
			aggregate.Def{Names: name + "State", Args: aggregate.One, Bind: bind, Doc: "Returns the bitmap of the values that " + fold.holders})
	}
	return defs
}

type bitOp uint8

// Or also serves functions that gather flags.
const (
	Or bitOp = iota
	bitXor
	bitAnd
)

func (op bitOp) Bind(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(t.IsInteger()) {
		return nil
	}
	t = t.Storage()
	return &aggregate.Func{Type: t, Cumulative: true, Skip: aggregate.SkipBytes(t.Width()), New: func(account *memory.Account) aggregate.States {
		return &bitFolds{account: account, op: op, typ: t, stride: (t.Width() + 7) / 8}
	}}
}

// bitFolds holds some words for each group, and is stored as the value. For bitAnd the
// words are inverted, so that they start as zero and are folded with OR.
type bitFolds struct {
	account *memory.Account
	op      bitOp
	typ     *types.Type
	stride  int
	words   []uint64
}

func (s *bitFolds) Resize(groups int)        { s.words = memory.Resized(s.account, s.words, groups*s.stride) }
func (s *bitFolds) Bytes() int               { return 8 * cap(s.words) }
func (s *bitFolds) of(group uint32) []uint64 { return s.words[int(group)*s.stride:][:s.stride] }

func (s *bitFolds) inversion() uint64 {
	if s.op == bitAnd {
		return math.MaxUint64
	}
	return 0
}

func (s *bitFolds) fold(into *uint64, word uint64) {
	if s.op == bitXor {
		*into ^= word
	} else {
		*into |= word
	}
}

func (s *bitFolds) Add(in *aggregate.Input) error {
	inversion, raw := s.inversion(), vector.Unwrap(in.Arena, in.Args[0]).(vector.Raw)
	if s.stride > 1 {
		for i, word := range view.Values[uint64](raw.Data()) {
			s.fold(&s.of(in.Group(i / s.stride))[i%s.stride], word^inversion)
		}
		return nil
	}
	for i, word := range aggregate.BitsOf(in.Arena, raw) {
		s.fold(&s.words[in.Group(i)], word^inversion)
	}
	return nil
}

func (s *bitFolds) Merge(into []uint32, other aggregate.States, from []uint32) error {
	for i, group := range into {
		for k, word := range other.(*bitFolds).of(from[i]) {
			s.fold(&s.of(group)[k], word)
		}
	}
	return nil
}

func (s *bitFolds) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	data := vector.Alloc[byte](a, len(groups)*s.typ.Width()+8)[:0]
	for _, group := range groups {
		data = s.AppendState(data, group)
	}
	return aggregate.FromData(s.typ, data), nil
}

func (s *bitFolds) AppendState(dst []byte, group uint32) []byte {
	end := len(dst) + s.typ.Width()
	for _, word := range s.of(group) {
		dst = binary.LittleEndian.AppendUint64(dst, word^s.inversion())
	}
	return dst[:end]
}

func (s *bitFolds) MergeState(r *wire.Reader, group uint32) {
	var value [32]byte
	copy(value[:], r.Bytes(s.typ.Width()))
	for k := range s.stride {
		s.fold(&s.of(group)[k], binary.LittleEndian.Uint64(value[8*k:])^s.inversion())
	}
}

func bindBitmap(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(bitmap.Holds(t)) {
		return nil
	}
	f := &aggregate.Func{Type: t, New: func(account *memory.Account) aggregate.States {
		return &bitmaps{collect.ValueSets{Keyed: aggregate.NewKeyed(account, b.Args), Limit: aggregate.Unlimited, Value: t}}
	}}
	return b.StoredAs(f, aggregate.RowForm{
		Types: b.Args,
		Read: func(r *wire.Reader, rows []vector.Builder) {
			rows[0].Append(aggregate.FromBits(nil, t, bitmap.Read(r, t)))
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			values := states.(aggregate.Lister).Lists(nil, []uint32{group}).Elems
			return bitmap.Of(slices.Clone(aggregate.BitsOf(nil, values))).Append(dst, t)
		},
		Skip: func(r *wire.Reader) { bitmap.Skip(r, t) },
	})
}

// bitmaps gives the number of each group's values, in their own type as ClickHouse does.
type bitmaps struct{ collect.ValueSets }

func (s *bitmaps) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return aggregate.FromBits(a, s.Value, aggregate.Widened(a, vector.Of(vector.Gather(a, s.Counts, groups)...))), nil
}

// bindBitmaps keeps the states as they come, and combines them at the end.
func (op bitOp) bindBitmaps(b *aggregate.Binding) *aggregate.Func {
	value := bitmap.ValueOf(b.Args[0])
	if !b.Require(value != nil) {
		return nil
	}
	lists, result, asState := collect.ListRule{Item: types.String, Limit: aggregate.Unlimited}, value, strings.HasSuffix(b.Name, "State")
	if asState {
		result = b.Args[0]
	}
	return lists.Returning(result).Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &bitmapFolds{aggregate.Wrapper{States: inner}, op, value, asState}
	})
}

type bitmapFolds struct {
	aggregate.Wrapper
	op      bitOp
	value   *types.Type
	asState bool
}

func (s *bitmapFolds) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	lists := s.States.(aggregate.Lister).Lists(a, groups)
	states, counts := vector.NewStrings(a, len(groups), 0), vector.Alloc[uint64](a, len(groups))
	for i := range groups {
		set, err := s.fold(lists.Elems, lists.Offsets[i], lists.Offsets[i+1])
		if err != nil {
			return nil, err
		}
		if counts[i] = uint64(len(set)); s.asState {
			states.Data = set.Append(states.Data, s.value)
			states.EndRow()
		}
	}
	if s.asState {
		return states, nil
	}
	return aggregate.FromBits(a, s.value, counts), nil
}

// fold combines halves, so that a growing set is not copied for every state.
func (s *bitmapFolds) fold(states vector.Vector, from, to int) (bitmap.Set, error) {
	switch to - from {
	case 0:
		return nil, nil
	case 1:
		var r wire.Reader
		r.Reset(vector.StringAt(states, from))
		set := bitmap.Read(&r, s.value)
		return set, r.Err()
	}
	x, err := s.fold(states, from, (from+to)/2)
	if err != nil {
		return nil, err
	}
	y, err := s.fold(states, (from+to)/2, to)
	return [...]func(x, y bitmap.Set) bitmap.Set{Or: bitmap.Or, bitXor: bitmap.Xor, bitAnd: bitmap.And}[s.op](x, y), err
}
