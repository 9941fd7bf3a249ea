package condition

import (
	"math"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

// mostValues bounds the sets that are looked up in filters. Few granules would pass none of more.
const mostValues = 1 << 16

// A Requirement is what a key must hold, as its value or among its elements, for a condition to be true.
// It has either Values or Fragments.
type Requirement struct {
	Key int
	// Values are of the key's type, or its elements', and none is NULL. One of them is needed, or all if All is set.
	Values vector.Vector
	All    bool
	// Fragments are lists of text. All of one list are needed.
	Fragments [][]Fragment
}

// Texts returns a requirement on strings as lists of fragments.
func (d Requirement) Texts() [][]Fragment {
	values, ok := d.Values.(*vector.Strings)
	if !ok {
		return d.Fragments
	}
	lists := make([][]Fragment, values.Len())
	for i := range lists {
		lists[i] = []Fragment{{string(values.At(i)), true, true}}
	}
	if d.All {
		return [][]Fragment{slices.Concat(lists...)}
	}
	return lists
}

// Absence compiles conditions for an index that can only tell that something is absent. For each
// requirement, probe returns a function that says whether a summary may meet it, or nil if it cannot tell.
func Absence[S any](keys []Key, conditions []expr.Expr, probe func(Requirement) func(S) bool) Test[S] {
	return compile(conditions, func(e expr.Expr) (test Test[S]) {
		call, ok := e.(*expr.Call)
		if !ok {
			return test
		}
		found := requirements{keys: keys}
		negated := found.read(call)
		for _, requirement := range found.list {
			if met := probe(requirement); met != nil {
				test = intersect(test, Test[S]{func(summary S) Verdict {
					if met(summary) {
						return unknown
					}
					return exactly(False | Null)
				}, True})
			}
		}
		return test.notIf(negated)
	})
}

// requirements collects what one call needs of some keys.
type requirements struct {
	keys []Key
	list []Requirement
}

// read adds the requirements of a call, or of its negation if it returns true.
func (d *requirements) read(call *expr.Call) (negated bool) {
	if c, ok := comparisonOf(call); ok {
		return d.readComparison(c)
	}
	if m, ok := membershipOf(call); ok {
		if tuples, ok := m.set.(*vector.Tuple); ok {
			for i, subject := range expr.CallOf(m.subject, "tuple") {
				d.oneOf(subject, tuples.Fields[i])
			}
		}
		d.oneOf(m.subject, m.set)
		return m.negated
	}
	switch name := call.Func.Name; name {
	case "has", "indexOf", "mapContains", "mapContainsKey":
		d.contains(call.Args[0], "mapKeys", call.Args[1])
	case "mapContainsValue":
		d.contains(call.Args[0], "mapValues", call.Args[1])
	case "hasAny", "hasAll":
		if values, t, ok := constantArray(call.Args[1]); ok && call.Args[0].Type().Kind == types.KindArray {
			if values, ok = conform(values, t, call.Args[0].Type().Elem()); ok {
				d.values(d.find(call.Args[0]), values, name == "hasAll")
			}
		}
	case "hasAnyTokens", "hasAllTokens":
		d.readTokens(call)
	default:
		d.readSearch(call, fragmentsOf(call))
	}
	return call.Func.Name == "notLike"
}

func (d *requirements) readComparison(c comparison) (negated bool) {
	if args := expr.CallOf(c.subject, "indexOf"); args != nil {
		absent := only(zeroOf(c.subject.Type()))
		if positions := c.cases().spans[whenTrue]; !slices.ContainsFunc(positions, func(s Span) bool {
			return s.overlaps(&absent)
		}) {
			d.contains(args[0], "", args[1])
		}
		return false
	}
	if c.operator == "equals" || c.operator == "notEquals" {
		d.oneOf(c.subject, c.constant.single())
	}
	return c.operator == "notEquals"
}

func (d *requirements) find(e expr.Expr) int {
	return slices.IndexFunc(d.keys, func(k Key) bool { return k.matches(e) })
}

// findCall returns the key that is a function of m, such as mapKeys(m).
func (d *requirements) findCall(function string, m expr.Expr) int {
	return slices.IndexFunc(d.keys, func(k Key) bool {
		args := expr.CallOf(k.Expr, function)
		return args != nil && k.Zone == SessionZone && expr.Equal(args[0], m)
	})
}

// oneOf adds that a subject has one of some values.
func (d *requirements) oneOf(subject expr.Expr, values vector.Vector) {
	if !subject.Type().Bare().CanBeNullable() {
		return
	}
	d.values(d.find(subject), values, false)
	args := expr.CallOf(subject, "arrayElement")
	if args == nil {
		return
	}
	// An element that is not there reads as the default.
	column, absent := NewColumn(subject.Type(), values), value{of: vector.Default(subject.Type().Bare())}
	for row := range column.Len() {
		if column.rank(row) != ordinary || column.at(row).compare(absent) == 0 || column.at(row).compare(zeroOf(subject.Type())) == 0 {
			return
		}
	}
	d.values(d.holderOfElement(args), values, false)
}

// holderOfElement returns the key that holds the result of arrayElement, given that the element exists.
func (d *requirements) holderOfElement(args []expr.Expr) int {
	if args[0].Type().Kind != types.KindMap {
		return d.find(args[0])
	}
	d.contains(args[0], "mapKeys", args[1])
	return d.findCall("mapValues", args[0])
}

// contains adds that an array, or one side of a Map, has an element.
func (d *requirements) contains(holder expr.Expr, side string, element expr.Expr) {
	constant, ok := element.(*expr.Const)
	t, key := holder.Type(), d.find(holder)
	switch {
	case !ok:
		return
	case t.Kind == types.KindMap:
		key = d.findCall(side, holder)
	case t.Kind != types.KindArray:
		return
	}
	if key < 0 {
		return
	}
	if values, ok := conform(constant.Value, constant.Type(), d.keys[key].Expr.Type().Elem()); ok {
		d.values(key, values, false)
	}
}

func (d *requirements) values(key int, values vector.Vector, all bool) {
	values, nulls := vector.SplitNulls(nil, values)
	if key < 0 || slices.Contains(nulls, 1) || values.Len() > mostValues || values.Len() == 0 {
		return
	}
	hasZero := false
	for row := range values.Len() {
		x, float := value{values, row}.float()
		if hasZero = hasZero || float && x == 0; isNaN(value{values, row}) || hasZero && all {
			return
		}
	}
	if hasZero { // it equals -0, which has another hash
		switch floats := values.(type) {
		case *vector.Fixed[float32]:
			values = withBothZeros(floats)
		case *vector.Fixed[float64]:
			values = withBothZeros(floats)
		}
	}
	d.list = append(d.list, Requirement{Key: key, Values: values, All: all})
}

func withBothZeros[T vector.Float](v *vector.Fixed[T]) vector.Vector {
	return vector.Of(append(slices.Clone(v.Values), 0, T(math.Copysign(0, -1)))...)
}

// readTokens reads a search for tokens in a string, or in an array of them.
func (d *requirements) readTokens(call *expr.Call) {
	all, words := call.Func.Name == "hasAllTokens", len(call.Args) == 2
	tokens := constantStrings(call.Args[1])
	if needle, ok := constantString(call.Args[1]); ok && words {
		tokens = Fragment{needle, true, true}.Tokens()
	}
	if !words {
		text := call.Args[0].Type().Bare()
		if text.Kind == types.KindArray {
			text = text.Elem().Bare()
		}
		if tokenizer, _ := constantString(call.Args[2]); tokenizer == "array" && text.Kind == types.KindString {
			d.values(d.find(call.Args[0]), vector.OfStrings(tokens...), all)
			return
		}
	}
	var lists [][]Fragment
	for _, token := range tokens { // of any tokenizer, it is a piece of the text
		lists = append(lists, []Fragment{{token, words, words}})
	}
	if all {
		lists = [][]Fragment{slices.Concat(lists...)}
	}
	d.readSearch(call, lists)
}

// readSearch adds that a call's first argument holds all of one of some lists of fragments.
func (d *requirements) readSearch(call *expr.Call, lists [][]Fragment) {
	if len(lists) == 0 {
		return
	}
	matchesDefault := func(list []Fragment) bool {
		return !slices.ContainsFunc(list, func(f Fragment) bool { return strings.Trim(f.Text, "\x00") != "" })
	}
	key := d.find(call.Args[0])
	switch args := expr.CallOf(call.Args[0], "arrayElement"); {
	case call.Func.Name == "hasTokenCaseInsensitive":
		key = d.findCall("lower", call.Args[0])
	case args != nil && key < 0 && !slices.ContainsFunc(lists, matchesDefault):
		key = d.holderOfElement(args)
	}
	if key >= 0 {
		d.list = append(d.list, Requirement{Key: key, Fragments: lists})
	}
}

// fragmentsOf returns lists of fragments, all of one of which a search must find.
func fragmentsOf(call *expr.Call) (lists [][]Fragment) {
	name := call.Func.Name
	if _, pattern, ok := patternOf(call); ok {
		switch name {
		case "like", "notLike":
			return [][]Fragment{likeFragments(pattern)}
		case "match":
			return regexpFragments(parseRegexp(pattern))
		case "startsWith", "endsWith":
			return [][]Fragment{{{pattern, name == "startsWith", name == "endsWith"}}}
		case "hasToken", "hasTokenOrNull":
			return [][]Fragment{{{pattern, true, true}}}
		case "hasTokenCaseInsensitive":
			return [][]Fragment{{{lowerASCII(pattern), true, true}}}
		}
	}
	if name == "multiSearchAny" && call.Args[0].Type().Bare().IsString() {
		for _, needle := range constantStrings(call.Args[1]) {
			lists = append(lists, []Fragment{{Text: needle}})
		}
	}
	return lists
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
