package values

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/planner/argument"
	"github.com/mergetree/mergetree/parse"
)

// maxIndirections stops a pointer or a driver.Valuer that leads to itself.
const maxIndirections = 100

// AddGo appends a Go value.
func (c *Column) AddGo(v reflect.Value) error {
	e, err := constant(v, c.typ)
	if err != nil {
		return err
	}
	return c.Add(e)
}

func number(digits string) parse.Expr { return &parse.Literal{Kind: parse.Number, Text: digits} }

// constant spells a Go value. It differs from a query's argument where the wanted type says more:
// a struct can be a tuple or JSON, and a number that has a String method is still a number.
func constant(v reflect.Value, t *types.Type) (parse.Expr, error) {
	v, err := resolve(v)
	if err != nil {
		return nil, err
	}
	t = t.Bare()
	switch kind := v.Kind(); {
	case !v.IsValid():
	case v.Type() == reflect.TypeFor[time.Time]():
		if t.IsDate() || t.IsDateTime() {
			return instant(v.Interface().(time.Time), t), nil
		}
	case v.Type() == reflect.TypeFor[string]():
		return &parse.Literal{Kind: parse.String, Text: v.String()}, nil
	case kind == reflect.Bool && !t.IsNumber():
		return &parse.Literal{Kind: parse.Bool, Text: strconv.FormatBool(v.Bool())}, nil
	case v.CanInt() && takesNumber(v, t):
		return number(strconv.FormatInt(v.Int(), 10)), nil
	case v.CanUint() && takesNumber(v, t):
		return number(strconv.FormatUint(v.Uint(), 10)), nil
	case v.CanFloat() && (t.IsInteger() || t.Kind == types.KindDecimal):
		return number(strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())), nil
	case t.Kind == types.KindJSON && (kind == reflect.Struct || kind == reflect.Map):
		object, err := json.Marshal(v.Interface())
		if string(object) == "null" {
			object = []byte("{}")
		}
		return &parse.Literal{Kind: parse.String, Text: string(object)}, err
	case t.IsString() && kind == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8:
		bytes := make([]byte, v.Len())
		for i := range bytes {
			bytes[i] = byte(v.Index(i).Uint())
		}
		return &parse.Literal{Kind: parse.String, Text: string(bytes)}, nil
	case t.Kind == types.KindArray && isList(v):
		return list("array", elements(v), func(int) *types.Type { return t.Elem() })
	case t.Kind == types.KindMap && kind == reflect.Map:
		return list("map", pairs(v), func(i int) *types.Type { return t.Elems[i%2] })
	case t.Kind == types.KindTuple && (isList(v) || kind == reflect.Struct || kind == reflect.Map):
		return tuple(v, t)
	case kind == reflect.Struct && v.CanAddr():
		v = v.Addr() // which may be what has the String method
	}
	return argument.Constant(v, t.String())
}

// resolve looks through interfaces, pointers and driver.Valuers. For NULL it returns the zero Value.
func resolve(v reflect.Value) (reflect.Value, error) {
	for range maxIndirections {
		indirect := v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface
		switch {
		case !v.IsValid() || indirect && v.IsNil():
			return reflect.Value{}, nil
		case v.Kind() != reflect.Interface && valuerOf(v) != nil:
			inner, err := valuerOf(v).Value()
			if err != nil {
				return v, err
			}
			v = reflect.ValueOf(inner)
		case indirect:
			v = v.Elem()
		default:
			return v, nil
		}
	}
	return v, errs.Limit("the value leads through more than %d pointers", maxIndirections)
}

// valuerOf returns v as a driver.Valuer, or nil.
func valuerOf(v reflect.Value) driver.Valuer {
	if v.CanAddr() && v.Kind() != reflect.Pointer {
		v = v.Addr() // which has all methods, and is not copied
	}
	valuer, _ := reflect.TypeAssert[driver.Valuer](v)
	return valuer
}

// takesNumber reports whether a Go integer is inserted as one, and not as what its String method says.
func takesNumber(v reflect.Value, t *types.Type) bool {
	if !t.IsEnum() {
		return t.IsNumber() || t.Kind == types.KindInterval
	}
	named, ok := reflect.TypeAssert[fmt.Stringer](v)
	if ok {
		_, ok = t.Enum.Value(named.String())
	}
	return !ok
}

// instant gives a date the day that the time's own zone shows. The zero time is the type's zero.
func instant(moment time.Time, t *types.Type) parse.Expr {
	if moment.IsZero() {
		moment = time.Unix(0, 0).UTC()
	}
	if t.IsDate() {
		return &parse.Literal{Kind: parse.String, Text: moment.Format(time.DateOnly)}
	}
	perSecond := int64(math.Pow10(t.Scale))
	if limit := math.MaxInt64 / perSecond; moment.Unix() >= limit || moment.Unix() <= -limit {
		return &parse.Literal{Kind: parse.String, Text: moment.Format(time.RFC3339Nano)} // which will be refused
	}
	return number(strconv.FormatInt(moment.Unix()*perSecond+int64(moment.Nanosecond())/(1e9/perSecond), 10))
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

func elements(v reflect.Value) []reflect.Value {
	items := make([]reflect.Value, v.Len())
	for i := range items {
		items[i] = v.Index(i)
	}
	return items
}

// pairs returns keys and values by turns. It sorts them, since a Map has an order and Go's maps have none.
func pairs(v reflect.Value) (items []reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		switch {
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		}
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	})
	for _, key := range keys {
		items = append(items, key, v.MapIndex(key))
	}
	return items
}

func list(function string, items []reflect.Value, typeOf func(int) *types.Type) (_ parse.Expr, err error) {
	call := &parse.Call{Name: function, Args: make([]parse.Expr, len(items))}
	for i, item := range items {
		if call.Args[i], err = constant(item, typeOf(i)); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func tuple(v reflect.Value, t *types.Type) (parse.Expr, error) {
	names := t.Names
	if names == nil {
		names = make([]string, len(t.Elems))
	}
	record := Record{Names: names, Listed: len(names)}
	items, err := record.Split(v)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t, err)
	}
	return list("tuple", items, func(i int) *types.Type { return t.Elems[i] })
}
