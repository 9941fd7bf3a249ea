package aggregate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A Binding is one call of a function, before it is checked. Its methods keep the first
// error, which overrides the result of binding, so their callers need not check.
type Binding struct {
	Env    *function.Env
	Name   string
	Params []function.Arg
	Args   []*types.Type
	// Stored says that states will be read or written in ClickHouse's form, so they
	// must use its hashes and not faster ones.
	Stored bool
	// Finalizing says that each group gets one stored state, whose result is wanted.
	Finalizing bool
	// Unversioned asks for the oldest stored form.
	Unversioned bool

	Conversions []cast.Func
	Err         error
	UnderIf     bool // there, Nullable arguments do not make a Tuple Nullable
}

func (b *Binding) Fail(err error) {
	if b.Err == nil {
		b.Err = err
	}
}

// Require fails with function.ErrTypes unless ok, and reports whether all is well so far.
func (b *Binding) Require(ok bool) bool {
	if !ok {
		b.Fail(function.ErrTypes)
	}
	return b.Err == nil
}

// RequireParam is require for a parameter's value.
func (b *Binding) RequireParam(ok bool, message string) bool {
	if !ok {
		b.Fail(errors.New(message))
	}
	return b.Err == nil
}

func (b *Binding) Zone() *calendar.Zone {
	if b.Env == nil || b.Env.Settings == nil {
		return calendar.UTC
	}
	return b.Env.Settings.SessionZone
}

// Conversion returns the cast between two types.
func (b *Binding) Conversion(from, to *types.Type) cast.Func {
	convert, err := cast.New(from, to, cast.Plain, b.Zone())
	b.Fail(err)
	return convert
}

// Convert has argument i converted before the states see it. Dates and enums count as their numbers.
func (b *Binding) Convert(i int, to *types.Type) {
	from := b.Args[i]
	if !from.IsNumber() && from.Storage() != nil && to.IsNumber() {
		from = from.Storage()
	}
	if from.Equal(to) {
		return
	}
	b.Conversions = memory.Resized(nil, b.Conversions, len(b.Args))
	b.Conversions[i] = b.Conversion(from, to)
}

// Param returns parameter i as a value of a type.
func (b *Binding) Param(i int, acceptable bool, to *types.Type) vector.Vector {
	param := b.Params[i]
	if !acceptable || param.Const == nil || vector.IsNull(param.Const, 0) {
		b.Fail(fmt.Errorf("parameter %d must be a constant that fits %s", i+1, to))
	} else if convert := b.Conversion(param.Type, to); b.Err == nil {
		value, err := convert(nil, param.Const)
		if b.Fail(err); err == nil {
			return vector.Flatten(nil, value)
		}
	}
	return vector.Default(to)
}

// FloatParam returns parameter i, which is a number.
func (b *Binding) FloatParam(i int) float64 {
	return vector.At[float64](b.Param(i, b.Params[i].Type.Bare().IsNumber(), types.Float64), 0)
}

// StringParam returns parameter i, which is a string.
func (b *Binding) StringParam(i int) string {
	return string(vector.StringAt(b.Param(i, b.Params[i].Type.Bare().IsString(), types.String), 0))
}

// CountParam returns parameter i, which is an integer within bounds, or fallback if there is none.
func (b *Binding) CountParam(i, fallback, least, most int) int {
	if i >= len(b.Params) {
		return fallback
	}
	value := b.FloatParam(i)
	if !b.Params[i].Type.Bare().IsInteger() || value < float64(least) || value > float64(most) && most != Unlimited {
		b.Fail(fmt.Errorf("parameter %d must be an integer from %d to %d", i+1, least, most))
		return least
	}
	return int(min(value, Unlimited))
}

// Unlimited is more items than a group can hold.
const Unlimited = math.MaxInt32

// Finish applies to f what was asked for while it was bound.
func (b *Binding) Finish(f *Func) (*Func, error) {
	if b.Err != nil {
		return nil, b.Err
	}
	if b.Conversions == nil {
		return f, nil
	}
	return f.Preparing(func(in *Input) (*Input, error) {
		args, err := ConvertAll(in.Arena, b.Conversions, in.Args)
		return in.With(args...), err
	}), nil
}

// ConversionsOf returns the casts from each of some types to the matching other, with nil where they are equal.
func (b *Binding) ConversionsOf(from, to []*types.Type) []cast.Func {
	conversions := make([]cast.Func, len(from))
	for i := range from {
		if !from[i].Equal(to[i]) {
			conversions[i] = b.Conversion(from[i], to[i])
		}
	}
	return conversions
}

// ConvertAll applies what ConversionsOf returned.
func ConvertAll(a *vector.Arena, conversions []cast.Func, vectors []vector.Vector) (converted []vector.Vector, err error) {
	converted = slices.Clone(vectors)
	for i, convert := range conversions {
		if convert != nil && err == nil {
			converted[i], err = convert(a, vectors[i])
		}
	}
	return converted, err
}

// Around returns a function with f's result and stored form, whose states wrap those of f.
func (f *Func) Around(wrap func(account *memory.Account, inner States) States) *Func {
	outer := *f
	outer.New = func(account *memory.Account) States { return wrap(account, f.New(account)) }
	return &outer
}

// A Wrapper passes everything on to other states. Types that embed it change how rows arrive.
type Wrapper struct{ States }

func (w *Wrapper) wrapped() States { return w.States }

func (w *Wrapper) Merge(into []uint32, other States, from []uint32) error {
	return w.States.Merge(into, other.(interface{ wrapped() States }).wrapped(), from)
}

func (w *Wrapper) AppendState(dst []byte, group uint32) []byte {
	return w.States.(Storable).AppendState(dst, group)
}

func (w *Wrapper) MergeState(r *wire.Reader, group uint32) { w.States.(Storable).MergeState(r, group) }

// Preparing returns f with a step before each batch.
func (f *Func) Preparing(prepare func(*Input) (*Input, error)) *Func {
	return f.Around(func(_ *memory.Account, inner States) States { return &prepared{Wrapper{inner}, prepare} })
}

type prepared struct {
	Wrapper
	prepare func(*Input) (*Input, error)
}

func (s *prepared) Add(in *Input) error {
	in, err := s.prepare(in)
	if err != nil {
		return err
	}
	return AddAny(s.States, in)
}

// Finishing returns f with a step that makes results of another type from its own.
func (f *Func) Finishing(t *types.Type, finish func(*vector.Arena, vector.Vector) vector.Vector) *Func {
	f = f.Around(func(_ *memory.Account, inner States) States { return &finished{Wrapper{inner}, finish} })
	f.Type = t
	return f
}

type finished struct {
	Wrapper
	finish func(*vector.Arena, vector.Vector) vector.Vector
}

func (s *finished) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results, err := s.States.Results(a, groups)
	if err != nil {
		return nil, err
	}
	return s.finish(a, results), nil
}

func (b *Binding) RequireConditions(list []*types.Type) {
	b.Require(!slices.ContainsFunc(list, func(t *types.Type) bool { return !IsByte(t) }))
}

// JoinedType is the type of Input.joined.
func (b *Binding) JoinedType() *types.Type {
	if len(b.Args) == 1 {
		return b.Args[0]
	}
	return types.Tuple(b.Args...)
}

// MapTypes returns a list with each type changed.
func MapTypes(list []*types.Type, change func(*types.Type) *types.Type) []*types.Type {
	changed := make([]*types.Type, len(list))
	for i, t := range list {
		changed[i] = change(t)
	}
	return changed
}

// AllArrays reports whether each type is an Array.
func AllArrays(list []*types.Type) bool {
	return !slices.ContainsFunc(list, func(t *types.Type) bool { return t.Kind != types.KindArray })
}

// IsByte reports whether a type can be a condition.
func IsByte(t *types.Type) bool { return t.Kind == types.KindUInt8 || t.Kind == types.KindBool }

// IsOrdered reports whether min and max take a type.
func IsOrdered(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		return t.IsVariant() || t.Kind == types.KindAggregateFunction
	})
}

// RequireFloats has all arguments, which must be numbers, converted to a type of floats.
func (b *Binding) RequireFloats(t *types.Type, decimals bool) {
	for i, arg := range b.Args {
		if b.Require(arg.IsNumber() && (decimals || arg.Kind != types.KindDecimal)) {
			b.Convert(i, t)
		}
	}
}
