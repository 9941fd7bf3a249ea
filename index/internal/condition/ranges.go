package condition

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// A Key is an expression of which an index knows something.
type Key struct {
	Expr expr.Expr // nil if it may not be used
	Zone KeyZone
}

// matches reports whether the key's stored values are those of e.
func (k Key) matches(e expr.Expr) bool {
	return k.Expr != nil && k.Zone == SessionZone && expr.Equal(k.Expr, e)
}

// under returns the links that make e of the key.
func (k Key) under(e expr.Expr) (chain, bool) {
	if k.Expr == nil || k.Zone != SessionZone || !ordered(k.Expr.Type()) {
		return nil, false
	}
	return chainOver(k.Expr, e)
}

// over returns the links that make the key of e.
func (k Key) over(e expr.Expr) (chain, bool) {
	if k.Expr == nil || !ordered(e.Type()) || k.Zone != SessionZone && dependsOnZone(e) {
		return nil, false
	}
	return chainOver(e, k.Expr)
}

// Ranges compiles conditions into tests of the ranges of some keys.
type Ranges struct {
	// Domain, unless nil, returns a span that holds all of an expression's values in the table.
	// A key such as toDate of a DateTime64 wraps around, and is monotonic only within some limits.
	Domain func(e expr.Expr) Span

	keys  []Key
	used  int
	atoms map[expr.Expr]Test[Box] // a step repeats a condition, and sorting a set is dear
}

// NewRanges returns a compiler for boxes of the given keys.
func NewRanges(keys []Key) *Ranges { return &Ranges{keys: keys, atoms: map[expr.Expr]Test[Box]{}} }

// Used returns how many of the first keys the tests so far look at.
func (r *Ranges) Used() int { return r.used }

// Compile returns the test of a conjunction.
func (r *Ranges) Compile(conditions ...expr.Expr) Test[Box] {
	return intersect(compile(conditions, r.atom), r.bothEnds(conditions))
}

// bothEnds joins the conditions that limit one subject, since a computed key may be monotonic
// between two limits and not beyond either.
func (r *Ranges) bothEnds(conditions []expr.Expr) (test Test[Box]) {
	computed := func(k Key) bool { return innerOf(k.Expr) != nil }
	if len(conditions) < 2 || !slices.ContainsFunc(r.keys, computed) {
		return test
	}
	var seen []cases
	for _, e := range conditions {
		call, ok := e.(*expr.Call)
		if !ok {
			continue
		}
		c, ok := casesOf(call)
		if !ok || len(c.spans[whenTrue]) != 1 {
			continue
		}
		i := slices.IndexFunc(seen, func(other cases) bool { return expr.Equal(other.subject, c.subject) })
		if i < 0 {
			seen = append(seen, c)
			continue
		}
		all := []Span{Everything(c.subject.Type())}
		seen[i].spans = [outcomeBits][]Span{{c.spans[whenTrue][0].common(seen[i].spans[whenTrue][0])}, all, all}
		for key := range r.keys {
			if _, direct := r.keys[key].under(c.subject); !direct {
				test = intersect(test, r.pushed(seen[i], key))
			}
		}
	}
	return test
}

func (r *Ranges) atom(e expr.Expr) Test[Box] {
	test, done := r.atoms[e]
	if done {
		return test
	}
	if call, ok := e.(*expr.Call); ok {
		if c, ok := casesOf(call); ok {
			test = r.ofCases(c)
		} else if m, ok := membershipOf(call); ok {
			test = r.ofMembership(m, call.Type().IsNullable()).notIf(m.negated)
		} else {
			test = r.ofTuples(call)
		}
	}
	if test.judge == nil && e.Type().Bare().IsNative() {
		for key := range r.keys {
			if links, ok := r.keys[key].under(e); ok {
				test = intersect(test, r.using(key, truthCases(e).test(key, links)))
			} else if _, isColumn := e.(*expr.Column); isColumn {
				test = intersect(test, r.pushed(truthCases(e), key))
			}
		}
	}
	r.atoms[e] = test
	return test
}

func (r *Ranges) using(key int, test Test[Box]) Test[Box] {
	if test.judge != nil {
		r.used = max(r.used, key+1)
	}
	return test
}

func (r *Ranges) ofCases(c cases) (test Test[Box]) {
	for key := range r.keys {
		if links, ok := r.keys[key].under(c.subject); ok {
			test = intersect(test, r.using(key, c.test(key, links)))
		} else {
			test = intersect(test, r.pushed(c, key))
		}
	}
	return test
}

// pushed takes the constants of a condition to a key that is computed from the same values:
// back through the subject's functions to what the two have in common, and on through the key's.
func (r *Ranges) pushed(c cases, key int) (test Test[Box]) {
	k := r.keys[key]
	if k.Zone != SessionZone && k.Expr != nil && expr.Equal(k.Expr, c.subject) && isDayOfInstant(k.Expr) {
		test = c.inAnyZone().test(key, nil)
	}
	for base := c.subject; base != nil; base = innerOf(base) {
		onward, ok := k.over(base)
		if !ok {
			continue
		}
		back, _ := chainOver(base, c.subject)
		if len(back) > 0 && slices.ContainsFunc(r.keys, func(k Key) bool { return k.matches(base) }) {
			break // that key says more, and at less cost
		}
		image := onward.image
		if k.Zone == AnyZone {
			image = onward.imageInAnyZone
		}
		domain := Everything(base.Type())
		if r.Domain != nil && (!onward.monotonic() || !back.monotonic()) {
			domain = r.Domain(base)
		}
		test = intersect(test, c.mapped(k.Expr, func(s Span) Span { return image(back.preimage(s, domain)) }).test(key, nil))
		break
	}
	return r.using(key, test)
}

// ofTuples compiles a comparison of a tuple with a constant one, field by field.
func (r *Ranges) ofTuples(call *expr.Call) Test[Box] {
	operator, side := call.Func.Name, 0
	if mirrored(operator) == "" {
		return Test[Box]{}
	}
	if _, first := call.Args[0].(*expr.Const); first {
		operator, side = mirrored(operator), 1
	}
	fields := expr.CallOf(call.Args[side], "tuple")
	constant, ok := call.Args[1-side].(*expr.Const)
	if !ok || len(fields) == 0 || len(constant.Type().Elems) != len(fields) {
		return Test[Box]{}
	}
	values, ok := constant.Value.(*vector.Tuple)
	if !ok {
		return Test[Box]{}
	}
	field := func(i int, operator string) Test[Box] {
		t := fields[i].Type()
		converted, ok := conform(values.Fields[i], constant.Type().Elems[i], t)
		if !ok || !ordered(t) || t.Bare().IsFloat() || t.IsNullable() {
			return Test[Box]{}
		}
		return r.ofCases(comparison{fields[i], operator, value{of: converted}}.cases())
	}
	if operator == "equals" || operator == "notEquals" {
		tests := make([]Test[Box], len(fields))
		for i := range fields {
			tests[i] = field(i, "equals")
		}
		return allOf(tests).notIf(operator == "notEquals")
	}
	strict := strings.TrimSuffix(operator, "OrEquals")
	test := field(len(fields)-1, operator)
	for i := len(fields) - 2; i >= 0; i-- {
		tied := allOf([]Test[Box]{field(i, "equals"), test})
		test = allOf([]Test[Box]{field(i, strict).not(), tied.not()}).not()
	}
	return test
}
