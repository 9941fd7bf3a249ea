package index_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/calendar"
)

// A subject is some expressions, and constants to compare them with. Both lists are split at "|".
type subject struct{ expressions, constants string }

var (
	site    = subject{"site|-site|abs(site)|site + 1|site % 2|toUInt8(site)|toString(site) = '1'|intDiv(site, 2)", "-3|-1|0|1|2|4|9|0.5|255"}
	visitor = subject{"visitor|intDiv(visitor, 10)|visitor * 2|toInt8(visitor)|toFloat64(visitor)", "-100|-20|-1|0|5|17|55|99"}
	id      = subject{"id|id - 100|_part_offset", "0|7|8|23|24|100|319"}
	maybe   = subject{"maybe|ifNull(maybe, 20)|maybe + 1|-maybe|coalesce(maybe, -1)", "0|2|12|16|20|37|63|NULL"}
	ratio   = subject{"ratio|-ratio|ratio * 0|1 / ratio|floor(ratio)|abs(ratio)", "0|-0.|-20.1|5|55|inf|-inf|nan"}
	tree    = subject{"tree|lower(tree)|substring(tree, 1, 3)", "''|'ash'|'ashen'|'b'|'fir%'|'fir_1'|'élm'"}
	moment  = subject{"moment|toStartOfHour(moment)|toStartOfDay(moment)|toDateTime(moment) + 3600",
		"toDateTime(1706572800)|toDateTime(1706724000)|toDateTime(1706725200)|toDateTime(1706745600)|toDateTime(1706904000)"}
	day     = subject{"toDate(moment)|toStartOfMonth(moment)|toMonday(moment)", "'2024-01-29'|'2024-01-31'|'2024-02-01'|'2024-02-03'"}
	clock   = subject{"toHour(moment)|toDayOfMonth(moment)|toYYYYMM(moment)", "0|1|3|20|31|202401|202402"}
	seconds = subject{"moment|intDiv(moment, 2) * 2", "1706572800|1706724000|1706725200|1706745600|1706904000"}
	element = subject{"tags[1]|tags[2]|labels['k1']|labels['k3']", "''|'t9'|'t10'|'v2'|'v7'"}
)

const (
	searches = `hasToken(message, 'ok')|hasToken(message, 'req57')|message LIKE '%lock, r%'|message LIKE 'ash %'|message LIKE '%r\\_1 req5_: %'` +
		`|message NOT LIKE '%: ok%'|endsWith(message, 'k ещё')|startsWith(message, 'ashe')|match(message, 'req1.: ok$')|has(tags, 't9')` +
		`|hasAny(tags, ['t1', 't50'])|hasAll(tags, ['t9', 't10'])|indexOf(tags, 't9') < 2|message IN ('ash req1: ok', '')`
	prefixes = `tree LIKE 'ash%'|tree NOT LIKE 'fir%'|tree LIKE 'fir\\%%'|tree LIKE 'a%n'|startsWith(tree, 'c')|empty(tree)|match(tree, '^b')` +
		`|(tree, maybe) IN (('ash', 0), ('cedar', 7), ('', NULL))|nullIn(maybe, (NULL, 3))|notNullIn(maybe, (2, 3))|ratio|maybe`
	pairs = `(site, visitor) IN ((0, 5), (1, 17), (3, -90))|(visitor, site) NOT IN ((17, 1))|(site, visitor) <= (1, 17)|(site, id) != (0, 130)|site`
)

type generator struct {
	*rand.Rand
	subjects []subject
	atoms    string
}

func (g generator) pick(list string) string {
	items := strings.Split(list, "|")
	return items[g.IntN(len(items))]
}

func (g generator) condition(depth int) string {
	switch choice := g.IntN(10); {
	case depth > 0 && choice < 5:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), g.pick("AND|AND|OR"), g.condition(depth-1))
	case depth > 0 && choice < 7:
		return "(NOT " + g.condition(depth-1) + ")"
	case g.atoms != "" && g.IntN(3) == 0:
		return "(" + g.pick(g.atoms) + ")"
	}
	s := g.subjects[g.IntN(len(g.subjects))]
	e, _, _ := strings.Cut(s.expressions, "|")
	if g.IntN(2) == 0 {
		e = "(" + g.pick(s.expressions) + ")"
	}
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("(%s %s)", e, g.pick("IS NULL|IS NOT NULL"))
	case 1, 2:
		return fmt.Sprintf("(%s %s (%s, %s))", e, g.pick("IN|NOT IN"), g.pick(s.constants), g.pick(s.constants))
	}
	return fmt.Sprintf("(%s %s %s)", e, g.pick("=|=|!=|<|<=|>|>="), g.pick(s.constants))
}

// TestRandomConditions holds the indexes against a query that can use none, since it only projects the condition.
func TestRandomConditions(t *testing.T) {
	const rounds = 70
	keys, known, unknown := open(t, "keys", calendar.UTC), open(t, "zones", loadZone(t, "Asia/Kathmandu")), open(t, "zones", nil)
	unknown.run("SET session_timezone = 'UTC'")
	temporary := open(t, "skipping", calendar.UTC)
	for _, column := range []string{"id", "site", "tree", "maybe", "ratio", "tags"} {
		temporary.run(fmt.Sprintf("CREATE TEMPORARY INDEX by_%s ON skipping (%[1]s)", column))
	}
	times := []subject{moment, day, clock}
	for seed, c := range []struct {
		db       db
		table    string
		subjects []subject
		atoms    string
	}{
		{keys, "sorted", []subject{site, visitor, id}, pairs},
		{keys, "reversed", []subject{site, maybe, id}, ""},
		{keys, "odd_keys", []subject{tree, maybe, ratio}, prefixes},
		{keys, "floats", []subject{ratio}, "ratio|isNaN(ratio)"},
		{keys, "computed", []subject{moment, day, clock, site, visitor}, pairs},
		{keys, "hourly", times, ""},
		{keys, "buckets", []subject{site}, "_partition_id = '0'"},
		{open(t, "skipping", calendar.UTC), "skipping", []subject{id, site, visitor, maybe, ratio, tree, day, moment, element}, searches + "|" + prefixes},
		{temporary, "skipping", []subject{id, site, maybe, ratio, tree, element}, searches},
		{open(t, "words", calendar.UTC), "words", []subject{id}, searches},
		{known, "daily", times, ""}, {unknown, "daily", times, ""},
		{known, "precise", times, ""}, {unknown, "precise", times, ""},
		{known, "hourly", times, ""}, {unknown, "hourly", times, ""},
		{known, "monthly", times, ""}, {unknown, "monthly", times, ""},
		{unknown, "counted", []subject{seconds, {"toDate(moment)", day.constants}}, ""},
	} {
		g, pruned := generator{rand.New(rand.NewPCG(uint64(seed), 1)), c.subjects, c.atoms}, 0
		for range rounds {
			condition := g.condition(3)
			want, _ := c.db.run(fmt.Sprintf("SELECT countIf(ifNull(%s AND 1, 0)), sumIf(id, ifNull(%[1]s AND 1, 0)) FROM %s", condition, c.table) + noIndexes)
			query := fmt.Sprintf("SELECT count(), sum(id) FROM %s %s %s AND 1", c.table, g.pick("WHERE|PREWHERE"), condition)
			if g.IntN(4) == 0 {
				query += " SETTINGS " + g.pick("use_partition_pruning|use_primary_key|use_skip_indexes") + " = 0"
			}
			got, granules := c.db.run(query)
			if pruned += min(granules+1, 1); got != want {
				t.Errorf("%s = %s, want %s", query, got, want)
			}
		}
		if pruned < rounds/4 {
			t.Errorf("an index of %s was asked in only %d of %d queries", c.table, pruned, rounds)
		}
	}
}
