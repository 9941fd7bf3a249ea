package function

import (
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Term is a value that other functions compute from a call's arguments. Terms let Bind
// define a function by a formula. As with Binding's other methods, errors are kept for later.
type Term struct {
	Arg
	kernel    Kernel
	total     bool
	isArg     bool
	monotonic func(low, high vector.Vector) Direction
}

// Literal returns the term that is one value.
func Literal(t *types.Type, value vector.Vector) Term {
	return Term{Arg: Arg{Type: t, Const: vector.Flatten(nil, value)}, kernel: Fixed(value), total: true}
}

// Term returns argument i as the kernel will see it.
func (b *Binding) Term(i int) Term {
	kernel := func(in *Input) (vector.Vector, error) { return in.Args[i], nil }
	return Term{Arg: b.Args[i], kernel: kernel, total: true, isArg: true}
}

// Terms returns all arguments.
func (b *Binding) Terms() []Term {
	terms := make([]Term, len(b.Args))
	for i := range terms {
		terms[i] = b.Term(i)
	}
	return terms
}

// Apply returns the named function of other terms.
func (b *Binding) Apply(name string, terms ...Term) Term {
	args, total, constant, direct := make([]Arg, len(terms)), true, true, true
	for i, term := range terms {
		args[i], total = term.Arg, total && term.total
		constant, direct = constant && term.Const != nil, direct && (term.isArg || term.Const != nil)
	}
	f, err := b.Call(name, args...)
	if err != nil {
		b.fail(err)
		return Literal(types.Null, vector.Default(types.Null))
	}
	result := Term{Arg: Arg{Type: f.Type}, total: total && f.Total}
	result.kernel = func(in *Input) (_ vector.Vector, err error) {
		inner := &Input{Arena: in.Arena, Rows: in.Rows, Args: make([]vector.Vector, len(terms))}
		for i := range terms {
			if inner.Args[i], err = terms[i].kernel(in); err != nil {
				return nil, err
			}
		}
		return f.Apply(inner)
	}
	if direct {
		result.monotonic = f.Monotonic
	}
	if constant && !f.Volatile {
		return result.folded(b)
	}
	return result
}

// folded computes a term of constants now. If that fails, it is left to fail when a row needs it.
func (t Term) folded(b *Binding) Term {
	in := &Input{Rows: 1, Args: make([]vector.Vector, len(b.Args))}
	for i, arg := range b.Args {
		if arg.Const != nil {
			in.Args[i] = vector.Repeat(arg.Const, 1)
		}
	}
	value, err := b.Fold(t.Type, func(a *vector.Arena) (vector.Vector, error) {
		in.Arena = a
		return t.kernel(in)
	})
	if err == nil {
		return Literal(t.Type, value)
	}
	return t
}

// Convert returns a term cast to a type.
func (b *Binding) Convert(t Term, to *types.Type) Term {
	if t.Type.Equal(to) {
		return t
	}
	convert, err := cast.NewWith(t.Type, to, cast.Plain, text.OptionsOf(b.Settings))
	if err != nil {
		b.fail(err)
		return t
	}
	result := Term{Arg: Arg{Type: to}, total: t.total && !cast.CanFail(t.Type, to)}
	result.kernel = func(in *Input) (vector.Vector, error) {
		v, err := t.kernel(in)
		if err != nil {
			return nil, err
		}
		return convert(in.Arena, v)
	}
	if t.Const != nil {
		return result.folded(b)
	}
	return result
}

// Then returns the term that change makes of t. It must treat each row by itself.
func (t Term) Then(result *types.Type, change func(a *vector.Arena, v vector.Vector) vector.Vector) Term {
	if t.Const != nil {
		return Literal(result, change(nil, t.Const))
	}
	return Term{Arg: Arg{Type: result}, total: t.total, kernel: func(in *Input) (vector.Vector, error) {
		v, err := t.kernel(in)
		if err != nil {
			return nil, err
		}
		return change(in.Arena, v), nil
	}}
}

// Fields returns the fields of a term that is a Tuple.
func (t Term) Fields() []Term {
	fields := make([]Term, len(t.Type.Elems))
	for i, field := range t.Type.Elems {
		fields[i] = t.Then(field, func(a *vector.Arena, v vector.Vector) vector.Vector { return vector.Field(a, v, i) })
	}
	return fields
}

// Impl returns the function whose result is t.
func (t Term) Impl() *Impl {
	return &Impl{Type: t.Type, Kernel: t.kernel, Total: t.total, Monotonic: t.monotonic}
}
