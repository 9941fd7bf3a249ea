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

// A binding is one call of a function, before it is checked. Its methods keep the first
// error, which overrides the result of binding, so their callers need not check.
type binding struct {
	env    *function.Env
	name   string
	params []function.Arg
	args   []*types.Type
	// stored says that states will be read or written in ClickHouse's form, so they
	// must use its hashes and not faster ones.
	stored bool
	// finalizing says that each group gets one stored state, whose result is wanted.
	finalizing bool
	// unversioned asks for the oldest stored form.
	unversioned bool

	conversions []cast.Func
	err         error
	underIf     bool // there, Nullable arguments do not make a Tuple Nullable
}

func (b *binding) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// require fails with function.ErrTypes unless ok, and reports whether all is well so far.
func (b *binding) require(ok bool) bool {
	if !ok {
		b.fail(function.ErrTypes)
	}
	return b.err == nil
}

// requireParam is require for a parameter's value.
func (b *binding) requireParam(ok bool, message string) bool {
	if !ok {
		b.fail(errors.New(message))
	}
	return b.err == nil
}

func (b *binding) zone() *calendar.Zone {
	if b.env == nil || b.env.Settings == nil {
		return calendar.UTC
	}
	return b.env.Settings.SessionZone
}

// conversion returns the cast between two types.
func (b *binding) conversion(from, to *types.Type) cast.Func {
	convert, err := cast.New(from, to, cast.Plain, b.zone())
	b.fail(err)
	return convert
}

// convert has argument i converted before the states see it. Dates and enums count as their numbers.
func (b *binding) convert(i int, to *types.Type) {
	from := b.args[i]
	if !from.IsNumber() && from.Storage() != nil && to.IsNumber() {
		from = from.Storage()
	}
	if from.Equal(to) {
		return
	}
	b.conversions = memory.Resized(nil, b.conversions, len(b.args))
	b.conversions[i] = b.conversion(from, to)
}

// param returns parameter i as a value of a type.
func (b *binding) param(i int, acceptable bool, to *types.Type) vector.Vector {
	param := b.params[i]
	if !acceptable || param.Const == nil || vector.IsNull(param.Const, 0) {
		b.fail(fmt.Errorf("parameter %d must be a constant that fits %s", i+1, to))
	} else if convert := b.conversion(param.Type, to); b.err == nil {
		value, err := convert(nil, param.Const)
		if b.fail(err); err == nil {
			return vector.Flatten(nil, value)
		}
	}
	return vector.Default(to)
}

// floatParam returns parameter i, which is a number.
func (b *binding) floatParam(i int) float64 {
	return vector.At[float64](b.param(i, b.params[i].Type.Bare().IsNumber(), types.Float64), 0)
}

// stringParam returns parameter i, which is a string.
func (b *binding) stringParam(i int) string {
	return string(vector.StringAt(b.param(i, b.params[i].Type.Bare().IsString(), types.String), 0))
}

// countParam returns parameter i, which is an integer within bounds, or fallback if there is none.
func (b *binding) countParam(i, fallback, least, most int) int {
	if i >= len(b.params) {
		return fallback
	}
	value := b.floatParam(i)
	if !b.params[i].Type.Bare().IsInteger() || value < float64(least) || value > float64(most) && most != unlimited {
		b.fail(fmt.Errorf("parameter %d must be an integer from %d to %d", i+1, least, most))
		return least
	}
	return int(min(value, unlimited))
}

// unlimited is more items than a group can hold.
const unlimited = math.MaxInt32

// finish applies to f what was asked for while it was bound.
func (b *binding) finish(f *Func) (*Func, error) {
	if b.err != nil {
		return nil, b.err
	}
	if b.conversions == nil {
		return f, nil
	}
	return f.preparing(func(in *Input) (*Input, error) {
		args, err := convertAll(in.Arena, b.conversions, in.Args)
		return in.with(args...), err
	}), nil
}

// conversionsOf returns the casts from each of some types to the matching other, with nil where they are equal.
func (b *binding) conversionsOf(from, to []*types.Type) []cast.Func {
	conversions := make([]cast.Func, len(from))
	for i := range from {
		if !from[i].Equal(to[i]) {
			conversions[i] = b.conversion(from[i], to[i])
		}
	}
	return conversions
}

func convertAll(a *vector.Arena, conversions []cast.Func, vectors []vector.Vector) (converted []vector.Vector, err error) {
	converted = slices.Clone(vectors)
	for i, convert := range conversions {
		if convert != nil && err == nil {
			converted[i], err = convert(a, vectors[i])
		}
	}
	return converted, err
}

// around returns a function with f's result and stored form, whose states wrap those of f.
func (f *Func) around(wrap func(account *memory.Account, inner States) States) *Func {
	outer := *f
	outer.New = func(account *memory.Account) States { return wrap(account, f.New(account)) }
	return &outer
}

// A wrapper passes everything on to other states. Types that embed it change how rows arrive.
type wrapper struct{ States }

func (w *wrapper) wrapped() States { return w.States }

func (w *wrapper) Merge(into []uint32, other States, from []uint32) error {
	return w.States.Merge(into, other.(interface{ wrapped() States }).wrapped(), from)
}

func (w *wrapper) appendState(dst []byte, group uint32) []byte {
	return w.States.(storable).appendState(dst, group)
}

func (w *wrapper) mergeState(r *wire.Reader, group uint32) { w.States.(storable).mergeState(r, group) }

// preparing returns f with a step before each batch.
func (f *Func) preparing(prepare func(*Input) (*Input, error)) *Func {
	return f.around(func(_ *memory.Account, inner States) States { return &prepared{wrapper{inner}, prepare} })
}

type prepared struct {
	wrapper
	prepare func(*Input) (*Input, error)
}

func (s *prepared) Add(in *Input) error {
	in, err := s.prepare(in)
	if err != nil {
		return err
	}
	return addAny(s.States, in)
}

// finishing returns f with a step that makes results of another type from its own.
func (f *Func) finishing(t *types.Type, finish func(*vector.Arena, vector.Vector) vector.Vector) *Func {
	f = f.around(func(_ *memory.Account, inner States) States { return &finished{wrapper{inner}, finish} })
	f.Type = t
	return f
}

type finished struct {
	wrapper
	finish func(*vector.Arena, vector.Vector) vector.Vector
}

func (s *finished) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results, err := s.States.Results(a, groups)
	if err != nil {
		return nil, err
	}
	return s.finish(a, results), nil
}
