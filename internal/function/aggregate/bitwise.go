package aggregate

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitmap"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

func bitwiseDefs() []Def {
	defs := []Def{
		{Names: "groupBitmap", args: one, bind: bindBitmap, Doc: "Counts distinct integers. Its state is a bitmap."},
		{
			Names: "groupNumericIndexedVector", args: two, params: arity{0, 3}, bind: bindIndexedVector,
			Doc: "Adds up values. Its state holds their sum for each index, in bitmaps.",
		},
		{Names: "groupBitAnd BIT_AND", anyCase: "BIT_AND", args: one, bind: bitAnd.bind, Doc: "Returns the bits that all values have."},
		{Names: "groupBitOr BIT_OR", anyCase: "BIT_OR", args: one, bind: bitOr.bind, Doc: "Returns the bits that any value has."},
		{
			Names: "groupBitXor BIT_XOR", anyCase: "BIT_XOR", args: one, bind: bitXor.bind,
			Doc: "Returns the bits that an odd number of values have.",
		},
	}
	for op, fold := range [...]struct{ name, holders string }{
		bitOr: {"Or", "any bitmap has."}, bitXor: {"Xor", "an odd number of bitmaps have."}, bitAnd: {"And", "all bitmaps have."},
	} {
		name, bind := "groupBitmap"+fold.name, bitOp(op).bindBitmaps
		defs = append(defs,
			Def{Names: name, args: one, bind: bind, Doc: "Counts the values that " + fold.holders},
			Def{Names: name + "State", args: one, bind: bind, Doc: "Returns the bitmap of the values that " + fold.holders})
	}
	return defs
}

type bitOp uint8

const (
	bitOr bitOp = iota
	bitXor
	bitAnd
)

func (op bitOp) bind(b *binding) *Func {
	t := b.args[0]
	if !b.require(t.IsInteger()) {
		return nil
	}
	t = t.Storage()
	return &Func{Type: t, Cumulative: true, skip: skipBytes(t.Width()), New: func(account *memory.Account) States {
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

func (s *bitFolds) Add(in *Input) error {
	inversion, raw := s.inversion(), vector.Unwrap(in.Arena, in.Args[0]).(vector.Raw)
	if s.stride > 1 {
		for i, word := range view.Values[uint64](raw.Data()) {
			s.fold(&s.of(in.group(i / s.stride))[i%s.stride], word^inversion)
		}
		return nil
	}
	for i, word := range bitsOf(in.Arena, raw) {
		s.fold(&s.words[in.group(i)], word^inversion)
	}
	return nil
}

func (s *bitFolds) Merge(into []uint32, other States, from []uint32) error {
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
		data = s.appendState(data, group)
	}
	return fromData(s.typ, data), nil
}

func (s *bitFolds) appendState(dst []byte, group uint32) []byte {
	end := len(dst) + s.typ.Width()
	for _, word := range s.of(group) {
		dst = binary.LittleEndian.AppendUint64(dst, word^s.inversion())
	}
	return dst[:end]
}

func (s *bitFolds) mergeState(r *wire.Reader, group uint32) {
	var value [32]byte
	copy(value[:], r.Bytes(s.typ.Width()))
	for k := range s.stride {
		s.fold(&s.of(group)[k], binary.LittleEndian.Uint64(value[8*k:])^s.inversion())
	}
}

func bindBitmap(b *binding) *Func {
	t := b.args[0]
	if !b.require(bitmap.Holds(t)) {
		return nil
	}
	f := &Func{Type: t, New: func(account *memory.Account) States {
		return &bitmaps{valueSets{newKeyed(account, b.args), unlimited, t}}
	}}
	return b.storedAs(f, rowForm{
		types: b.args,
		read:  func(r *wire.Reader, rows []vector.Builder) { rows[0].Append(fromBits(nil, t, bitmap.Read(r, t))) },
		write: func(dst []byte, states States, group uint32) []byte {
			values := states.(lister).lists(nil, []uint32{group}).Elems
			return bitmap.Of(slices.Clone(bitsOf(nil, values))).Append(dst, t)
		},
		skip: func(r *wire.Reader) { bitmap.Skip(r, t) },
	})
}

// bitmaps gives the number of each group's values, in their own type as ClickHouse does.
type bitmaps struct{ valueSets }

func (s *bitmaps) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return fromBits(a, s.value, widened(a, vector.Of(vector.Gather(a, s.counts, groups)...))), nil
}

// bindBitmaps keeps the states as they come, and combines them at the end.
func (op bitOp) bindBitmaps(b *binding) *Func {
	value := bitmap.ValueOf(b.args[0])
	if !b.require(value != nil) {
		return nil
	}
	lists, result, asState := listRule{item: types.String, limit: unlimited}, value, strings.HasSuffix(b.name, "State")
	if asState {
		result = b.args[0]
	}
	return lists.returning(result).around(func(_ *memory.Account, inner States) States { return &bitmapFolds{wrapper{inner}, op, value, asState} })
}

type bitmapFolds struct {
	wrapper
	op      bitOp
	value   *types.Type
	asState bool
}

func (s *bitmapFolds) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	lists := s.States.(lister).lists(a, groups)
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
	return fromBits(a, s.value, counts), nil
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
	return [...]func(x, y bitmap.Set) bitmap.Set{bitOr: bitmap.Or, bitXor: bitmap.Xor, bitAnd: bitmap.And}[s.op](x, y), err
}
