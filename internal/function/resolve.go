package function

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Func is a function bound to its arguments, with the common treatment around its
// kernel. It is safe for concurrent use.
type Func struct {
	Name string
	Type *types.Type
	// Args are the arguments as the kernel sees them, after Bind's conversions. In a
	// comparison of a Date with '2024-01-02', the constant here is a Date.
	Args     []Arg
	Total    bool // it fails for no value
	Volatile bool
	Secret   bool // its arguments must not be shown
	// OnDictionary says that the result may differ in the next statement.
	OnDictionary bool
	// Value is set if the result is known from the types alone.
	Value vector.Vector

	impl        *Impl
	conversions []cast.Func
	order       cast.Order
	stripsNulls bool
	codeRepeats func(*vector.Arena, vector.Vector) *vector.Dict // nil if the kernel is too cheap for that
}

// Resolve binds the function to its arguments.
func (d *Def) Resolve(env *Env, args []Arg) (*Func, error) {
	f, err := d.resolve(env, args)
	switch {
	case errors.Is(err, ErrTypes):
		return nil, fmt.Errorf("%s(%s): %w", d.Name(), types.List(typesOf(args)), err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", d.Name(), err)
	}
	if d.Flags&OwnLowCardinality == 0 && keepsLowCardinality(args) && f.Type.CanBeLowCardinality() {
		f.Type = types.LowCardinality(f.Type)
	}
	return f, nil
}

func (d *Def) resolve(env *Env, args []Arg) (*Func, error) {
	if err := d.check(args); err != nil {
		return nil, err
	}
	f := &Func{Name: d.Name(), Volatile: d.Flags&Volatile != 0, Secret: d.Flags&Secret != 0, OnDictionary: d.Flags&OnDictionary != 0}
	b := &Binding{Env: env, Name: f.Name, Args: slices.Clone(args)}
	for i := range b.Args {
		arg := &b.Args[i]
		if d.Flags&OwnLowCardinality == 0 && !arg.Lambda {
			arg.Type = arg.Type.Plain()
		}
		if d.Flags&OwnNulls != 0 || arg.Lambda || !arg.Type.IsNullable() {
			continue
		}
		if arg.Type.IsNull() {
			return f.alwaysNull(args, types.Null), nil
		}
		f.stripsNulls, arg.Type = true, arg.Type.Bare()
		if arg.Const != nil {
			arg.Const, _ = vector.SplitNulls(nil, arg.Const)
		}
	}
	if i := slices.IndexFunc(b.Args, isVariant); i >= 0 && d.Flags&(OwnNulls|OwnVariants) == 0 {
		return d.resolveOverMembers(env, args, i)
	}
	hasNull := f.stripsNulls && slices.ContainsFunc(args, isConstNull)
	if hasNull { // what lies under a NULL must not be converted or compiled
		for i := range b.Args {
			if isConstNull(args[i]) {
				b.Args[i].Const = nil
			}
		}
	}
	impl, err := d.Bind(b)
	if b.fail(err); b.err != nil {
		return nil, b.err
	}
	f.impl, f.Type, f.Args, f.conversions = impl, impl.Type, b.Args, b.conversions
	f.order = b.order
	if d.Flags&VeryCostly != 0 {
		f.codeRepeats = hashtable.CodeStrings
	} else if d.Flags&Costly != 0 || impl.Type.IsString() && !slices.ContainsFunc(args, isVaryingString) {
		f.codeRepeats = hashtable.CodeRepeats
	}
	if b.askedZone && !impl.AnyZone {
		b.Settings.SessionZone.Use()
	}
	f.Total = (impl.Total || d.Flags&Total != 0) && !b.canFail
	if f.stripsNulls {
		if f.Type = f.Type.OrNull(); hasNull && f.Type.IsNullable() {
			return f.alwaysNull(args, f.Type), nil
		}
	}
	if impl.Constant {
		return f, f.evaluateConstant()
	}
	return f, nil
}

func (d *Def) check(args []Arg) error {
	least, most := d.Arity[0], d.Arity[1]
	switch {
	case len(args) < least && least < most:
		return fmt.Errorf("it takes at least %d arguments, not %d", least, len(args))
	case len(args) > most && least < most:
		return fmt.Errorf("it takes at most %d arguments, not %d", most, len(args))
	case len(args) < least || len(args) > most:
		return fmt.Errorf("it takes %d arguments, not %d", least, len(args))
	}
	return nil
}

func isVaryingString(arg Arg) bool { return arg.Const == nil && arg.Type.Bare().IsString() }

func isConstNull(arg Arg) bool { return arg.Const != nil && vector.IsNull(arg.Const, 0) }

func (f *Func) alwaysNull(args []Arg, t *types.Type) *Func {
	f.Value = vector.Default(t)
	f.impl = &Impl{Type: t, Kernel: Fixed(f.Value)}
	f.Type, f.Args, f.Total, f.conversions, f.stripsNulls = t, args, true, nil, false
	return f
}

func (f *Func) evaluateConstant() error {
	in := &Input{Rows: 1, Args: make([]vector.Vector, len(f.Args))}
	for i, arg := range f.Args {
		if arg.Const != nil {
			in.Args[i] = vector.Repeat(arg.Const, 1)
		}
	}
	value, err := f.impl.Kernel(in)
	if err == nil && !f.stripsNulls {
		f.Value = vector.Flatten(nil, value)
	}
	return err
}

// keepsLowCardinality reports whether one argument is LowCardinality and the rest are constant.
func keepsLowCardinality(args []Arg) bool {
	found, varying := false, 0
	for _, arg := range args {
		coded := arg.Type.Kind == types.KindLowCardinality && !arg.Lambda
		if found = found || coded; arg.Const == nil && !arg.Late {
			if varying++; !coded {
				return false
			}
		}
	}
	return found && varying <= 1
}

// Monotonic says how the result follows the one argument that is not constant between
// two of its values, which are not NULL. nil stands for no bound.
func (f *Func) Monotonic(low, high vector.Vector) Direction {
	if f.impl.Monotonic == nil {
		return NotMonotonic
	}
	varying := slices.IndexFunc(f.Args, func(arg Arg) bool { return arg.Const == nil })
	bounds := [2]vector.Vector{low, high}
	for i, bound := range bounds {
		if bound != nil {
			bound, _ = vector.SplitNulls(nil, bound)
			bounds[i] = vector.Flatten(nil, bound)
		}
	}
	if varying >= 0 && f.conversions != nil && f.conversions[varying] != nil {
		if f.order == nil || !f.order(bounds[0], bounds[1]) {
			return NotMonotonic
		}
		var err error
		if bounds, err = convertBounds(f.conversions[varying], bounds); err != nil {
			return NotMonotonic
		}
	}
	return f.impl.Monotonic(bounds[0], bounds[1])
}
