package wire

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/serialization"
)

// IsPlainNumber reports whether ClickHouse's aggregates treat a type as the number that
// it is stored as. They treat other types of fixed width as strings of bytes.
func IsPlainNumber(t *types.Type) bool {
	switch t.Kind {
	case types.KindDate, types.KindDateTime, types.KindIPv4:
		return true
	}
	return t.IsInteger() || t.IsFloat() || t.IsEnum()
}

// IsContiguous reports whether a value is told apart from others by one run of bytes with no lengths in it.
func IsContiguous(t *types.Type) bool {
	return t.Width() > 0 || t.Kind == types.KindString || t.Kind == types.KindArray && t.Elem().Width() > 0
}

// AppendContiguous appends that run.
func AppendContiguous(dst []byte, t *types.Type, v vector.Vector, row int) []byte {
	switch v, row = vector.Locate(v, row); v := v.(type) {
	case *vector.Strings:
		return append(dst, v.At(row)...)
	case *vector.Array:
		return appendElements(dst, t.Elem(), v, row)
	}
	return serialization.AppendValue(dst, t, v, row)
}

// IsPackable reports whether a type has a packed form.
func IsPackable(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool { return t.Kind > types.KindTuple })
}

// AppendPacked appends a value in the form that ClickHouse hashes, and keeps in lists:
//
//	fixed width   as Binary
//	String        UInt64 length plus one, the bytes, a zero byte
//	Nullable      1 for NULL, or 0 and the value
//	Array, Map    UInt64 count, the elements
//	Tuple         the fields
func AppendPacked(dst []byte, t *types.Type, v vector.Vector, row int) []byte {
	switch v, row = vector.Locate(v, row); v := v.(type) {
	case *vector.Nullable:
		if dst = append(dst, v.Nulls[row]); v.Nulls[row] != 0 {
			return dst
		}
		return AppendPacked(dst, t.Elem(), v.Values, row)
	case *vector.Array:
		return appendElements(Append(dst, uint64(v.Offsets[row+1]-v.Offsets[row])), t.Elem(), v, row)
	case *vector.Tuple:
		for i, field := range v.Fields {
			dst = AppendPacked(dst, t.Elems[i], field, row)
		}
		return dst
	case *vector.Strings:
		if t.Kind == types.KindString {
			return append(append(Append(dst, uint64(len(v.At(row))+1)), v.At(row)...), 0)
		}
	}
	return serialization.AppendValue(dst, t, v, row)
}

func appendElements(dst []byte, elem *types.Type, v *vector.Array, row int) []byte {
	for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
		dst = AppendPacked(dst, elem, v.Elems, i)
	}
	return dst
}

func readPacked(r *Reader, t *types.Type, dst vector.Builder) {
	switch dst := dst.(type) {
	case *vector.Nullable:
		if r.Flag() {
			dst.AppendZeros(1)
			return
		}
		dst.Nulls = append(dst.Nulls, 0)
		readPacked(r, t.Elem(), dst.Values.(vector.Builder))
	case *vector.Array:
		readElements(r, t.Elem(), dst, r.Fit(Read[uint64](r), 1))
	case *vector.Tuple:
		for i, field := range dst.Fields {
			readPacked(r, t.Elems[i], field.(vector.Builder))
		}
		dst.Rows++
	default:
		if t.Kind == types.KindString {
			dst.(*vector.Strings).Add(bytes.TrimSuffix(r.Bytes(r.Fit(Read[uint64](r), 1)), []byte{0}))
		} else if value := r.Bytes(t.Width()); value != nil {
			_, err := serialization.DecodeValue(dst, t, value)
			r.Fail(err)
		}
	}
}

func readElements(r *Reader, elem *types.Type, dst *vector.Array, n int) {
	for ; n > 0 && r.err == nil; n-- {
		readPacked(r, elem, dst.Elems.(vector.Builder))
	}
	dst.Offsets = append(dst.Offsets, dst.Elems.Len())
}

// Item returns the form of a packable type's values in lists and sets: Binary for plain numbers
// and String, and otherwise a string of the packed value. In a set that is the contiguous
// run, if there is one.
func Item(t *types.Type, inSet bool) Form {
	if IsPlainNumber(t) || t.Kind == types.KindString {
		return Binary(t)
	}
	return packedItem(t, inSet && t.Kind == types.KindArray && IsContiguous(t))
}

// Packed returns the form that is a string of the packed value, whatever the type.
func Packed(t *types.Type) Form { return packedItem(t, false) }

func packedItem(t *types.Type, bareArray bool) Form {
	return Form{
		Append: func(dst []byte, v vector.Vector, row int) []byte {
			item := AppendPacked(nil, t, v, row)
			if bareArray {
				item = item[8:]
			}
			return AppendString(dst, item)
		},
		Read: func(r *Reader, dst vector.Builder) {
			item := Reader{data: r.Items(1)}
			if bareArray {
				readElements(&item, t.Elem(), dst.(*vector.Array), len(item.data)/t.Elem().Width())
			} else {
				readPacked(&item, t, dst)
			}
			r.Require(item.err == nil && len(item.data) == 0, "an item has the wrong length")
		},
		Skip: skipString,
	}
}
