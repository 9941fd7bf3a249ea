package vector

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// ReadKey undoes AppendKey: it appends the value at the start of key to a builder of the
// same type, and returns the rest of key. It trusts its input, which never comes from a table.
func ReadKey(into Builder, key []byte) []byte {
	return into.(interface{ readKey(key []byte) []byte }).readKey(key)
}

func (v *Fixed[T]) readKey(key []byte) []byte {
	v.Values = append(memory.Grow(v.account, v.Values, 1), view.Values[T](key[:v.Width()])[0])
	return key[v.Width():]
}

func (v *Strings) readKey(key []byte) []byte {
	length, n := binary.Uvarint(key)
	v.Add(key[n:][:length])
	return key[n:][length:]
}

func (v *Nullable) readKey(key []byte) []byte {
	if key[0] != 0 {
		v.AppendZeros(1)
		return key[1:]
	}
	v.addFlag(0)
	return ReadKey(v.values(), key[1:])
}

func (v *Array) readKey(key []byte) []byte {
	length, n := binary.Uvarint(key)
	key = key[n:]
	for range length {
		key = ReadKey(v.elems(), key)
	}
	v.endRow()
	return key
}

func (v *Tuple) readKey(key []byte) []byte {
	for _, field := range v.Fields {
		key = ReadKey(field.(Builder), key)
	}
	v.Rows++
	return key
}

func (v *Variant) readKey(key []byte) []byte {
	name, key, _ := bytes.Cut(key, []byte{0})
	if len(name) == 0 {
		v.AppendZeros(1)
		return key
	}
	tag := slices.IndexFunc(v.Types, func(t *types.Type) bool { return t.String() == string(name) })
	if tag < 0 {
		t, err := types.Parse(string(name))
		if err != nil {
			panic(err)
		}
		value := New(t)
		key = ReadKey(value, key)
		v.Add(t, value, 0)
		return key
	}
	v.addRow(tag, v.Members[tag].Len())
	return ReadKey(v.Members[tag].(Builder), key)
}
