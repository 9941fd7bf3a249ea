package govalue

import (
	"reflect"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

func (o Options) element(t *types.Type) (element, error) {
	switch t = t.Plain(); t.Kind {
	case types.KindNullable:
		return o.pointer(t)
	case types.KindArray, types.KindQBit:
		return o.slice(t.Elem())
	case types.KindMap:
		return o.goMap(t.Elems[0], t.Elems[1])
	case types.KindTuple:
		return o.tuple(t)
	case types.KindVariant, types.KindDynamic:
		return elementOf(o.variantAt), nil
	case types.KindJSON:
		return o.json(t)
	case types.KindAggregateFunction:
		return stateBytes(t), nil
	}
	return o.scalar(t)
}

// nullable returns the Go type of t, given that of its values. A *big.Int gains no second star.
func nullable(values reflect.Type, t *types.Type) reflect.Type {
	if t.IsNullable() && values.Kind() != reflect.Pointer {
		return reflect.PointerTo(values)
	}
	return values
}

func (o Options) pointer(t *types.Type) (element, error) {
	inner, err := o.element(t.Elem())
	if err != nil {
		return inner, err
	}
	return element{nullable(inner.typ, t), func(target reflect.Value, v vector.Vector, i int) {
		if vector.IsNull(v, i) {
			target.SetZero()
			return
		}
		if target.Type() != inner.typ {
			target.Set(reflect.New(inner.typ))
			target = target.Elem()
		}
		v, i = vector.Locate(v, i)
		inner.set(target, v.(*vector.Nullable).Values, i)
	}}, nil
}

// span returns the elements of an array vector, and where those of row i lie.
func span(v vector.Vector, i int) (elems vector.Vector, from, to int) {
	v, i = vector.Locate(v, i)
	array := v.(*vector.Array)
	return array.Elems, array.Offsets[i], array.Offsets[i+1]
}

// fieldsAt returns the fields of a tuple vector, and the row of them that holds row i.
func fieldsAt(v vector.Vector, i int) ([]vector.Vector, int) {
	v, i = vector.Locate(v, i)
	return v.(*vector.Tuple).Fields, i
}

func (o Options) slice(t *types.Type) (element, error) {
	if t.Kind == types.KindNothing {
		t = types.Null
	}
	inner, err := o.element(t)
	if err != nil {
		return inner, err
	}
	return element{reflect.SliceOf(inner.typ), func(target reflect.Value, v vector.Vector, i int) {
		elems, from, to := span(v, i)
		target.Set(reflect.MakeSlice(target.Type(), to-from, to-from))
		for at := from; at < to; at++ {
			inner.set(target.Index(at-from), elems, at)
		}
	}}, nil
}

func (o Options) goMap(keyType, valueType *types.Type) (element, error) {
	key, err := o.element(keyType)
	if err == nil && !key.typ.Comparable() { // addresses, arrays and tuples
		key, err = asText(keyType)
	}
	if err != nil {
		return key, err
	}
	value, err := o.element(valueType)
	if err != nil {
		return value, err
	}
	return element{reflect.MapOf(key.typ, value.typ), func(target reflect.Value, v vector.Vector, i int) {
		pairs, from, to := span(v, i)
		target.Set(reflect.MakeMapWithSize(target.Type(), to-from))
		goKey, goValue := reflect.New(key.typ).Elem(), reflect.New(value.typ).Elem()
		for at := from; at < to; at++ {
			fields, row := fieldsAt(pairs, at)
			key.set(goKey, fields[0], row)
			value.set(goValue, fields[1], row)
			target.SetMapIndex(goKey, goValue)
		}
	}}, nil
}

func (o Options) elements(list []*types.Type) (elements []element, err error) {
	elements = make([]element, len(list))
	for i, t := range list {
		if elements[i], err = o.element(t); err != nil {
			return nil, err
		}
	}
	return elements, nil
}

func (o Options) tuple(t *types.Type) (element, error) {
	members, err := o.elements(t.Elems)
	switch {
	case t.Label == "Point":
		return elementOf(func(v vector.Vector, i int) [2]float64 {
			fields, row := fieldsAt(v, i)
			return [2]float64{vector.At[float64](fields[0], row), vector.At[float64](fields[1], row)}
		}), err
	case t.Names != nil:
		return elementOf(func(v vector.Vector, i int) map[string]any { return byName(t.Names, members, v, i) }), err
	}
	return elementOf(func(v vector.Vector, i int) []any {
		fields, row := fieldsAt(v, i)
		values := make([]any, len(members))
		for j, member := range members {
			values[j] = member.value(fields[j], row)
		}
		return values
	}), err
}

func byName(names []string, members []element, v vector.Vector, i int) map[string]any {
	fields, row := fieldsAt(v, i)
	values := make(map[string]any, len(members))
	for j, member := range members {
		values[names[j]] = member.value(fields[j], row)
	}
	return values
}

// variantAt gives the error in the place of a member that has no Go value.
func (o Options) variantAt(v vector.Vector, i int) any {
	if vector.IsNull(v, i) {
		return nil
	}
	v, i = vector.Locate(v, i)
	variant := v.(*vector.Variant)
	tag := variant.Tags[i]
	member, err := o.element(variant.Types[tag])
	if err != nil {
		return err
	}
	return member.value(variant.Members[tag], int(variant.Index[i]))
}

// json maps each dotted path to its value.
func (o Options) json(t *types.Type) (element, error) {
	typed, err := o.elements(t.Elems)
	return elementOf(func(v vector.Vector, i int) map[string]any {
		values := byName(t.Names, typed, v, i)
		fields, row := fieldsAt(v, i)
		pairs, from, to := span(fields[len(typed)], row)
		for at := from; at < to; at++ {
			pair, row := fieldsAt(pairs, at)
			values[string(vector.StringAt(pair[0], row))] = o.variantAt(pair[1], row)
		}
		return values
	}), err
}
