package bitmaps

import (
	"fmt"
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/indexed"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// indexedDefs returns the functions of the states of groupNumericIndexedVector.
func indexedDefs() []function.Def {
	def := func(name string, args int, bind func(*function.Binding, *indexed.Kind) *function.Impl, doc string) function.Def {
		return function.Def{
			Names: "numericIndexedVector" + name, Doc: doc, Arity: function.Arity{args, args},
			Bind: func(b *function.Binding) (*function.Impl, error) {
				if kind := indexed.KindOf(b.Type(0)); kind != nil {
					return bind(b, kind), nil
				}
				return nil, function.ErrTypes
			},
		}
	}
	defs := []function.Def{
		{Names: "numericIndexedVectorBuild", Doc: "The indexed vector of a map's integers and numbers.", Arity: function.Arity{1, 1}, Bind: bindBuildIndexed},
		def("ToMap", 1, bindToMap, "The map of an indexed vector's indexes and values."),
		def("GetValue", 2, bindGetValue, "The value at an index, or 0."),
		def("ShortDebugString", 1, bindDescription, "JSON that describes an indexed vector's bitmaps."),
		def("Cardinality", 1, measuring(types.UInt64, func(v *indexed.Vector) vector.Vector { return vector.Of(uint64(len(v.Values))) }), "The number of indexes."),
		def("AllValueSum", 1, measuring(types.Float64, func(v *indexed.Vector) vector.Vector { return vector.Of(v.Sum()) }), "The sum of the values."),
	}
	for _, p := range []pointwise{
		{"Add", indexed.Add, nil}, {"Subtract", indexed.Subtract, nil},
		{"Multiply", indexed.Multiply, indexed.Product}, {"Divide", indexed.Divide, indexed.Quotient},
		{"Equal", indexed.Comparison(false, true, false), nil}, {"NotEqual", indexed.Comparison(true, false, true), nil},
		{"Less", indexed.Comparison(true, false, false), nil}, {"LessEqual", indexed.Comparison(true, true, false), nil},
		{"Greater", indexed.Comparison(false, false, true), nil}, {"GreaterEqual", indexed.Comparison(false, true, true), nil},
	} {
		defs = append(defs, def("Pointwise"+p.name, 2, p.bind, "Applies "+p.name+" to each value and that of another indexed vector, or a number."))
	}
	return defs
}

func readIndexed(kind *indexed.Kind, states vector.Vector, row int) (*indexed.Vector, error) {
	var r wire.Reader
	v := kind.New(kind.Default())
	if r.Reset(vector.StringAt(states, row)); len(r.Rest()) > 0 { // the type's default has no bytes
		v.Read(&r)
	}
	return v, r.Err()
}

// eachIndexed returns the function whose value for each row's vector is given, as a vector of one row.
func eachIndexed(kind *indexed.Kind, t *types.Type, result func(in *function.Input, row int, v *indexed.Vector) (vector.Vector, error)) *function.Impl {
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		results := in.Arena.New(t)
		for row := range in.Rows {
			v, err := readIndexed(kind, in.Args[0], row)
			if err != nil {
				return nil, err
			}
			value, err := result(in, row, v)
			if err != nil {
				return nil, err
			}
			results.Append(value)
		}
		return results, nil
	}}
}

func measuring(t *types.Type, measure func(*indexed.Vector) vector.Vector) func(*function.Binding, *indexed.Kind) *function.Impl {
	return func(_ *function.Binding, kind *indexed.Kind) *function.Impl {
		return eachIndexed(kind, t, func(_ *function.Input, _ int, v *indexed.Vector) (vector.Vector, error) { return measure(v), nil })
	}
}

// valuesAt returns the values at some indexes, in their own type.
func valuesAt(v *indexed.Vector, indexes ...uint32) vector.Vector {
	units, floats := make([]int64, len(indexes)), make([]float64, len(indexes))
	for i, index := range indexes {
		units[i], floats[i] = v.Values[index], v.Float(v.Values[index])
	}
	if v.Value.IsFloat() {
		return numeric.Store(nil, v.Value, vector.Of(floats...))
	}
	return numeric.Store(nil, v.Value, vector.Of(units...))
}

func bindToMap(b *function.Binding, kind *indexed.Kind) *function.Impl {
	return measuring(types.Map(kind.Index, kind.Value), func(v *indexed.Vector) vector.Vector {
		indexes := v.Indexes()
		keys := numeric.Store(nil, kind.Index, vector.Of(indexes...))
		return vector.ArrayOf(&vector.Tuple{Fields: []vector.Vector{keys, valuesAt(v, indexes...)}, Rows: len(indexes)})
	})(b, kind)
}

func bindGetValue(b *function.Binding, kind *indexed.Kind) *function.Impl {
	b.Require(b.Type(1).IsInteger())
	b.Cast(1, types.UInt32)
	return eachIndexed(kind, kind.Value, func(in *function.Input, row int, v *indexed.Vector) (vector.Vector, error) {
		return valuesAt(v, vector.At[uint32](in.Args[1], row)&(math.MaxUint32>>(32-8*kind.Index.Width()))), nil
	})
}

func bindBuildIndexed(b *function.Binding) (*function.Impl, error) {
	if b.Type(0).Kind != types.KindMap {
		return nil, function.ErrTypes
	}
	name := function.Literal(types.String, vector.OfStrings(indexed.Name+"State"))
	return b.Apply("arrayReduce", name, b.Apply("mapKeys", b.Term(0)), b.Apply("mapValues", b.Term(0))).Impl(), nil
}

// cName returns the name that C has for a type of numbers.
func cName(t *types.Type) string {
	name := map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Width()]
	switch {
	case t.IsFloat():
		return map[int]string{4: "float", 8: "double"}[t.Width()]
	case t.Width() == 1:
		return map[bool]string{true: "char8_t", false: "_BitInt(8)"}[t.IsUnsigned()]
	case t.IsUnsigned():
		return "unsigned " + name
	}
	return name
}

func bindDescription(b *function.Binding, kind *indexed.Kind) *function.Impl {
	return measuring(types.String, func(v *indexed.Vector) vector.Vector {
		sets, counts := v.Slices(), make([]string, v.Bits())
		for bit, set := range sets[1:] {
			counts[bit] = fmt.Sprintf(`"%d":%d`, bit, len(set))
		}
		return vector.OfStrings(fmt.Sprintf(`{"vector_type":"BSI","index_type":%q,"value_type":%q,"integer_bit_num":%d,"fraction_bit_num":%d,`+
			`"zero_indexes_info":{"cardinality":%d},"non_zero_indexes_info":{"total_cardinality":%d,"all_value_sum":%s,`+
			`"number_of_bitmaps":%d,"bitmap_info":{"cardinality":{%s}}}}`,
			cName(kind.Index), cName(kind.Value), v.Whole, v.Fraction, len(sets[0]), len(v.Values), text.AppendFloat(nil, v.Sum(), 64),
			v.Bits(), strings.Join(counts, ",")))
	})(b, kind)
}

// A pointwise is an operation whose second operand is a vector or a number.
type pointwise struct {
	name      string
	ofVectors indexed.Operation
	ofFloats  func(x, y float64) float64 // if it is set, a number is not put in fixed point
}

func (p pointwise) bind(b *function.Binding, kind *indexed.Kind) *function.Impl {
	other := indexed.KindOf(b.Type(1))
	if other != nil {
		b.Require(other.Index.Equal(kind.Index) && other.Value.Equal(kind.Value))
	} else if b.Require(b.Type(1).IsNative()) {
		b.Cast(1, kind.Value)
	}
	return eachIndexed(kind, b.Type(0), func(in *function.Input, row int, v *indexed.Vector) (_ vector.Vector, err error) {
		if other == nil {
			v, err = p.withNumber(v, in.Args[1].Slice(in.Arena, row, row+1))
		} else if second, readErr := readIndexed(kind, in.Args[1], row); readErr != nil {
			err = readErr
		} else {
			v, err = p.ofVectors(v, second)
		}
		if err != nil {
			return nil, err
		}
		return vector.OfStrings(string(v.Append(nil))), nil
	})
}

func (p pointwise) withNumber(v *indexed.Vector, number vector.Vector) (*indexed.Vector, error) {
	number = vector.Unwrap(nil, number)
	float := vector.At[float64](numeric.Store(nil, types.Float64, number), 0)
	units, err := v.Units(float)
	switch {
	case err != nil:
		return nil, err
	case p.ofFloats != nil:
		return v.Scaled(float, p.ofFloats), nil
	case !v.Value.IsFloat():
		units = vector.At[int64](numeric.Store(nil, types.Int64, number), 0)
	}
	return p.ofVectors(v, v.Filled(units))
}
