// Package json holds the functions that look into strings of JSON.
package json

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/jsonscan"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// Family returns the functions on JSON text.
func Family() function.Family {
	return function.Family{Name: "JSON text", Defs: slices.Concat(simpleDefs(), pathDefs(), rewriteDefs(), withAnyCase([]function.Def{
		textual.Total("isValidJSON", "Whether a string is JSON.", 1, types.UInt8, isValid),
		textual.Total("JSONArrayLength JSON_ARRAY_LENGTH", "The length of a JSON array, or else NULL.", 1, types.Nullable(types.UInt64), arrayLength),
		atPath("JSONHas", "Whether there is a value at a path of keys and positions.", types.UInt8, func(dst vector.Builder, _, v jsonscan.Value) {
			push(dst, textual.Flag(v != nil))
		}),
		atPath("JSONLength", "The number of items at a path.", types.UInt64, func(dst vector.Builder, _, v jsonscan.Value) { push(dst, uint64(v.Len())) }),
		{Names: "JSONType", Doc: "The type of the value at a path.", Arity: function.Arity{1, function.Many}, Flags: pathFlags, Bind: bindKind},
		atPath("JSONKey", "The key of the value at a path.", types.String, func(dst vector.Builder, key, _ jsonscan.Value) { orDefault(dst, types.String, readString, key) }),
		as("JSONExtractString", types.String),
		as("JSONExtractInt", types.Int64),
		as("JSONExtractUInt", types.UInt64),
		as("JSONExtractFloat", types.Float64),
		atPath("JSONExtractBool", "Whether the value at a path is true or a whole number other than 0.", types.UInt8, func(dst vector.Builder, _, v jsonscan.Value) {
			push(dst, textual.Flag(string(v) == "true" || v.Kind() == jsonscan.UInt64 || v.Kind() == jsonscan.Int64 && v.Float() != 0))
		}),
		atPath("JSONExtractRaw", "The value at a path, as JSON.", types.String, func(dst vector.Builder, _, v jsonscan.Value) { readRaw(dst, v) }),
		atPath("JSONExtractArrayRaw", "The elements at a path, each as JSON.", types.Array(types.String), eachItem(jsonscan.Array,
			func(dst vector.Builder, _, item jsonscan.Value) { readRaw(dst, item) })),
		atPath("JSONExtractKeys", "The keys of the object at a path.", types.Array(types.String), eachItem(jsonscan.Object,
			func(dst vector.Builder, key, _ jsonscan.Value) { readString(dst, key) })),
		atPath("JSONExtractKeysAndValuesRaw", "The keys at a path, each with its value as JSON.", pairsOf(types.String), pairs(readRaw)),
		typed("JSONExtract", "The value at a path, as the type that the last argument names.", func(t *types.Type, read reader) (*types.Type, action) {
			return t, func(dst vector.Builder, _, v jsonscan.Value) { orDefault(dst, t, read, v) }
		}),
		typed("JSONExtractKeysAndValues", "The keys at a path, each with its value as the type that the last argument names.",
			func(t *types.Type, read reader) (*types.Type, action) { return pairsOf(t), pairs(read) }),
	}))}
}

const pathFlags = function.Total | function.OwnLowCardinality

// An action appends one row for the value that a path led to, which is nil if there is none.
type action func(dst vector.Builder, key, v jsonscan.Value)

func push[T vector.Scalar](dst vector.Builder, value T) {
	fixed := dst.(*vector.Fixed[T])
	fixed.Values = append(fixed.Values, value)
}

func atPath(name, doc string, result *types.Type, act action) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{1, function.Many}, Flags: pathFlags,
		Bind: func(b *function.Binding) (*function.Impl, error) { return bindPath(b, len(b.Args), result, act) }}
}

func as(name string, t *types.Type) function.Def {
	read := scalarReader(text.Parser{Checked: true}, t)
	return atPath(name, "The value at a path, as "+t.String()+".", t, func(dst vector.Builder, _, v jsonscan.Value) {
		if t.IsNumber() && v.Kind() == jsonscan.Bool { // only JSONExtract counts true as 1
			v = nil
		}
		orDefault(dst, t, read, v)
	})
}

func typed(name, doc string, build func(*types.Type, reader) (*types.Type, action)) function.Def {
	return function.Def{Names: name, Doc: doc, Arity: function.Arity{2, function.Many}, Flags: pathFlags,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			t, err := types.Parse(b.ConstString(len(b.Args) - 1))
			if err != nil {
				return nil, err
			}
			result, act := build(t, newReader(text.Parser{Zone: b.Settings.SessionZone, Checked: true}, t))
			return bindPath(b, len(b.Args)-1, result, act)
		}}
}

func bindKind(b *function.Binding) (*function.Impl, error) {
	kinds, err := types.Parse("Enum8('Null' = 0, 'String' = 34, 'Array' = 91, 'Bool' = 98, 'Double' = 100, 'Int64' = 105, 'UInt64' = 117, 'Object' = 123)")
	if err != nil {
		return nil, err
	}
	return bindPath(b, len(b.Args), kinds, func(dst vector.Builder, _, v jsonscan.Value) { push(dst, int8(v.Kind())) })
}

// bindPath binds a document and the keys and positions after it, which are n arguments in all.
func bindPath(b *function.Binding, n int, result *types.Type, act action) (*function.Impl, error) {
	if b.Type(0).Kind == types.KindJSON {
		return bindTyped(b, n, result)
	}
	b.Require(b.Type(0).Plain().Kind == types.KindString)
	isKey, member := make([]bool, n), memberFinder(b)
	for i := 1; i < n; i++ {
		if isKey[i] = b.Type(i).Plain().Kind == types.KindString; !isKey[i] && b.Require(b.Type(i).Plain().IsInteger()) {
			b.Cast(i, types.Int64)
		}
	}
	var fixed [][]byte // the constant names at the start of the path
	for i := 1; i < n && isKey[i] && b.Args[i].Const != nil && !ignoresCase(b); i++ {
		fixed = append(fixed, []byte(b.ConstString(i)))
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		finder := jsonscan.Finder{Path: fixed}
		documents, results := textual.Arg(in, 0), newBuilder(in, result)
		for row := range in.Rows {
			key, v := finder.Find(documents.At(row))
			for i := 1 + len(fixed); i < n; i++ {
				if isKey[i] {
					key, v = member(v, vector.StringAt(in.Args[i], row))
				} else {
					key, v = v.Nth(vector.At[int64](in.Args[i], row))
				}
			}
			act(results, key, v)
		}
		return results, nil
	}}, nil
}

// bindTyped looks into a value of type JSON, where a dot in a key leads one level down.
// Numbers and values of a named type are exact casts of the subcolumn, and the rest follows from the text.
func bindTyped(b *function.Binding, n int, result *types.Type) (*function.Impl, error) {
	literal := func(s string) function.Term { return function.Literal(types.String, vector.OfStrings(s)) }
	var keys []string
	for i := 1; i < n; i++ {
		keys = append(keys, strings.Split(b.ConstString(i), ".")...)
	}
	switch name := strings.TrimPrefix(b.Name, "JSONExtract"); {
	case n < 2:
	case name == "JSONHas" || name == "String" || name == "Raw":
		terms := []function.Term{b.Apply("toString", b.Term(0))}
		for _, key := range keys {
			terms = append(terms, literal(key))
		}
		return b.Apply(b.Name, terms...).Impl(), nil
	case name == "Int" || name == "UInt" || name == "Float" || name == "Bool" || name == "" && result.Bare().CanBeNullable():
		target := result.Bare()
		if name == "Bool" {
			target = types.Bool
		}
		value := b.Apply("accurateCastOrNull", b.Apply("getSubcolumn", b.Term(0), literal(strings.Join(keys, "."))), literal(target.String()))
		if !result.IsNullable() {
			value = b.Apply("ifNull", value, function.Literal(target, vector.Default(target)))
		}
		return b.Convert(value, result).Impl(), nil
	}
	return nil, errs.Unsupported("this use of a value of type JSON; select its subcolumn, or pass it through toString")
}

// newBuilder keeps the most common results in the arena.
func newBuilder(in *function.Input, t *types.Type) vector.Builder {
	switch t.Kind {
	case types.KindString:
		return vector.NewStrings(in.Arena, in.Rows, 32*in.Rows)
	case types.KindInt64:
		return vector.Of(function.Results[int64](in)[:0]...)
	case types.KindUInt64:
		return vector.Of(function.Results[uint64](in)[:0]...)
	case types.KindFloat64:
		return vector.Of(function.Results[float64](in)[:0]...)
	}
	return in.Arena.New(t)
}

// eachItem returns the action that makes an array of what act appends for the items of an array or object.
func eachItem(kind jsonscan.Kind, act action) action {
	return func(dst vector.Builder, _, v jsonscan.Value) {
		array := dst.(*vector.Array)
		if v.Kind() == kind {
			for key, item := range v.Items {
				act(array.Elems.(vector.Builder), key, item)
			}
		}
		array.Offsets = append(array.Offsets, array.Elems.Len())
	}
}

func pairsOf(t *types.Type) *types.Type { return types.Array(types.Tuple(types.String, t)) }

// pairs leaves out the members whose values do not suit read.
func pairs(read reader) action {
	return eachItem(jsonscan.Object, func(dst vector.Builder, key, item jsonscan.Value) {
		if pair := dst.(*vector.Tuple); read(pair.Fields[1].(vector.Builder), item) {
			readString(pair.Fields[0].(vector.Builder), key)
			pair.Rows++
		}
	})
}

func arrayLength(in *function.Input) (vector.Vector, error) {
	var scanner jsonscan.Scanner
	documents, lengths, nulls := in.Strings(0), function.Results[uint64](in), function.Results[uint8](in)
	for row := range lengths {
		v := scanner.Parse(documents.At(row))
		lengths[row], nulls[row] = uint64(v.Len()), textual.Flag(v.Kind() != jsonscan.Array)
	}
	return &vector.Nullable{Nulls: nulls, Values: vector.Of(lengths...)}, nil
}

func isValid(in *function.Input) (vector.Vector, error) {
	var scanner jsonscan.Scanner
	return textual.Test(func(s []byte) bool { return scanner.Parse(s) != nil })(in)
}
