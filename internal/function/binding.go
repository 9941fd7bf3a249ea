package function

import (
	"errors"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// An Arg is what is known of an argument before the query runs.
type Arg struct {
	Type   *types.Type   // for a lambda, of its result
	Const  vector.Vector // its one value, if it is constant; never a Const or Dict
	Lambda bool
	// Late marks a constant whose value is not known yet. The call is bound again once it is.
	Late bool
}

// ErrTypes is what Bind returns for arguments that ClickHouse refuses.
// The function's name and the types are added to it.
var ErrTypes = errors.New("illegal types of arguments")

// A Binding is one call of a function, as Def.Bind sees it.
//
// Its methods that can fail return a zero value and keep the first error, which then
// overrides Bind's own result. So Bind need not check them.
type Binding struct {
	*Env
	Name string // the first of the function's names
	Args []Arg

	conversions []cast.Func
	order       cast.Order // of the conversions of the argument that is not constant
	canFail     bool
	askedZone   bool // for the session's
	err         error
}

func (b *Binding) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Type returns the type of argument i.
func (b *Binding) Type(i int) *types.Type { return b.Args[i].Type }

// Types returns the types of all arguments.
func (b *Binding) Types() []*types.Type { return typesOf(b.Args) }

func typesOf(args []Arg) []*types.Type {
	list := make([]*types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
	}
	return list
}

// Require fails with ErrTypes unless ok, and returns ok.
func (b *Binding) Require(ok bool) bool {
	if !ok {
		b.fail(ErrTypes)
	}
	return ok
}

// Cast has argument i converted before the kernel sees it, and updates Args.
// A constant is converted at once.
func (b *Binding) Cast(i int, to *types.Type) {
	arg := &b.Args[i]
	if arg.Type.Equal(to) {
		return
	}
	convert, err := cast.NewWith(arg.Type, to, cast.Plain, text.OptionsOf(b.Settings))
	if err != nil {
		b.fail(err)
		return
	}
	if arg.Const != nil {
		value, err := convert(nil, arg.Const)
		if b.fail(err); err == nil {
			b.SetConst(i, to, value)
		}
		return
	}
	b.canFail = b.canFail || cast.CanFail(arg.Type, to)
	b.order = b.thenOrder(i, cast.OrderOf(arg.Type, to, b.Settings.SessionZone))
	arg.Type = to
	if b.conversions == nil {
		b.conversions = make([]cast.Func, len(b.Args))
	}
	b.conversions[i] = chain(b.conversions[i], convert)
}

// thenOrder returns where argument i keeps its order through its conversions so far, and one more.
func (b *Binding) thenOrder(i int, next cast.Order) cast.Order {
	if b.conversions == nil || b.conversions[i] == nil {
		return next
	}
	earlier, convert := b.order, b.conversions[i]
	if earlier == nil || next == nil {
		return nil
	}
	return func(low, high vector.Vector) bool {
		converted, err := convertBounds(convert, [2]vector.Vector{low, high})
		return err == nil && earlier(low, high) && next(converted[0], converted[1])
	}
}

func convertBounds(convert cast.Func, bounds [2]vector.Vector) ([2]vector.Vector, error) {
	for i, bound := range bounds {
		if bound == nil {
			continue
		}
		bound, err := convert(nil, bound)
		if err != nil {
			return bounds, err
		}
		bounds[i] = vector.Flatten(nil, bound)
	}
	return bounds, nil
}

func chain(first, second cast.Func) cast.Func {
	if first == nil {
		return second
	}
	return func(a *vector.Arena, v vector.Vector) (vector.Vector, error) {
		v, err := first(a, v)
		if err != nil {
			return nil, err
		}
		return second(a, v)
	}
}

// SetConst replaces the constant argument i with another value.
func (b *Binding) SetConst(i int, t *types.Type, value vector.Vector) {
	b.Args[i] = Arg{Type: t, Const: vector.Flatten(nil, value)}
}

// Common returns the common type of the given ones, as if, array and their kin choose it.
func (b *Binding) Common(list ...*types.Type) *types.Type {
	if b.Settings.VariantAsCommon {
		return types.CommonOrVariant(list...)
	}
	common, err := types.Common(list...)
	if err != nil {
		b.fail(err)
		return list[0]
	}
	return common
}

// constant converts argument i, which must be a constant of an acceptable type, and leaves Args alone.
func (b *Binding) constant(i int, acceptable bool, to *types.Type, what string) vector.Vector {
	arg := b.Args[i]
	if arg.Const == nil || !acceptable {
		b.fail(fmt.Errorf("argument %d must be a constant %s", i+1, what))
		return vector.Default(to)
	}
	convert, err := cast.NewWith(arg.Type, to, cast.Plain, text.OptionsOf(b.Settings))
	if err == nil {
		arg.Const, err = convert(nil, arg.Const)
	}
	if err != nil {
		b.fail(err)
		return vector.Default(to)
	}
	return arg.Const
}

// ConstString returns argument i, which must be a constant string.
func (b *Binding) ConstString(i int) string {
	return string(vector.StringAt(b.constant(i, b.Type(i).Bare().IsString(), types.String, "string"), 0))
}

// ConstInt returns argument i, which must be a constant integer.
func (b *Binding) ConstInt(i int) int64 {
	return vector.At[int64](b.constant(i, b.Type(i).Bare().IsInteger(), types.Int64, "integer"), 0)
}

// ConstFloat returns argument i, which must be a constant number.
func (b *Binding) ConstFloat(i int) float64 {
	return vector.At[float64](b.constant(i, b.Type(i).Bare().IsNumber(), types.Float64, "number"), 0)
}

// Zone returns the zone that t names, or else the session's. The result is taken to depend on it,
// unless Impl.AnyZone is set.
func (b *Binding) Zone(t *types.Type) *calendar.Zone {
	if t.Bare().Zone == "" {
		b.askedZone = true
		return b.Settings.SessionZone
	}
	zone, err := calendar.LoadZone(t.Bare().Zone)
	if err != nil {
		b.fail(err)
		return calendar.UTC
	}
	return zone
}
