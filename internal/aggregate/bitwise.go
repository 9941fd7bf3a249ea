package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/aggregate/wire"
	"github.com/mergetree/mergetree/internal/types"
	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/internal/view"
)

func bitwiseDefs() []Def {
	return []Def{
		{Names: "groupBitAnd BIT_AND", anyCase: "BIT_AND", args: one, bind: bitAnd.bind, Doc: "Returns the bits that all values have."},
		{Names: "groupBitOr BIT_OR", anyCase: "BIT_OR", args: one, bind: bitOr.bind, Doc: "Returns the bits that any value has."},
		{
			Names: "groupBitXor BIT_XOR", anyCase: "BIT_XOR", args: one, bind: bitXor.bind,
			Doc: "Returns the bits that an odd number of values have.",
		},
	}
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
	return &Func{Type: t, Cumulative: true, skip: skipBytes(t.Width()), New: func() States {
		return &bitFolds{op: op, typ: t, stride: (t.Width() + 7) / 8}
	}}
}

// bitFolds holds some words for each group, and is stored as the value. For bitAnd the
// words are inverted, so that they start as zero and are folded with OR.
type bitFolds struct {
	op     bitOp
	typ    *types.Type
	stride int
	words  []uint64
}

func (s *bitFolds) Resize(groups int)        { s.words = resized(s.words, groups*s.stride) }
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
