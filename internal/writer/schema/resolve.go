package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/aggregate/registry"
	"github.com/mergetree/mergetree/parse"
)

// maxFunctionDepth ends SQL functions that call one another in a circle.
const maxFunctionDepth = 16

// Resolve returns a copy of a definition whose meaning does not depend on who uses it, or when.
// Tables and dictionaries have their database, and SQL functions give way to their bodies.
func Resolve[T parse.Statement](c Checker, definition T) (resolved T, err error) {
	r := &resolver{Checker: c}
	text := parse.FormatCreateWith(definition, r.spell)
	if r.err != nil {
		return resolved, r.err
	}
	parsed, err := parse.Parse(text)
	if err != nil {
		return resolved, err
	}
	if view, ok := parsed.Statement.(*parse.CreateView); ok {
		eachTable(view.Query, func(name *parse.TableName) { name.Database = cmp.Or(name.Database, c.Binder.Env.Database) })
	}
	return parsed.Statement.(T), nil
}

// Spell returns the text of a command that rewrites parts, resolved in the same way.
func (c Checker) Spell(command *parse.Command) (string, error) {
	r := &resolver{Checker: c}
	return parse.FormatMutation(command, r.spell), r.err
}

type resolver struct {
	Checker
	params map[string]string // of the SQL function in hand
	depth  int
	err    error
}

func (r *resolver) spell(e parse.Expr) (string, bool) {
	switch e := e.(type) {
	case *parse.Ident:
		text, ok := r.params[columnName(e)]
		return text, ok
	case *parse.Call:
		return r.spellCall(e)
	}
	return "", false
}

func (r *resolver) spellCall(call *parse.Call) (string, bool) {
	if def := r.Binder.Env.Functions.Find(call.Name); def != nil {
		name := dictionaryOf(def, call)
		if name == "" || strings.Contains(name, ".") {
			return "", false
		}
		qualified := *call
		qualified.Args = append([]parse.Expr{&parse.Literal{Kind: parse.String, Text: r.Binder.Env.Database + "." + name}}, call.Args[1:]...)
		return parse.FormatWith(&qualified, r.spell), true
	}
	if registry.Exists(call.Name) {
		return "", false
	}
	lambda, err := r.Binder.Catalog.Function(r.Binder.Context, call.Name)
	if r.err = cmp.Or(r.err, err); lambda == nil || len(lambda.Params) != len(call.Args) || r.depth == maxFunctionDepth {
		return "", false // binding reports what is wrong
	}
	inner := &resolver{Checker: r.Checker, params: map[string]string{}, depth: r.depth + 1}
	for i, param := range lambda.Params {
		inner.params[param] = "(" + parse.FormatWith(call.Args[i], r.spell) + ")"
	}
	text := parse.FormatWith(lambda.Body, inner.spell)
	r.err = cmp.Or(r.err, inner.err)
	return "(" + text + ")", true
}

// dictionaryOf returns the name that a call of dictGet or its kin has as a string, or "".
func dictionaryOf(def *function.Def, call *parse.Call) string {
	if def == nil || def.Flags&function.OnDictionary == 0 || len(call.Args) == 0 {
		return ""
	}
	if literal, ok := call.Args[0].(*parse.Literal); ok {
		return literal.Text
	}
	return ""
}

// renamed returns e with a new name for a column.
func renamed(e parse.Expr, from, to string) parse.Expr {
	if e == nil {
		return nil
	}
	uses := map[parse.Expr]string{}
	parse.Walk(e, func(e parse.Expr) bool {
		if name := columnName(e); name == from {
			uses[e] = lex.BackQuote(to)
		} else if ident, ok := e.(*parse.Ident); ok && ident.Parts[0] == from { // a subcolumn
			uses[e] = parse.Format(&parse.Ident{Parts: append([]string{to}, ident.Parts[1:]...)})
		}
		lambda, ok := e.(*parse.Lambda)
		return !ok || !slices.Contains(lambda.Params, from)
	})
	if len(uses) == 0 {
		return e
	}
	changed, _ := parse.Expression(parse.FormatWith(e, func(e parse.Expr) (string, bool) { return uses[e], uses[e] != "" })) // it parsed before
	return changed
}
