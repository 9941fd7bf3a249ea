package json

import (
	"bytes"
	"math"
	"strconv"
	"sync"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// A reader appends a JSON value as one row of its type. If the value does not suit the type, it
// appends nothing and reports false.
type reader func(dst vector.Builder, v jsonscan.Value) bool

// orDefault always appends a row, and reports whether that is the value.
func orDefault(dst vector.Builder, t *types.Type, read reader, v jsonscan.Value) bool {
	switch {
	case v != nil && read(dst, v):
		return true
	case t.IsEnum() || t.Kind == types.KindTuple:
		dst.AppendRow(vector.Default(t), 0)
	default:
		dst.AppendZeros(1)
	}
	return false
}

func newReader(p text.Parser, t *types.Type) reader {
	switch t.Kind {
	case types.KindLowCardinality:
		return newReader(p, t.Elem())
	case types.KindNullable:
		read := newReader(p, t.Elem())
		return func(dst vector.Builder, v jsonscan.Value) bool {
			nullable := dst.(*vector.Nullable)
			if v.Kind() == jsonscan.Null {
				nullable.AppendZeros(1)
			} else if read(nullable.Values.(vector.Builder), v) {
				nullable.Nulls = append(nullable.Nulls, 0)
			} else {
				return false
			}
			return true
		}
	case types.KindArray:
		return whole(t, arrayReader(p, t.Elem()))
	case types.KindMap:
		return mapReader(p, t)
	case types.KindTuple:
		return whole(t, tupleReader(p, t))
	case types.KindDynamic, types.KindVariant, types.KindJSON:
		return whole(t, func(dst vector.Builder, v jsonscan.Value) bool { return p.ParseJSON(dst, t, v) == nil })
	}
	return scalarReader(p, t)
}

// whole makes a reader of one that may leave a part of a row behind when it fails.
func whole(t *types.Type, read reader) reader {
	trials := sync.Pool{New: func() any { return vector.New(t) }}
	return func(dst vector.Builder, v jsonscan.Value) bool {
		trial := trials.Get().(vector.Builder)
		defer trials.Put(trial)
		trial.Reset()
		ok := read(trial, v)
		if ok {
			dst.AppendRow(trial, 0)
		}
		return ok
	}
}

// arrayReader fails if there are elements and none suits.
func arrayReader(p text.Parser, elem *types.Type) reader {
	read := newReader(p, elem)
	return func(dst vector.Builder, v jsonscan.Value) bool {
		if v.Kind() != jsonscan.Array {
			return false
		}
		array, suits := dst.(*vector.Array), false
		for _, item := range v.Items {
			suits = orDefault(array.Elems.(vector.Builder), elem, read, item) || suits
		}
		array.Offsets = append(array.Offsets, array.Elems.Len())
		return suits || array.Elems.Len() == 0
	}
}

func mapReader(p text.Parser, t *types.Type) reader {
	keyType, valueType := t.Elem().Elems[0], t.Elem().Elems[1]
	readKey, readValue := newReader(p, keyType), newReader(p, valueType)
	add := eachItem(jsonscan.Object, func(dst vector.Builder, key, item jsonscan.Value) {
		pair := dst.(*vector.Tuple)
		orDefault(pair.Fields[0].(vector.Builder), keyType, readKey, key)
		orDefault(pair.Fields[1].(vector.Builder), valueType, readValue, item)
		pair.Rows++
	})
	return func(dst vector.Builder, v jsonscan.Value) bool {
		if v.Kind() != jsonscan.Object {
			return false
		}
		add(dst, nil, v)
		return true
	}
}

// tupleReader fills named fields from an object by name, and others by position. It fails if none suits.
func tupleReader(p text.Parser, t *types.Type) reader {
	readers := make([]reader, len(t.Elems))
	for i, field := range t.Elems {
		readers[i] = newReader(p, field)
	}
	return func(dst vector.Builder, v jsonscan.Value) (suits bool) {
		tuple := dst.(*vector.Tuple)
		for i, field := range t.Elems {
			var item jsonscan.Value
			if t.Names != nil && v.Kind() == jsonscan.Object {
				_, item = v.Member([]byte(t.Names[i]))
			} else {
				_, item = v.Nth(int64(i + 1))
			}
			suits = orDefault(tuple.Fields[i].(vector.Builder), field, readers[i], item) || suits
		}
		tuple.Rows++
		return suits
	}
}

func readRaw(dst vector.Builder, v jsonscan.Value) bool {
	column := dst.(*vector.Strings)
	column.Data = v.Append(column.Data)
	column.EndRow()
	return true
}

func readString(dst vector.Builder, v jsonscan.Value) bool {
	if v.Kind() == jsonscan.String {
		dst.(*vector.Strings).Add(v.Text())
		return true
	}
	return v.Kind() != jsonscan.Null && readRaw(dst, v)
}

func scalarReader(p text.Parser, t *types.Type) reader {
	if t.Kind == types.KindString {
		return readString
	}
	return func(dst vector.Builder, v jsonscan.Value) bool {
		s, ok := spelling(t, v)
		return ok && p.Parse(dst, t, s) == nil
	}
}

// spelling returns a JSON value as text for the parser of t.
func spelling(t *types.Type, v jsonscan.Value) (s []byte, ok bool) {
	kind := v.Kind()
	whole := kind == jsonscan.Int64 || kind == jsonscan.UInt64
	if s = v; kind == jsonscan.String {
		s = v.Text()
	}
	switch {
	case kind == jsonscan.Null:
		return nil, false
	case t.Kind == types.KindFixedString && kind != jsonscan.String:
		return v.Append(nil), true
	case t.Kind == types.KindBool:
		s, ok = spelling(types.UInt8, v)
		n, err := strconv.ParseUint(string(s), 10, 8)
		return strconv.AppendBool(nil, n != 0), ok && err == nil
	case kind == jsonscan.Bool:
		return []byte{'0' + textual.Flag(v[0] == 't')}, t.IsNumber() && t.Kind != types.KindDecimal
	case t.IsInteger() && !whole && bytes.ContainsAny(s, ".eE"):
		x, err := text.ParseFloat(s, 64)
		return strconv.AppendFloat(nil, math.Trunc(x)+0, 'f', 0, 64), err == nil
	case t.IsDateTime() && kind != jsonscan.String: // a timestamp, however small
		seconds, _, _ := bytes.Cut(s, []byte("."))
		return append(bytes.Repeat([]byte("0"), max(10-len(seconds), 0)), s...), true
	}
	if kind == jsonscan.String {
		return s, len(s) > 0 || t.IsString()
	}
	return s, t.IsNumber() || t.Kind == types.KindDecimal || t.IsEnum()
}
