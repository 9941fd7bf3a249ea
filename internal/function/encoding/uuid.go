package encoding

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

const uuidBytes = 16

func uuidDefs() []function.Def {
	binary := types.FixedString(uuidBytes)
	return []function.Def{
		uuidForm("UUIDStringToNum", "The 16 bytes of a UUID's text.", binary, (*types.Type).IsString, textToBytes),
		uuidForm("UUIDToNum", "The 16 bytes of a UUID.", binary, types.UUID.Equal,
			func(dst []byte, v vector.Vector, row int, mixed bool) ([]byte, error) {
				return appendUUIDBytes(dst, vector.At[wide.Uint128](v, row), mixed), nil
			}),
		uuidForm("UUIDNumToString", "The text of a UUID's 16 bytes.", types.String, binary.Equal, bytesToText),
	}
}

// uuidForm defines a function whose optional variant is 1 for big-endian bytes, or 2 for Microsoft's mixed order.
func uuidForm(name, doc string, result *types.Type, accepts func(*types.Type) bool,
	convert func(dst []byte, v vector.Vector, row int, mixed bool) ([]byte, error)) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{1, 2}, Bind: func(b *function.Binding) (*function.Impl, error) {
		b.Require(accepts(b.Type(0)))
		variant := int64(1)
		if len(b.Args) == 2 {
			if variant = b.ConstInt(1); variant != 1 && variant != 2 {
				return nil, errors.New("the variant must be 1 or 2")
			}
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			return textual.TryBuild(in, 36*in.Rows, func(dst []byte, row int) ([]byte, error) { return convert(dst, in.Args[0], row, variant == 2) })
		}}, nil
	}}
}

// reorder reverses the bytes in each of the first three groups if mixed is set.
func reorder(id wide.Uint128, mixed bool) wide.Uint128 {
	if mixed {
		id[0] = uint64(bits.ReverseBytes32(uint32(id[0]>>32)))<<32 | uint64(bits.RotateLeft32(bits.ReverseBytes32(uint32(id[0])), 16))
	}
	return id
}

func appendUUIDBytes(dst []byte, id wide.Uint128, mixed bool) []byte {
	id = reorder(id, mixed)
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, id[0]), id[1])
}

// textToBytes gives zeros for a text of another length than a UUID's.
func textToBytes(dst []byte, v vector.Vector, row int, mixed bool) ([]byte, error) {
	s := vector.StringAt(v, row)
	if len(s) != 36 {
		return appendUUIDBytes(dst, wide.Uint128{}, mixed), nil
	}
	id, err := text.ParseUUID(s)
	if err != nil {
		return nil, fmt.Errorf("invalid UUID %q", s)
	}
	return appendUUIDBytes(dst, id, mixed), nil
}

func bytesToText(dst []byte, v vector.Vector, row int, mixed bool) ([]byte, error) {
	s := vector.StringAt(v, row)
	return text.AppendUUID(dst, reorder(wide.Uint128{binary.BigEndian.Uint64(s), binary.BigEndian.Uint64(s[8:])}, mixed)), nil
}
