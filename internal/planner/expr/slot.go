package expr

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

// A Slot is a constant whose value is known only once the query runs, such as a subquery's.
// An expression that has slots cannot be compiled before they are filled.
type Slot struct {
	node
	Name string
}

// NewSlot returns a slot that is distinct from all others.
func NewSlot(name string, t *types.Type) *Slot {
	return &Slot{node{typ: t, hash: lastColumn.Add(1), size: 1, hasSlots: true}, name}
}

func (s *Slot) String() string { return s.Name }

// HasSlots reports whether there is a slot in e.
func HasSlots(e Expr) bool { return e.summary().hasSlots }

// IsLate reports whether e will be a constant once its slots are filled.
func IsLate(e Expr) bool {
	_, isLambda := e.(*Lambda)
	n := e.summary()
	return n.hasSlots && !n.volatile && !isLambda && (!n.varies || len(Columns(e)) == 0)
}

// FillSlots returns e with values in the place of its slots, and its type unchanged.
// It does not ask for the slots of a branch that a constant condition rules out.
func FillSlots(env *function.Env, e Expr, value func(*Slot) (*Const, error)) (Expr, error) {
	if !HasSlots(e) {
		return e, nil
	}
	switch e := e.(type) {
	case *Slot:
		return value(e)
	case *Lambda:
		body, err := FillSlots(env, e.Body, value)
		if err != nil {
			return nil, err
		}
		return NewLambda(e.Params, body), nil
	}
	filled, err := fillCall(env, e.(*Call), value)
	if err != nil {
		return nil, err
	}
	if filled.Type().WithoutLowCardinality().Equal(e.Type()) {
		filled = WithoutLowCardinality(filled)
	}
	return Cast(env, filled, e.Type())
}

func fillCall(env *function.Env, call *Call, value func(*Slot) (*Const, error)) (_ Expr, err error) {
	args := call.Args
	for (call.Func.Name == "if" || call.Func.Name == "multiIf") && IsLate(args[0]) {
		condition, err := FillSlots(env, args[0], value)
		if err != nil {
			return nil, err
		}
		decided, err := Evaluate(env, condition)
		switch {
		case err != nil:
			return nil, err
		case decided.IsTrue():
			return FillSlots(env, args[1], value)
		case len(args) == 3:
			return FillSlots(env, args[2], value)
		}
		args = args[2:]
	}
	filled := make([]Expr, len(args))
	for i, arg := range args {
		if filled[i], err = FillSlots(env, arg, value); err != nil {
			return nil, err
		}
	}
	return NewCall(env, call.Func.Name, filled...)
}
