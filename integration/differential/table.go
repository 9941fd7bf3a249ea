package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A column draws its values from a small pool, so that groups, joins and predicates find matches.
type column struct {
	name     string
	of       dataType
	pool     []string
	formula  string // of the column id
	computed bool   // MATERIALIZED or ALIAS
	inKey    bool   // of the table, or of an index
	patched  bool   // by a lightweight UPDATE
}

// A table is the generator's picture of one table in ClickHouse.
type table struct {
	name    string
	columns []column // the first is id
	rows    int
	merging bool // FINAL applies
	moved   bool // its first part was written in another zone
	stalled bool // its mutations stay pending
	serial  int  // for names
}

var zonelessTime = regexp.MustCompile(`DateTime(64\(\d\)|[^(6]|$)`)

// hasZonelessTime reports whether the table has a column that ClickHouse's functions read in the server's zone, not the session's.
func (t *table) hasZonelessTime() bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return zonelessTime.MatchString(c.of.name) })
}

func (t *table) freshName(prefix string) string {
	t.serial++
	return fmt.Sprint(prefix, t.serial)
}

func newColumn(d dice, name string, of dataType) column {
	c := column{name: name, of: of, pool: make([]string, d.between(2, 24))}
	for i := range c.pool {
		c.pool[i] = of.value(d)
	}
	hash := fmt.Sprintf("cityHash64(id, %d)", d.IntN(1000))
	place := fmt.Sprintf("1 + %s %% %d", hash, len(c.pool))
	switch d.IntN(5) {
	case 0, 1: // runs, which skip indexes can tell apart
		place = fmt.Sprintf("1 + intDiv(id, %d) %% %d", d.between(2, 40), len(c.pool))
	case 2: // mostly the default, which is stored sparse
		if !strings.Contains(of.name, "Enum") {
			place = fmt.Sprintf("if(intHash32(%s) %% 20 = 0, %s, 99)", hash, place)
		}
	}
	c.formula = fmt.Sprintf("CAST($$[%s]$$ AS Array(%s))[%s]", strings.Join(c.pool, ","), of.name, place)
	if of.kind == kindString && d.oneIn(5) {
		c.formula = fmt.Sprintf("concat(%s, if(id %% 3 = 0, '', toString(id %% 700)))", c.formula)
	}
	return c
}

func (c column) definition(d dice) string {
	if d.oneIn(3) {
		return fmt.Sprintf("%s %s CODEC(%s)", c.name, c.of.name, d.choose(c.of.codecs))
	}
	return c.name + " " + c.of.name
}

// newTable returns a table and the statement that creates it.
func newTable(d dice, name string) (*table, string) {
	t := &table{name: name, columns: []column{{name: "id", of: uint32Type, formula: "id", inKey: true}}}
	t.add(d, pick(d, commonTypes[:3]))
	t.add(d, stringType)
	if d.oneIn(2) {
		t.add(d, timeType)
	}
	for range d.between(3, 8) {
		t.add(d, randomType(d, 2))
	}
	if d.oneIn(6) {
		for _, field := range []string{"`n.a`", "`n.b`"} {
			c := newColumn(d, field, arrayOf(pick(d, commonTypes)))
			c.formula, c.inKey = "arrayResize("+c.formula+", id % 3)", true
			t.columns = append(t.columns, c)
		}
	}
	partition := ""
	if d.oneIn(2) {
		partition = "PARTITION BY " + t.key(d, partitionKeys) + " "
	}
	var order []string
	if c := t.columns[3]; c.of.kind == kindTime && d.oneIn(2) {
		order, t.columns[3].inKey = []string{d.choose("toDate|toStartOfDay|toStartOfHour") + "(" + c.name + ")"}, true
	}
	for range d.IntN(4) {
		if key := t.key(d, sortingKeys); !slices.Contains(order, key) {
			order = append(order, key)
		}
	}
	if len(order) > 0 && d.oneIn(8) {
		order[d.IntN(len(order))] += " DESC"
	}
	engine := "MergeTree"
	if len(order) > 0 && d.oneIn(3) {
		engine, t.merging = t.mergingEngine(d), true
	}
	var elements []string
	for _, c := range t.columns {
		elements = append(elements, c.definition(d))
	}
	if !t.merging && d.oneIn(10) {
		elements = append(elements, fmt.Sprintf("PROJECTION p (SELECT id, %[1]s ORDER BY %[1]s)", t.key(d, map[kind]string{kindInt: "@"})))
	}
	for range d.IntN(5) {
		elements = append(elements, t.index(d))
	}
	return t, fmt.Sprintf("CREATE TABLE %s (\n  %s\n) ENGINE = %s %sORDER BY (%s)\nSETTINGS %s",
		name, strings.Join(elements, ",\n  "), engine, partition, strings.Join(order, ", "), partSettings(d))
}

func (t *table) add(d dice, of dataType) {
	t.columns = append(t.columns, newColumn(d, t.freshName(t.name), of))
}

// mergingEngine adds the columns that the engine needs.
func (t *table) mergingEngine(d dice) string {
	add := func(name, typeName, values string) {
		c := newColumn(d, t.name+name, scalar(typeName, kindInt, generalCodecs, among(values)))
		c.formula = fmt.Sprintf("[%s][1 + cityHash64(id, '%s') %% %d]", strings.Join(c.pool, ","), name, len(c.pool))
		c.inKey = true
		t.columns = append(t.columns, c)
	}
	add("_sign", "Int8", "1|1|-1")
	add("_version", "UInt16", "1|2|3")
	add("_gone", "UInt8", "0|0|1")
	add("_most", "SimpleAggregateFunction(max, Int32)", "-1|0|4|9")
	state := composite("AggregateFunction(sum, UInt32)", kindState, nil, member{"finalizeAggregation(%s)", uint32Type})
	t.columns = append(t.columns, column{name: t.name + "_sum", of: state, formula: "initializeAggregation('sumState', id)", inKey: true})
	return strings.ReplaceAll(d.choose("ReplacingMergeTree|ReplacingMergeTree(@_version)|ReplacingMergeTree(@_version, @_gone)|"+
		"CollapsingMergeTree(@_sign)|VersionedCollapsingMergeTree(@_sign, @_version)|SummingMergeTree(@_sign)|"+
		"AggregatingMergeTree"), "@", t.name)
}

// Keys and indexes by the kind of their column, which "@" stands for.
var (
	partitionKeys = map[kind]string{
		kindInt: "@ % 3|@ > 5|intHash32(@) % 4|(@ % 2, @ > 9)", kindString: "length(@) % 3|substring(@, 1, 1)", kindBool: "@", kindAtom: "@",
		kindDate: "toYYYYMM(@)|toYear(@)|toMonday(@)|@", kindTime: "toYYYYMM(@)|toDate(@)|toStartOfQuarter(@)",
	}
	sortingKeys = map[kind]string{
		kindInt: "@|@|@|intDiv(@, 10)|negate(@)|@ % 5|intHash32(@)", kindString: "@|@|@|lower(@)|length(@)|cityHash64(@)",
		kindDate: "@|@|toStartOfMonth(@)|toYYYYMM(@)", kindTime: "@|@|toDate(@)|toStartOfHour(@)|toUnixTimestamp(@)",
		kindFloat: "@", kindDecimal: "@", kindWide: "@", kindBool: "@", kindAtom: "@", kindInts: "@|length(@)",
	}
	skipIndexes = map[kind]string{
		kindInt: plainIndexes + "|@ TYPE bloom_filter(0.01)|(@, id) TYPE minmax|@ % 7 TYPE set(4)",
		kindString: plainIndexes + "|@ TYPE bloom_filter|@ TYPE tokenbf_v1(128, 2, 0)|@ TYPE ngrambf_v1(2, 256, 2, 1)|" +
			"lower(@) TYPE ngrambf_v1(3, 256, 2, 0)|@ TYPE text(tokenizer = splitByNonAlpha)",
		kindFloat: plainIndexes + "|@ TYPE bloom_filter", kindDecimal: plainIndexes, kindBool: plainIndexes,
		kindWide: plainIndexes + "|@ TYPE bloom_filter", kindAtom: plainIndexes + "|@ TYPE bloom_filter",
		kindDate: plainIndexes + "|@ TYPE bloom_filter", kindTime: plainIndexes + "|toDate(@) TYPE minmax|toHour(@) TYPE set(0)",
		kindInts: "@ TYPE bloom_filter|@ TYPE set(5)", kindStrings: "@ TYPE bloom_filter|@ TYPE tokenbf_v1(128, 2, 0)",
		kindMap: "mapKeys(@) TYPE bloom_filter",
	}
)

const plainIndexes = "@ TYPE minmax|@ TYPE minmax|@ TYPE set(0)|@ TYPE set(3)"

// key applies one of the forms to a column that has some. The column id always does.
func (t *table) key(d dice, forms map[kind]string) string {
	for {
		c := &t.columns[d.IntN(len(t.columns))]
		if form, ok := forms[c.of.kind]; ok {
			c.inKey = true
			return strings.ReplaceAll(d.choose(form), "@", c.name)
		}
	}
}

func (t *table) index(d dice) string {
	return fmt.Sprintf("INDEX %s %s GRANULARITY %s", t.freshName("i"), t.key(d, skipIndexes), d.choose("1|1|2|5"))
}

func partSettings(d dice) string {
	settings := []string{
		"allow_nullable_key = 1, allow_experimental_reverse_key = 1, allow_suspicious_indices = 1",
		"enable_block_number_column = 1, enable_block_offset_column = 1",
		"index_granularity = " + d.choose("3|4|8|8|16|61|256|8192"),
		"min_bytes_for_wide_part = " + d.choose("0|0|3000|10000000"),
	}
	for _, choices := range []string{
		"index_granularity_bytes = 1024|index_granularity_bytes = 4000",
		"min_compress_block_size = 1|min_compress_block_size = 200, max_compress_block_size = 500",
		"ratio_of_defaults_for_sparse_serialization = 0.1|ratio_of_defaults_for_sparse_serialization = 1",
		"compress_marks = 0|compress_primary_key = 0",
		"string_serialization_version = 'single_stream'|serialization_info_version = 'basic'",
		"nullable_serialization_version = 'allow_sparse'|nullable_serialization_version = 'basic'",
		"write_marks_for_substreams_in_compact_parts = 0|use_compact_variant_discriminators_serialization = 0",
		"object_serialization_version = 'v2'|dynamic_serialization_version = 'v2'|object_shared_data_serialization_version = 'map'|" +
			"object_shared_data_serialization_version_for_zero_level_parts = 'advanced'",
		"max_file_name_length = 8|add_minmax_index_for_numeric_columns = 1",
	} {
		if d.oneIn(4) {
			settings = append(settings, d.choose(choices))
		}
	}
	return strings.Join(settings, ", ")
}
