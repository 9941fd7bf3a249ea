// Package expr holds bound expressions, whose names and types are resolved, and evaluates
// them over batches. Expressions are immutable and may share parts.
package expr

import (
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

// An Expr is a *Column, *Const, *Slot, *Call or *Lambda.
type Expr interface {
	Type() *types.Type
	// String returns the expression as SQL, for people.
	String() string
	summary() *node
}

// node is what every expression knows of itself and all below it.
type node struct {
	typ      *types.Type
	hash     uint64
	size     int // nodes, counting shared ones each time
	canFail  bool
	volatile bool
	hasSlots bool
	varies   bool // it uses a column, if only a lambda's parameter
}

func (n *node) Type() *types.Type { return n.typ }
func (n *node) summary() *node    { return n }

// A Column is a value that some operator produces, or a lambda's parameter. Columns
// are told apart by their address; the name is for people.
type Column struct {
	node
	Name string

	origin Expr // stands in for Name, so that nothing is formatted unless someone looks
}

var (
	lastColumn atomic.Uint64
	seed       = maphash.MakeSeed()
)

// NewColumn returns a column that is distinct from all others.
func NewColumn(name string, t *types.Type) *Column {
	return &Column{node{typ: t, hash: lastColumn.Add(1), size: 1, varies: true}, name, nil}
}

// ColumnFor returns a new column to hold e's value. It prints as e does.
func ColumnFor(e Expr) *Column {
	column := NewColumn("", e.Type())
	column.origin = e
	return column
}

// A Const is one value.
type Const struct {
	node
	Value vector.Vector // one row, with no Const or Dict in it
}

// NewConst returns the constant with the single value of a vector, which it keeps.
func NewConst(t *types.Type, value vector.Vector) *Const {
	value = vector.Flatten(nil, value)
	hash := maphash.String(seed, t.String())
	if array, ok := value.(*vector.Array); ok { // an IN set can be huge
		hash += uint64(array.Elems.Len())
	} else {
		hash += maphash.Bytes(seed, vector.AppendKey(nil, value, 0))
	}
	return &Const{node{typ: t, hash: hash, size: 1}, value}
}

// A Call applies a function.
type Call struct {
	node
	Func *function.Func
	Args []Expr
}

// A Lambda is the first argument of a higher-order function. Its type is its body's.
type Lambda struct {
	node
	Params []*Column
	Body   Expr
}

// NewLambda returns params -> body.
func NewLambda(params []*Column, body Expr) *Lambda {
	lambda := &Lambda{*body.summary(), params, body}
	lambda.hash = uint64(lambda.size) // two spellings of one lambda have different parameters
	return lambda
}

// These stop aliases that double an expression, or a constant's type, again and again.
const (
	maxSize     = 500_000
	maxTypeName = 2 << 20
)

// NewCall binds a function to its arguments. A call of constants becomes a constant,
// unless it fails: that error is raised only if a row needs the value.
func NewCall(env *function.Env, name string, args ...Expr) (Expr, error) {
	known, constant := make([]function.Arg, len(args)), true
	for i, arg := range args {
		known[i] = Describe(arg)
		constant = constant && known[i].Const != nil
	}
	f, err := env.Call(name, known...)
	if err != nil {
		return nil, err
	}
	if len(f.Type.String()) > maxTypeName {
		return nil, errs.Limit("the name of a type has more than %d bytes", maxTypeName)
	}
	if f.Value != nil {
		return NewConst(f.Type, f.Value), nil
	}
	call := newCall(f, args)
	if call.size > maxSize {
		return nil, errs.Limit("an expression has more than %d parts once its aliases are expanded", maxSize)
	}
	if lambda, ok := first(args).(*Lambda); (constant || ok && len(Columns(call)) == 0 && !lambda.volatile) && !f.Volatile {
		if folded, err := Evaluate(env, call); err == nil {
			return folded, nil
		}
	}
	return decide(call), nil
}

func first(args []Expr) Expr {
	if len(args) == 0 {
		return nil
	}
	return args[0]
}

// decide folds an AND with a false constant and an OR with a true one.
func decide(call *Call) Expr {
	isOr := call.Func.Name == "or"
	if !isOr && call.Func.Name != "and" {
		return call
	}
	for _, arg := range call.Args {
		if c, ok := arg.(*Const); ok && !vector.IsNull(c.Value, 0) && c.IsTrue() == isOr {
			value := Bool(isOr).Value
			if call.typ.IsNullable() {
				value = &vector.Nullable{Nulls: []uint8{0}, Values: value}
			}
			return NewConst(call.typ, value)
		}
	}
	return call
}

// IsTrue reports whether a constant number is neither zero nor NULL.
func (c *Const) IsTrue() bool { return vector.Mask(nil, c.Value)[0] != 0 }

func newCall(f *function.Func, args []Expr) *Call {
	call := &Call{node{typ: f.Type, hash: maphash.String(seed, f.Name), size: 1, canFail: !f.Total, volatile: f.Volatile}, f, args}
	for _, arg := range args {
		below := arg.summary()
		call.hash = (call.hash ^ below.hash) * 0x9e3779b97f4a7c15
		call.hash ^= call.hash >> 29
		call.size += below.size
		call.canFail = call.canFail || below.canFail
		call.volatile = call.volatile || below.volatile
		call.hasSlots = call.hasSlots || below.hasSlots
		call.varies = call.varies || below.varies
	}
	return call
}

// WithoutLowCardinality gives a call or constant the plain type of its values, without the cast that would hide it from indexes.
func WithoutLowCardinality(e Expr) Expr {
	switch e := e.(type) {
	case *Const:
		return NewConst(e.Type().WithoutLowCardinality(), e.Value)
	case *Call:
		f := *e.Func
		f.Type = f.Type.WithoutLowCardinality()
		return newCall(&f, e.Args)
	}
	return e
}

// Describe returns what a function may know of an argument.
func Describe(e Expr) function.Arg {
	arg := function.Arg{Type: e.Type(), Late: IsLate(e)}
	switch e := e.(type) {
	case *Const:
		arg.Const = e.Value
	case *Lambda:
		arg.Lambda = true
	}
	return arg
}

// Cast converts e to a type, if it has another.
func Cast(env *function.Env, e Expr, to *types.Type) (Expr, error) {
	if e.Type().Equal(to) {
		return e, nil
	}
	return NewCall(env, "_CAST", e, Text(to.String()))
}

// Evaluate computes an expression that uses no column.
func Evaluate(env *function.Env, e Expr) (*Const, error) {
	if constant, ok := e.(*Const); ok {
		return constant, nil
	}
	if HasSlots(e) || len(Columns(e)) > 0 {
		return nil, fmt.Errorf("%s must be a constant", e)
	}
	value, err := env.Fold(e.Type(), func(a *vector.Arena) (vector.Vector, error) {
		values, err := Compile(nil, e).Run(a, vector.Batch{Rows: 1})
		if err != nil {
			return nil, err
		}
		return values[0], nil
	})
	if err != nil {
		return nil, err
	}
	return NewConst(e.Type(), value), nil
}

// CanFail reports whether evaluating e can give an error for some row.
func CanFail(e Expr) bool { return e.summary().canFail }

// Size returns the number of parts of e, counting shared ones each time.
func Size(e Expr) int { return e.summary().size }

// Hash returns a number that Equal expressions share.
func Hash(e Expr) uint64 { return e.summary().hash }

// IsVolatile reports whether e's value depends on more than the row, as rand() does.
func IsVolatile(e Expr) bool { return e.summary().volatile }

// Equal reports whether two expressions are the same computation.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a.summary().hash != b.summary().hash || !a.Type().Equal(b.Type()) {
		return false
	}
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		return ok && string(vector.AppendKey(nil, a.Value, 0)) == string(vector.AppendKey(nil, b.Value, 0))
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func.Name == b.Func.Name && slices.EqualFunc(a.Args, b.Args, Equal)
	case *Lambda:
		b, ok := b.(*Lambda)
		return ok && len(a.Params) == len(b.Params) && Equal(a.Body, Rename(b.Body, b.Params, a.Params))
	}
	return false
}
