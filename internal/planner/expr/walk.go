package expr

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function"
)

// Walk calls visit for e and, while visit returns true, for what lies below it.
func Walk(e Expr, visit func(Expr) bool) {
	if !visit(e) {
		return
	}
	switch e := e.(type) {
	case *Call:
		for _, arg := range e.Args {
			Walk(arg, visit)
		}
	case *Lambda:
		Walk(e.Body, visit)
	}
}

// Columns returns the distinct columns that the expressions use, in order of appearance.
// The parameters of their lambdas are not among them.
func Columns(list ...Expr) []*Column {
	var columns []*Column
	seen := make(map[*Column]bool)
	for _, e := range list {
		Walk(e, func(e Expr) bool {
			switch e := e.(type) {
			case *Lambda:
				for _, param := range e.Params {
					seen[param] = true
				}
			case *Column:
				if !seen[e] {
					seen[e], columns = true, append(columns, e)
				}
			}
			return true
		})
	}
	return columns
}

// UsesOnly reports whether every column that e uses is among the given ones.
func UsesOnly(e Expr, columns []*Column) bool {
	return !slices.ContainsFunc(Columns(e), func(c *Column) bool { return !slices.Contains(columns, c) })
}

// IsRepeatable reports whether e gives a row the same value in every statement.
func IsRepeatable(e Expr) bool {
	repeatable := !IsVolatile(e)
	Walk(e, func(e Expr) bool {
		call, ok := e.(*Call)
		repeatable = repeatable && (!ok || !call.Func.OnDictionary)
		return repeatable
	})
	return repeatable
}

// Replace returns e with each outermost part for which swap returns an expression
// replaced by that, which must have the part's type. Calls are not bound again.
func Replace(e Expr, swap func(Expr) Expr) Expr {
	if swapped := swap(e); swapped != nil {
		return swapped
	}
	switch e := e.(type) {
	case *Call:
		args := make([]Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = Replace(arg, swap)
		}
		if !slices.Equal(args, e.Args) {
			return newCall(e.Func, args)
		}
	case *Lambda:
		if body := Replace(e.Body, swap); body != e.Body {
			return NewLambda(e.Params, body)
		}
	}
	return e
}

// Rewrite is Replace for replacements that may have another type, or be constants.
// The calls above those are bound again.
func Rewrite(env *function.Env, e Expr, swap func(Expr) Expr) (Expr, error) {
	if swapped := swap(e); swapped != nil {
		return swapped, nil
	}
	switch e := e.(type) {
	case *Call:
		args, rebind := make([]Expr, len(e.Args)), false
		for i, old := range e.Args {
			arg, err := Rewrite(env, old, swap)
			if err != nil {
				return nil, err
			}
			args[i] = arg
			rebind = rebind || !arg.Type().Equal(old.Type()) || Describe(arg).Const != Describe(old).Const
		}
		if rebind {
			return NewCall(env, e.Func.Name, args...)
		}
		if !slices.Equal(args, e.Args) {
			return newCall(e.Func, args), nil
		}
	case *Lambda:
		body, err := Rewrite(env, e.Body, swap)
		if err != nil {
			return nil, err
		}
		if body != e.Body {
			return NewLambda(e.Params, body), nil
		}
	}
	return e, nil
}

// Rename returns e with to[i] in the place of each column from[i].
func Rename[E Expr](e Expr, from []*Column, to []E) Expr {
	return Replace(e, renaming(from, to))
}

// Substitute is Rename by way of Rewrite.
func Substitute[E Expr](env *function.Env, e Expr, from []*Column, to []E) (Expr, error) {
	return Rewrite(env, e, renaming(from, to))
}

func renaming[E Expr](from []*Column, to []E) func(Expr) Expr {
	return func(part Expr) Expr {
		if column, ok := part.(*Column); ok {
			if i := slices.Index(from, column); i >= 0 {
				return to[i]
			}
		}
		return nil
	}
}

// List returns columns as expressions.
func List(columns []*Column) []Expr {
	list := make([]Expr, len(columns))
	for i, column := range columns {
		list[i] = column
	}
	return list
}

// CallOf returns e's arguments if it is a call of the named function, and otherwise nil.
func CallOf(e Expr, name string) []Expr {
	if call, ok := e.(*Call); ok && call.Func.Name == name {
		return call.Args
	}
	return nil
}

// A Map associates values with expressions, which it compares with Equal. Its zero value is empty.
type Map[V any] struct {
	few     []entry[V] // the first entries, which are quicker to search than to hash
	buckets map[uint64][]entry[V]
}

const fewEntries = 8

type entry[V any] struct {
	key   Expr
	value V
}

// Get returns the value that was put for e.
func (m *Map[V]) Get(e Expr) (value V, found bool) {
	hash := e.summary().hash
	for _, entries := range [...][]entry[V]{m.few, m.buckets[hash]} {
		for _, entry := range entries {
			if entry.key.summary().hash == hash && Equal(entry.key, e) {
				return entry.value, true
			}
		}
	}
	return value, false
}

// Put adds an expression that is not in the map yet.
func (m *Map[V]) Put(e Expr, value V) {
	if len(m.few) < fewEntries {
		m.few = append(slices.Grow(m.few, fewEntries-len(m.few)), entry[V]{e, value})
		return
	}
	if m.buckets == nil {
		m.buckets = make(map[uint64][]entry[V])
	}
	hash := e.summary().hash
	m.buckets[hash] = append(m.buckets[hash], entry[V]{e, value})
}
