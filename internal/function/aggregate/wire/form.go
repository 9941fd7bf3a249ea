package wire

import (
	"bytes"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/serialization"
)

// A Form is one way to store the values of a type. It is safe for concurrent use.
type Form struct {
	// Append appends a row of v, which may be in any encoding.
	Append func(dst []byte, v vector.Vector, row int) []byte
	// Read appends one value to dst. After a failure dst is of no use.
	Read func(r *Reader, dst vector.Builder)
	Skip func(r *Reader)
	// Width is the bytes of each value, or 0 if that varies.
	Width int
}

// Binary returns the form that package serialization gives single values.
func Binary(t *types.Type) Form {
	f := Form{
		Append: func(dst []byte, v vector.Vector, row int) []byte { return serialization.AppendValue(dst, t, v, row) },
		Width:  t.Width(),
	}
	f.Read = func(r *Reader, dst vector.Builder) {
		if len(r.data) < f.Width {
			r.short()
		} else if r.err == nil {
			size, err := serialization.DecodeValue(dst, t, r.data)
			r.Fail(err)
			r.Bytes(size)
		}
	}
	switch {
	case f.Width > 0:
		f.Skip = func(r *Reader) { r.Bytes(f.Width) }
	case t.Kind == types.KindString:
		f.Skip = skipString
	case t.Kind == types.KindTuple:
		var fields []Form
		for _, field := range t.Elems {
			fields = append(fields, Binary(field))
		}
		f.Skip = func(r *Reader) {
			for i := range fields {
				fields[i].Skip(r)
			}
		}
	default:
		f.Skip = func(r *Reader) { f.Read(r, vector.New(t)) }
	}
	return f
}

// Present returns the form that is a flag, always set, and the Binary value.
func Present(t *types.Type) Form {
	value := Binary(t)
	return Form{
		Append: func(dst []byte, v vector.Vector, row int) []byte { return value.Append(append(dst, 1), v, row) },
		Read: func(r *Reader, dst vector.Builder) {
			if r.Require(r.Flag(), "a value is missing") {
				value.Read(r, dst)
			}
		},
		Skip: func(r *Reader) {
			r.Flag()
			value.Skip(r)
		},
	}
}

func skipString(r *Reader) { r.Items(1) }

// AppendList appends a count and all rows of v.
func (f Form) AppendList(dst []byte, v vector.Vector) []byte {
	dst = AppendCount(dst, v.Len())
	for i := range v.Len() {
		dst = f.Append(dst, v, i)
	}
	return dst
}

// ReadList reads what AppendList wrote.
func (f Form) ReadList(r *Reader, dst vector.Builder) {
	for n := r.Count(f.Width); n > 0 && r.err == nil; n-- {
		f.Read(r, dst)
	}
}

// SkipList passes over what AppendList wrote.
func (f Form) SkipList(r *Reader) {
	if f.Width > 0 {
		r.Items(f.Width)
		return
	}
	for n := r.Count(1); n > 0 && r.err == nil; n-- {
		f.Skip(r)
	}
}

// Optional is the form of what min, max and any hold: a flag, and the Binary value if it is
// set. A String is instead an Int32 length, -1 for none, that counts a zero byte after it.
type Optional struct {
	value    Form
	isString bool
}

// OptionalOf returns the Optional form of a type.
func OptionalOf(t *types.Type) Optional { return Optional{Binary(t), t.Kind == types.KindString} }

// Append appends the first row of v, or no value.
func (o Optional) Append(dst []byte, v vector.Vector, present bool) []byte {
	switch {
	case o.isString && present:
		value := vector.StringAt(v, 0)
		return append(append(Append(dst, int32(len(value)+1)), value...), 0)
	case o.isString:
		return Append[int32](dst, -1)
	case present:
		return o.value.Append(append(dst, 1), v, 0)
	}
	return append(dst, 0)
}

// Read appends the value, if there is one, to dst. A nil dst skips it.
func (o Optional) Read(r *Reader, dst vector.Builder) {
	switch {
	case o.isString:
		if size := int(Read[int32](r)); size >= 0 {
			if value := r.Bytes(size); dst != nil {
				dst.(*vector.Strings).Add(bytes.TrimSuffix(value, []byte{0}))
			}
		}
	case !r.Flag():
	case dst == nil:
		o.value.Skip(r)
	default:
		o.value.Read(r, dst)
	}
}
