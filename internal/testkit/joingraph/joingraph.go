// Package joingraph writes seeded random queries that join several tables, for tests that compare
// their answers across orders, settings and engines.
package joingraph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// sizes differ enough for the order of joins to matter.
var sizes = []int{24_000, 9000, 2000, 300, 40, 5}

// Script returns the statements that make the tables t0, t1 and so on. In each, id is unique,
// and the column for each other table mostly holds one of its ids.
func Script() string {
	var script strings.Builder
	for i, rows := range sizes {
		columns, values := "id UInt32, v Int32, s LowCardinality(String)", "number, cityHash64(number, 90) % 100, char(97 + cityHash64(number, 91) % 5)"
		for j, others := range sizes {
			value := fmt.Sprintf("cityHash64(number, %d, %d) %% %d", i, j, others+others/4)
			kind := []string{"UInt32", "Nullable(UInt32)", "Int64"}[(i+j)%3]
			if kind == "Nullable(UInt32)" {
				value = "nullIf(" + value + ", 3)"
			}
			columns, values = columns+fmt.Sprintf(", k%d %s", j, kind), values+", "+value
		}
		fmt.Fprintf(&script, "CREATE TABLE t%d (%s) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1024;\n", i, columns)
		fmt.Fprintf(&script, "INSERT INTO t%d SELECT %s FROM numbers(%d);\n", i, values, rows)
	}
	return script.String()
}

// A Query has one answer, however it is written.
type Query struct {
	inner      []source // in an order in which each is joined to an earlier one
	outer      []source // joined after those
	conditions []string
	with       string
	grouped    bool
	settings   string
}

type source struct {
	table           int
	from, alias, on string
	kind            string
}

type generator struct {
	*rand.Rand
	Query
	multiplied bool // some join already has many matches for a row
}

// New returns the query of a seed.
func New(seed uint64) Query {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.settings, g.grouped = fmt.Sprintf("join_use_nulls = %d", g.IntN(2)), g.IntN(3) == 0
	g.inner = []source{g.source(g.IntN(3))}
	for range 1 + g.IntN(4) {
		g.inner = append(g.inner, g.joined("INNER"))
	}
	for range g.IntN(3) {
		g.outer = append(g.outer, g.joined(g.choose("LEFT", "LEFT", "LEFT SEMI", "LEFT ANTI", "RIGHT", "FULL")))
	}
	for range g.IntN(4) {
		g.conditions = append(g.conditions, g.condition())
	}
	return g.Query
}

func (g *generator) choose(choices ...string) string { return choices[g.IntN(len(choices))] }

// visible returns the sources whose columns have defined values.
func (q Query) visible() []source {
	return slices.DeleteFunc(slices.Concat(q.inner, q.outer), func(s source) bool { return strings.HasPrefix(s.kind, "LEFT ") })
}

func (g *generator) earlier() source { return g.visible()[g.IntN(len(g.visible()))] }

func (g *generator) source(table int) source {
	s := source{table: table, from: fmt.Sprint("t", table), alias: fmt.Sprint("a", len(g.inner)+len(g.outer))}
	switch {
	case table == 2 && g.IntN(2) == 0:
		g.with = "WITH few AS (SELECT id, max(t2.v) AS v, max(t2.s) AS s, max(t2.k0) AS k0, max(t2.k1) AS k1, max(t2.k2) AS k2, max(t2.k3) AS k3, " +
			"max(t2.k4) AS k4, max(t2.k5) AS k5 FROM t2 WHERE id % 5 = 1 GROUP BY id) "
		s.from = "few"
	case g.IntN(6) == 0:
		s.from = fmt.Sprintf("(SELECT * FROM %[1]s WHERE v < 40 UNION ALL SELECT * FROM %[1]s WHERE v > 55)", s.from)
	}
	return s
}

func (g *generator) joined(kind string) source {
	other, s := g.earlier(), g.source(g.IntN(len(sizes)))
	s.kind, s.on = kind, fmt.Sprintf("%s.k%d = %s.id", other.alias, s.table, s.alias)
	if !g.multiplied && sizes[s.table] < 20*sizes[other.table] && g.IntN(3) == 0 {
		s.on, g.multiplied = fmt.Sprintf("%s.id = %s.k%d", other.alias, s.alias, other.table), true
	}
	if third := g.earlier().alias; g.IntN(3) == 0 {
		s.on += " AND " + fmt.Sprintf(g.choose("%s.s = %s.s", "%s.v < %s.v", "%[1]s.v > 30 AND %[2]s.v != 7"), s.alias, third)
	}
	return s
}

func (g *generator) condition() string {
	a, b, table := g.earlier().alias, g.earlier().alias, g.IntN(len(sizes))
	text := g.choose(
		"{a}.v < {n}", "{a}.s = 'b'", "{a}.id < 30 * {n}", "{a}.k{t} IS NOT NULL", "{a}.k{t} = {b}.k{t}", "ifNull({a}.id, 0) = 0",
		"({a}.s = 'a' AND {b}.v < {n} OR {a}.s = 'c' AND {b}.v > {n})", "({a}.v > 20 AND {b}.s = 'a' OR {a}.v > 20 AND {b}.v < {n})",
		"{a}.k{t} IN (SELECT id FROM t{t} WHERE v < {n})", "{a}.k{t} NOT IN (SELECT id FROM t{t} WHERE v < {n})",
		"{a}.v > (SELECT avg(v) FROM t{t})",
		"EXISTS (SELECT 1 FROM t{t} AS x WHERE x.id = {a}.k{t} AND x.v < {n})",
		"NOT EXISTS (SELECT 1 FROM t{t} AS x WHERE x.id = {a}.k{t} AND x.v > {b}.v)",
		"{a}.v < (SELECT avg(x.v) FROM t{t} AS x WHERE x.k5 = {a}.k5)",
	)
	return strings.NewReplacer("{a}", a, "{b}", b, "{t}", strconv.Itoa(table), "{n}", strconv.Itoa(10+g.IntN(80))).Replace(text)
}

// Written returns the query with JOIN ... ON, in an order without cross products, under some more settings.
func (q Query) Written(settings ...string) string {
	from := q.inner[0].from + " AS " + q.inner[0].alias
	return q.text(from+joins(q.inner[1:]), q.conditions, settings)
}

// Shuffled returns the query with its inner joins as a list in a random order, if it has no others.
func (q Query) Shuffled(random *rand.Rand) string {
	if len(q.outer) > 0 {
		return q.Written()
	}
	var list []string
	conditions := slices.Clone(q.conditions)
	for _, i := range random.Perm(len(q.inner)) {
		if list = append(list, q.inner[i].from+" AS "+q.inner[i].alias); i > 0 {
			conditions = append(conditions, q.inner[i].on)
		}
	}
	return q.text(strings.Join(list, ", "), conditions, nil)
}

func joins(sources []source) (text string) {
	for _, s := range sources {
		text += fmt.Sprintf(" %s JOIN %s AS %s ON %s", s.kind, s.from, s.alias, s.on)
	}
	return text
}

func (q Query) text(from string, conditions, settings []string) string {
	var ids []string
	for _, s := range q.visible() {
		ids = append(ids, fmt.Sprintf("toInt64(ifNull(%s.id, -1))", s.alias))
	}
	results, end := "count() AS n, sum(cityHash64("+strings.Join(ids, ", ")+")) AS rows", ""
	if last := q.visible()[len(q.visible())-1].alias; q.grouped {
		results, end = "ifNull("+last+".s, '?') AS g, count() AS n, sum(a0.v) AS total, min(a0.id) AS least", " GROUP BY g ORDER BY g"
	}
	return fmt.Sprintf("%sSELECT %s FROM %s%s WHERE %s%s SETTINGS %s", q.with, results, from, joins(q.outer),
		strings.Join(append([]string{"1"}, conditions...), " AND "), end, strings.Join(append(settings, q.settings), ", "))
}
