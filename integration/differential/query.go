package differential

import (
	"fmt"
	"strings"
)

// A query is a statement with one right answer.
type query struct {
	*phrase
	ordered bool
}

// A source is a FROM clause.
type source struct {
	scope
	from *phrase
	row  string // an expression that no two different rows share
}

// An author writes the queries of one round.
type author struct {
	dice
	tables [2]*table
}

func (a author) query() query {
	var q query
	switch n := a.IntN(27); {
	case n < 4:
		q = a.selection(a.source())
	case n < 7:
		q = a.filtered()
	case n < 10:
		q = a.sorted(a.source())
	case n < 15:
		q = a.grouped(a.source())
	case n < 16:
		s := a.source()
		q.phrase = compose("SELECT DISTINCT @ AS r0@ FROM @@", s.expression("Key", 1), optional(", @ AS r1", s.expression("Key", 1)), s.from, a.where(s))
	case n < 18:
		q = a.windowed(a.source())
	case n < 20:
		q = a.combined()
	case n < 22:
		q = a.refiltered()
	case n < 25:
		q = a.sought()
	case n < 26:
		q = a.groupedByFloat()
	default:
		q = a.shaped()
	}
	if a.oneIn(6) {
		choices := "join_use_nulls = 1|join_use_nulls = 1|group_by_use_nulls = 1|final = 1|transform_null_in = 1"
		if !a.tables[0].hasZonelessTime() && !a.tables[1].hasZonelessTime() {
			choices += "|session_timezone = 'America/New_York'"
		}
		q.add(optional(" SETTINGS " + a.choose(choices)))
	}
	return q
}

func (a author) tableName(t *table, alias string) *phrase {
	if t.merging && a.oneIn(2) {
		return compose(t.name+alias+"@", optional(" FINAL"))
	}
	return word(t.name + alias)
}

func (a author) table(t *table) source {
	return source{newScope(a.dice, t, "", true), a.tableName(t, ""), "id"}
}

func (a author) source() source {
	t := pick(a.dice, a.tables[:])
	switch a.IntN(10) {
	case 0, 1:
		return a.joined()
	case 2:
		return a.unfolded(a.table(t))
	case 3:
		inner := a.table(t)
		s := source{scope: newScope(a.dice, t, "", false), row: "id"}
		s.leaves = append(s.leaves, leaf{sql: "derived", of: int64Type})
		s.from = compose("(SELECT *, @ AS derived FROM @@@)", inner.expression(kindInt, 2), inner.from, a.where(inner),
			optional(a.choose("|| ORDER BY id DESC LIMIT 40| ORDER BY id LIMIT 5, 100")))
		return s
	}
	return a.table(t)
}

// unfolded adds an ARRAY JOIN.
func (a author) unfolded(s source) source {
	array, element := s.expression(kindInts, 1), int64Type
	if a.oneIn(2) {
		array, element = s.expression(kindStrings, 1), stringType
	}
	s.from = compose("@ "+a.choose("|LEFT ")+"ARRAY JOIN @ AS element, arrayEnumerate(@) AS place", s.from, array, array)
	l := leaf{sql: "element", of: element}
	s.leaves, s.keys, s.row = append(s.leaves, l, l, l), append(s.keys, l), "(id, place)"
	return s
}

func (a author) joined() source {
	side := func(t *table, alias string) (scope, *phrase) {
		s := newScope(a.dice, t, alias+".", false)
		if t.rows < 400 && !a.oneIn(4) {
			return s, a.tableName(t, " AS "+alias)
		}
		return s, compose("(SELECT * FROM @ WHERE id < 150) AS "+alias, a.tableName(t, ""))
	}
	left, leftFrom := side(a.tables[0], "l")
	right, rightFrom := side(a.tables[1], "r")
	s := source{scope: left.with(right), row: "(ifNull(l.id, 0), ifNull(r.id, 0))"}
	k := pick(a.dice, []kind{kindInt, kindInt, kindString, kindDate})
	on := compose("@ = @", left.expression(k, a.IntN(2)), right.expression(k, a.IntN(2)))
	byFloat := a.oneIn(4)
	if byFloat {
		on = compose("@ = @", left.expression("FloatKey", 0), right.expression("FloatKey", 0))
	}
	how := a.choose("INNER|INNER|LEFT|LEFT|RIGHT|FULL|LEFT SEMI|LEFT ANTI|RIGHT SEMI|RIGHT ANTI|LEFT ANY|ASOF|ASOF LEFT|CROSS")
	switch {
	case how == "CROSS":
		s.from = compose("@ CROSS JOIN (SELECT * FROM "+a.tables[1].name+" WHERE id < 5) AS r", leftFrom)
		return s
	case strings.HasPrefix(how, "ASOF"):
		on = compose("@ AND l.id "+a.choose("<|<=|>|>=")+" r.id", on)
	case how == "LEFT ANY": // any match is the only one
		on = compose("toUInt32(@) = r.id", left.expression(kindInt, 1))
	case (a.oneIn(12) || byFloat && a.oneIn(2)) && how != "RIGHT SEMI": // there ClickHouse repeats a row that meets both conditions
		on.add(optional(" OR l.id = r.id"))
	case a.oneIn(2):
		on.add(optional(" AND @", pick(a.dice, []*phrase{left.predicate(), right.predicate(), word("l.id < r.id"), word("l.id % 2 = r.id % 2")})))
	}
	// Which of its matches a row of a SEMI join gets is left to chance.
	switch how {
	case "LEFT SEMI", "LEFT ANTI":
		s.scope, s.row = left, "l.id"
	case "RIGHT SEMI", "RIGHT ANTI":
		s.scope, s.row = right, "r.id"
	}
	s.from = compose("@ "+how+" JOIN @ ON @", leftFrom, rightFrom, on)
	return s
}

func (a author) where(s source) *phrase {
	if a.oneIn(4) {
		return word("")
	}
	p := compose(" WHERE @", s.expression(kindBool, a.IntN(3)))
	if a.oneIn(8) {
		p.add(optional(a.choose(" AND | OR ")+"@", a.withSubquery(s)))
	}
	p.optional = true
	return p
}

// setKinds are those of a value and of the members of a set that it is sought in.
var setKinds = [][2]kind{
	{kindInt, kindInt}, {kindInt, kindInt}, {kindString, kindString}, {"FloatKey", "FloatKey"}, {"Day", "Day"}, {"Day", "Day"},
	{"Number", "Number"}, {"Number", "Number"}, {"Number", "Number"}, {kindInt, "Day"}, {kindString, kindAtom}, {kindAtom, kindString},
}

// withSubquery returns a condition that compares a value with the rows of another table, often of another type.
func (a author) withSubquery(s source) *phrase {
	other, kinds := a.table(pick(a.dice, a.tables[:])), pick(a.dice, setKinds)
	form := a.choose("@ IN (SELECT @|@ IN (SELECT @|@ NOT IN (SELECT @|@ = ANY (SELECT @|@ != ALL (SELECT @")
	if a.oneIn(6) {
		form, kinds = "@ >= (SELECT max(@)", pick(a.dice, setKinds[:3])
	}
	depth := 1
	if kinds[1] == "FloatKey" || kinds[1] == "Number" {
		depth = 0
	}
	return compose("("+form+" FROM @@))", s.expression(kinds[0], 0), other.expression(kinds[1], depth), other.from, optional(" WHERE @", other.predicate()))
}

// sought puts a set to work, in the indexes or as a value.
func (a author) sought() query {
	s := a.table(pick(a.dice, a.tables[:]))
	return query{phrase: compose(a.choose("SELECT id FROM @ WHERE @|FROM @ SELECT id, @ AS found"), s.from, a.withSubquery(s))}
}

// groupedByFloat counts NaN, 0 and -0 as keys.
func (a author) groupedByFloat() query {
	s := a.source()
	form := a.choose("SELECT @ AS k, count() AS n FROM @@ GROUP BY k|SELECT DISTINCT @ AS k FROM @@|SELECT uniqExact(@) AS n FROM @@|" +
		"SELECT @ AS k, count() AS n FROM @@ GROUP BY k, cityHash64(" + s.row + ") % 2")
	return query{phrase: compose(form, s.expression("FloatKey", 0), s.from, a.where(s))}
}

// columns returns further columns of a result, each with a comma before it.
func (a author) columns(most int, column func() *phrase) *phrase {
	p := &phrase{}
	for i := range a.between(1, most) {
		p.add(optional(fmt.Sprintf(", @ AS r%d", i), column()))
	}
	return p
}

func (a author) selection(s source) query {
	if s.row == "id" && a.oneIn(8) {
		return query{phrase: compose("SELECT * FROM @@", s.from, a.where(s))}
	}
	return query{phrase: compose("SELECT "+s.row+" AS row@ FROM @@", a.columns(5, s.shown), s.from, a.where(s))}
}

// filtered puts the indexes to work.
func (a author) filtered() query {
	s := a.table(pick(a.dice, a.tables[:]))
	return query{phrase: compose("SELECT "+a.choose("count() AS n|count() AS n, sum(id) AS total|min(id) AS least, max(id) AS most")+" FROM @ "+
		a.choose("WHERE|WHERE|WHERE|PREWHERE")+" @", s.from, s.expression(kindBool, a.IntN(3)))}
}

func (a author) direction() string { return a.choose("||| DESC| DESC| NULLS FIRST| DESC NULLS FIRST") }

func (a author) limit() *phrase {
	return optional(a.choose("| LIMIT 1| LIMIT 5| LIMIT 30| LIMIT 7 OFFSET 3"))
}

func (a author) sorted(s source) query {
	order := &phrase{}
	for range a.IntN(3) {
		key := s.expression(pick(a.dice, []kind{"Key", "Key", "Key", kindFloat, kindInts}), a.IntN(2))
		if l := pick(a.dice, s.keys); l.of.scalar && a.oneIn(2) {
			key = word(l.sql)
		}
		order.add(optional("@"+a.direction()+", ", key))
	}
	by := word("")
	if a.oneIn(6) {
		by = optional(" LIMIT 2 BY @", s.expression("Key", 1))
	}
	return query{compose("SELECT "+s.row+" AS row@ FROM @@ ORDER BY @row"+a.choose("| DESC")+"@@",
		a.columns(3, s.shown), s.from, a.where(s), order, by, a.limit()), true}
}

func (a author) grouped(s source) query {
	values := a.columns(4, func() *phrase { return s.fill(strings.ReplaceAll(pick(a.dice, aggregates), "ROW", s.row), a.IntN(2)) })
	if a.oneIn(4) {
		return query{phrase: compose("SELECT count() AS n@ FROM @@", values, s.from, a.where(s))}
	}
	keys, names := &phrase{}, []string{"k0", "k1", "k2"}[:a.between(1, 3)]
	ending, kinds := a.IntN(8), []kind{"Key", "Key", "Key", "Key", "Key", kindStrings}
	for _, name := range names {
		keys.add(compose("@ AS "+name+", ", s.expression(pick(a.dice, kinds), a.IntN(2))))
	}
	list := strings.Join(names, ", ")
	p := compose("SELECT @count() AS n@ FROM @@ GROUP BY "+list, keys, values, s.from, a.where(s))
	switch ending {
	case 0:
		p.add(optional(a.choose(" WITH ROLLUP| WITH CUBE")))
	case 1:
		p.add(optional(" HAVING " + a.choose("n > 1|n % 2 = 0|k0 IS NOT NULL|toString(k0) > '1'")))
	case 2, 3:
		p.add(compose(" ORDER BY "+a.choose("|n DESC, ")+list+a.direction()+"@", a.limit()))
		return query{p, true}
	}
	return query{phrase: p}
}

func (a author) windowed(s source) query {
	column := func() *phrase {
		partition := word("")
		if !a.oneIn(3) {
			partition = optional("PARTITION BY @ ", s.expression("Key", 1))
		}
		if a.oneIn(3) { // with peers
			return compose("@ OVER (@ORDER BY @"+a.direction()+")", s.fill(a.choose("rank()|dense_rank()|count()|sum({Int})|max({Key})"), 1),
				partition, s.expression("Key", 1))
		}
		frame := a.choose("2 PRECEDING AND CURRENT ROW|1 PRECEDING AND 3 FOLLOWING|CURRENT ROW AND 5 FOLLOWING|9 PRECEDING AND 2 PRECEDING")
		return compose("@ OVER (@ORDER BY "+s.row+a.choose("| DESC")+"@)", s.fill(pick(a.dice, windowFunctions), 1),
			partition, optional(pick(a.dice, []string{"", " ROWS BETWEEN " + frame})))
	}
	return query{phrase: compose("SELECT "+s.row+" AS row@ FROM @@", a.columns(3, column), s.from, a.where(s))}
}

// combined is a set operation.
func (a author) combined() query {
	k := pick(a.dice, []kind{kindInt, kindString, kindDate})
	side := func() *phrase {
		s := a.table(pick(a.dice, a.tables[:]))
		value := s.expression(k, 1)
		if k == kindInt { // UInt64 has no type in common with signed integers
			value = compose(a.choose("toInt64|toUInt8|toInt16")+"(@)", value)
		}
		return compose("SELECT @ AS r0, id % 2 AS r1 FROM @@", value, s.from, a.where(s))
	}
	operator := a.choose("UNION ALL|UNION DISTINCT|INTERSECT|EXCEPT|INTERSECT DISTINCT|EXCEPT DISTINCT")
	return query{phrase: compose("SELECT * FROM (@ "+operator+" @)@", side(), side(), optional(a.choose("|| WHERE r1 = 1| WHERE toString(r0) > '1'")))}
}
