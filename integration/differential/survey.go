package differential

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
)

// unsurveyed begin the names of functions whose answer depends on where and when they run, or
// whose result an integer argument can make huge.
var unsurveyed = strings.Fields(`rand now today yesterday current version host uptime UTCTimestamp server getSetting sleep throwIf
	range repeat space arrayResize arrayWithConstant leftPad rightPad lpad rpad toFixedString timeSlots mapPopulateSeries bar
	isConstant toColumnTypeName dumpColumnStructure byteSize lowCardinality arrayShingles arrayPartial`)

// surveyedFunctions returns every function that has one right answer.
func surveyedFunctions() []*function.Def {
	var defs []*function.Def
	registry := builtin.Registry()
next:
	for _, name := range registry.Names() {
		for _, prefix := range unsurveyed {
			if strings.HasPrefix(name, prefix) {
				continue next
			}
		}
		if def := registry.Find(name); def.Name() == name && def.Flags&function.Volatile == 0 {
			defs = append(defs, def)
		}
	}
	return defs
}

// call applies a function to arguments of any type, so most such queries are ill-typed.
func (a author) call(def *function.Def) query {
	s := a.table(pick(a.dice, a.tables[:]))
	// Whether a function of a Dynamic gives a Dynamic is decided for each function in ClickHouse.
	s.leaves = slices.DeleteFunc(s.leaves, func(l leaf) bool { return strings.HasPrefix(l.of.name, "Dynamic") })
	arguments := &phrase{}
	for i := range a.between(def.Arity[0], min(def.Arity[1], def.Arity[0]+2)) {
		if i > 0 {
			arguments.add(word(", "))
		}
		if i > 0 && a.oneIn(2) {
			arguments.add(s.fill(a.choose("{#Small}|{#Small}|{#Int}|{#Token}|{#Str}"), 0))
		} else {
			arguments.add(s.expression("Any", 0))
		}
	}
	return query{phrase: compose("SELECT id AS row, tuple(@) AS arguments, "+def.Name()+"(@) AS result FROM @ WHERE id < 60",
		arguments, arguments, s.from)}
}
