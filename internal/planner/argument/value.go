package argument

import (
	"database/sql/driver"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/parse"
)

// maxDepth stops values that contain themselves.
const maxDepth = 100

// A converter makes the literal that a Go value acts as.
type converter struct {
	target  string // the Type of {name:Type}, or ""
	precise bool   // times keep their fraction
	cut     bool   // one has lost it
	depth   int

	bytesAsNumbers bool // a []byte is the []uint8 that Go cannot tell it from
	sawBytes       bool
}

func call(name string, args ...parse.Expr) parse.Expr { return &parse.Call{Name: name, Args: args} }
func text(value string) parse.Expr                    { return &parse.Literal{Kind: parse.String, Text: value} }
func number(digits string) parse.Expr                 { return &parse.Literal{Kind: parse.Number, Text: digits} }
func integer(n int64) parse.Expr                      { return number(strconv.FormatInt(n, 10)) }

var null = &parse.Literal{Kind: parse.Null, Text: "NULL"}

func (c *converter) tree(v reflect.Value) (parse.Expr, error) {
	if c.depth++; c.depth > maxDepth {
		return nil, errs.Limit("the value nests deeper than %d", maxDepth)
	}
	defer func() { c.depth-- }()
	if !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return null, nil
	}
	if v.Kind() == reflect.Interface {
		return c.tree(v.Elem())
	}
	switch value := v.Interface().(type) {
	case driver.Valuer:
		inner, err := value.Value()
		if err != nil {
			return nil, err
		}
		return c.tree(reflect.ValueOf(inner))
	case *time.Time, *time.Duration: // not through their String
		return c.tree(v.Elem())
	case time.Time:
		return c.instant(value), nil
	case scaledTime:
		return c.scaled(value), nil
	case time.Duration:
		return text(clock(value)), nil
	case big.Int:
		return bigInteger(&value)
	case *big.Int:
		return bigInteger(value)
	case []byte:
		if value == nil {
			return null, nil
		}
		if c.sawBytes = true; !c.bytesAsNumbers && !strings.HasPrefix(c.target, "Array(") {
			return text(string(value)), nil
		}
	case fmt.Stringer:
		return text(value.String()), nil
	}
	return c.byKind(v)
}

func (c *converter) byKind(v reflect.Value) (parse.Expr, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return c.tree(v.Elem())
	case kind == reflect.String:
		return text(v.String()), nil
	case kind == reflect.Bool && v.Bool():
		return number("1"), nil
	case kind == reflect.Bool:
		return number("0"), nil
	case v.CanInt():
		return integer(v.Int()), nil
	case v.CanUint():
		return number(strconv.FormatUint(v.Uint(), 10)), nil
	case v.CanFloat():
		return c.float(v.Float(), v.Type().Bits()), nil
	case kind == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]() && v.Type() != reflect.TypeFor[[]byte]():
		return c.tree(reflect.ValueOf(v.Bytes())) // such as json.RawMessage
	case kind == reflect.Slice && strings.HasPrefix(c.target, "Tuple(") && c.depth == 1:
		return c.list("tuple", v)
	case kind == reflect.Slice || kind == reflect.Array:
		return c.list("array", v)
	case kind == reflect.Map:
		return c.pairs(v)
	case kind == reflect.Struct && v.Type().Name() == "GroupSet" && v.FieldByName("Value").Kind() == reflect.Slice:
		return c.list("tuple", v.FieldByName("Value"))
	}
	return nil, fmt.Errorf("a %s cannot be an argument", v.Type())
}

func (c *converter) float(value float64, bits int) parse.Expr {
	if strings.Contains(c.target, "Decimal") && c.depth == 1 { // 0.29 must not become 0.28
		return text(strconv.FormatFloat(value, 'f', -1, bits))
	}
	literal := number(strings.ToLower(strconv.FormatFloat(value, 'e', -1, 64)))
	if bits == 32 {
		return call("toFloat32", literal)
	}
	return literal
}

func (c *converter) list(function string, v reflect.Value) (_ parse.Expr, err error) {
	items := make([]parse.Expr, v.Len())
	for i := range items {
		if items[i], err = c.tree(v.Index(i)); err != nil {
			return nil, err
		}
	}
	return &parse.Call{Name: function, Args: items, Operator: true}, nil
}

// pairs sorts the keys, since a Map has an order and Go's maps have none.
func (c *converter) pairs(v reflect.Value) (parse.Expr, error) {
	keys := v.MapKeys()
	sort.Slice(keys, func(i, j int) bool {
		if keys[i].CanInt() {
			return keys[i].Int() < keys[j].Int()
		}
		return fmt.Sprint(keys[i]) < fmt.Sprint(keys[j])
	})
	var items []parse.Expr
	for _, key := range keys {
		for _, half := range []reflect.Value{key, v.MapIndex(key)} {
			item, err := c.tree(half)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
	}
	return call("map", items...), nil
}

func (c *converter) instant(t time.Time) parse.Expr {
	if strings.Contains(c.target, "Date") && !strings.Contains(c.target, "DateTime") {
		return text(t.Format(time.DateOnly))
	}
	switch seconds, nanos := t.Unix(), t.Nanosecond(); {
	case nanos == 0 || !c.precise:
		if c.cut = c.cut || nanos != 0; seconds < 0 || seconds > math.MaxUint32 {
			return ticks(seconds, 0)
		}
		return call("fromUnixTimestamp", call("toUInt32", integer(seconds)))
	case nanos%1e6 == 0:
		return ticks(t.UnixMilli(), 3)
	case nanos%1e3 == 0 || t.Year() < 1678 || t.Year() > 2261: // where nanoseconds overflow
		return ticks(t.UnixMicro(), 6)
	}
	return ticks(t.UnixNano(), 9)
}

// A scaledTime states how many digits of its fraction count: 0, 3, 6 or 9.
type scaledTime struct {
	at    time.Time
	scale int
}

func (c *converter) scaled(t scaledTime) parse.Expr {
	if t.scale == 0 || c.target != "" {
		return c.instant(t.at.Truncate(time.Duration(math.Pow10(9 - t.scale))))
	}
	return ticks([...]int64{3: t.at.UnixMilli(), 6: t.at.UnixMicro(), 9: t.at.UnixNano()}[t.scale], t.scale)
}

func ticks(count int64, scale int) parse.Expr {
	unit := [...]string{0: "Second", 3: "Milli", 6: "Micro", 9: "Nano"}[scale]
	return call("fromUnixTimestamp64"+unit, call("toInt64", integer(count)))
}

func clock(d time.Duration) string {
	sign := ""
	if d < 0 {
		sign, d = "-", d.Abs()
	}
	spelled := fmt.Sprintf("%s%02d:%02d:%02d", sign, d/time.Hour, d/time.Minute%60, d/time.Second%60)
	if fraction := d % time.Second; fraction != 0 {
		spelled += strings.TrimRight(fmt.Sprintf(".%09d", fraction), "0")
	}
	return spelled
}

func bigInteger(n *big.Int) (parse.Expr, error) {
	bits := n.BitLen()
	if n.Sign() < 0 {
		bits = new(big.Int).Not(n).BitLen()
	}
	for _, width := range []int{128, 256} {
		switch {
		case bits < width:
			return call("toInt"+strconv.Itoa(width), text(n.String())), nil
		case bits == width && n.Sign() > 0:
			return call("toUInt"+strconv.Itoa(width), text(n.String())), nil
		}
	}
	return nil, fmt.Errorf("%s does not fit 256 bits", n)
}
