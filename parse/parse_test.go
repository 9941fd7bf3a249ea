package parse

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
)

func TestSyntaxErrorsSayWhereAndWhat(t *testing.T) {
	for sql, want := range map[string]string{
		"":                             `line 1, column 1: expected a statement, such as SELECT, found the end`,
		"SELECT a,\r\n  'é' +\r\n  )":  `line 3, column 3: expected an expression, found ")"`,
		"SELECT 'é', f(1 2)":           `line 1, column 17: expected "," or ")", found "2"`,
		"SELECT FROM t":                `line 1, column 8: expected an expression, found "FROM"`,
		"SELECT 1 FROM t JOIN u":       `line 1, column 23: expected ON or USING, found the end`,
		"SELECT 1 FROM t ORDER a":      `line 1, column 23: expected BY, found "a"`,
		"SELECT INTERVAL 1 fortnight":  `line 1, column 19: expected a unit of time, found "fortnight"`,
		"SELECT 'open":                 `line 1, column 8: the quote is not closed`,
		"SELECT 1; SELECT 2":           `line 1, column 11: expected one statement only, found "SELECT"`,
		"SELECT f(1 -> 2)":             `line 1, column 10: the parameters of a lambda must be names`,
		"SELECT $0":                    `line 1, column 8: expected the number of an argument, counted from $1, found "$0"`,
		"CREATE TABLE t (a Int8 b, c)": `line 1, column 24: expected "," or ")", found "b"`,
	} {
		if _, err := Parse(sql); err == nil || err.Error() != "syntax error at "+want {
			t.Errorf("%q:\n got %v\nwant %s", sql, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	const n = MaxDepth + 1
	for name, sql := range map[string]string{
		"size":        "SELECT 1" + strings.Repeat(" ", MaxSize),
		"parentheses": "SELECT " + strings.Repeat("(", n),
		"queries":     strings.Repeat("(", n),
		"subqueries":  strings.Repeat("SELECT * FROM (", n),
		"prefixes":    "SELECT " + strings.Repeat("NOT ", n),
		"sum":         "SELECT 1" + strings.Repeat("+1", n),
		"nested sums": "SELECT (1" + strings.Repeat("+1", n/2) + ")" + strings.Repeat("+1", n/2),
		"subscripts":  "SELECT a" + strings.Repeat("[1]", n),
		"joins":       "SELECT 1 FROM t" + strings.Repeat(", t", n),
		"unions":      "SELECT 1" + strings.Repeat(" UNION ALL SELECT 1 EXCEPT SELECT 1", n),
		"types":       "SELECT a::" + strings.Repeat("Array(", n),
		"explains":    strings.Repeat("EXPLAIN ", n),
		"betweens":    "SELECT a" + strings.Repeat(" BETWEEN 1 AND 2", 40),
		"intervals":   "SELECT " + strings.Repeat("interval + ", 40) + "1",
	} {
		if _, err := Parse(sql); !errors.Is(err, errs.ErrLimit) {
			t.Errorf("%s: got %v, want a limit", name, err)
		}
	}
}

func TestLongChainsAreFlat(t *testing.T) {
	const n = 50_000
	for _, sql := range []string{"a" + strings.Repeat(" OR a = 1", n-1), "(1" + strings.Repeat(",1", n-1) + ")"} {
		if e, err := Expression(sql); err != nil || len(Children(e)) != n {
			t.Errorf("%.20s: got %d children and %v", sql, len(Children(e)), err)
		}
	}
	union := mustParse(t, "SELECT 1"+strings.Repeat(" UNION ALL SELECT 1", 2*MaxDepth)).Statement.(*SetOperation)
	if len(union.Queries) != 2*MaxDepth+1 {
		t.Errorf("got %d queries", len(union.Queries))
	}
}

// These are spellings that ClickHouse lacks or prints in its own way.
func TestSpellings(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT ? ? ? : ?, a \? 1 : 2 LIMIT ? OFFSET ?`:          "SELECT if(?, ?, ?), if(a, 1, 2) LIMIT ?, ?",
		"SELECT a ? 1 : b ? 2 : 3, INTERVAL ? DAY":               "SELECT if(a, 1, if(b, 2, 3)), toIntervalDay(?)",
		"SELECT a COLLATE nocase = b FROM t LOCK IN SHARE MODE":  "SELECT collate(a, 'nocase') = b FROM t FOR SHARE",
		"SELECT j.^a.b, j.a.:Int64, j.a[][].b, @@session.x":      "SELECT j.^`a`.b, j.a.:`Int64`, j.a.:`Array(Array(JSON))`.b, globalVariable('x') AS `@@session.x`",
		"SELECT * EXCEPT STRICT a APPLY f(1) APPLY x -> x":       "SELECT * EXCEPT STRICT (a) APPLY (f(1)) APPLY (x -> x)",
		"SELECT * EXCEPT (SELECT 1) INTERSECT ALL SELECT 2":      "SELECT * EXCEPT (SELECT 1 INTERSECT ALL SELECT 2)",
		"SELECT ((SELECT 1) UNION (SELECT 2)), ((SELECT 1) + 1)": "SELECT (SELECT 1 UNION SELECT 2), (SELECT 1) + 1",
		"WITH w (a) AS (SELECT 1) FROM w SELECT a ORDER BY ALL":  "WITH w (a) AS (SELECT 1) SELECT a FROM w ORDER BY ALL ASC",
		"SELECT _a > ALL([1]), date_add(d, INTERVAL 1 DAY)":      "SELECT arrayAll(_a_ -> (_a > _a_), [1]), plus(d, toIntervalDay(1))",
	} {
		if got := formatStatement(mustParse(t, sql).Statement, OneLine); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	const sql = "SELECT ?, '?', $2, @a, {b: Array( String )}, interval + ? /* ? */, {c:Identifier} FROM {d:Identifier}.t"
	parsed, err := ParseWithNames(sql, map[string]string{"d": "my db"})
	if err != nil {
		t.Fatal(err)
	}
	want := []*Placeholder{
		{Kind: Positional, Ordinal: 1}, {Kind: Numbered, Ordinal: 2}, {Kind: Named, Name: "a"},
		{Kind: Typed, Name: "b", Type: "Array(String)"}, {Kind: Positional, Ordinal: 2},
		{Kind: Typed, Name: "c", Type: "Identifier"}, {Kind: Typed, Name: "d", Type: "Identifier"},
	}
	if !reflect.DeepEqual(parsed.Placeholders, want) {
		t.Errorf("got %d placeholders, or the wrong ones", len(parsed.Placeholders))
	}
	if got := formatStatement(parsed.Statement, OneLine); !strings.HasSuffix(got, "`{c:Identifier}` FROM `my db`.t") {
		t.Errorf("got %s", got)
	}
}

func TestStatements(t *testing.T) {
	one, table := numberLiteral("1"), TableName{Database: "d", Table: "t"}
	query := &Select{Columns: []Expr{one}}
	for sql, want := range map[string]Statement{
		"explain SELECT 1":                      &Explain{Kind: "PLAN", Statement: query},
		"EXPLAIN QUERY TREE a = 1 SELECT 1":     &Explain{Kind: "QUERY TREE", Options: []Setting{{"a", one}}, Statement: query},
		"SHOW DATABASES":                        &Show{},
		"SHOW TABLES IN d NOT LIKE 'a' LIMIT 1": &Show{Kind: ShowTables, From: TableName{Database: "d"}, Like: operation("notLike", ident("name"), stringLiteral("a")), Limit: one},
		"SHOW FULL COLUMNS FROM t FROM d":       &Show{Kind: ShowColumns, Full: true, From: table},
		"SHOW CREATE d.t":                       &ShowCreate{Kind: TableObject, Name: table},
		"DESC TABLE d.t":                        &Describe{&Table{Name: table}},
		"DESCRIBE SELECT 1":                     &Describe{&Table{Query: query}},
		"EXISTS DATABASE d":                     &Exists{Kind: DatabaseObject, Name: TableName{Database: "d"}},
		"USE database":                          &Use{"database"},
		"SET a = 1, b = DEFAULT":                &Set{[]Setting{{"a", one}, {"b", nil}}},
		"CHECK TABLE d.t PARTITION ID 'all'":    &CheckTable{Name: table, PartitionID: "all"},
		"CREATE TEMPORARY INDEX i ON d.t (n.a)": &CreateIndex{Name: "i", Table: table, Column: "n.a"},
		"DROP TEMPORARY INDEX IF EXISTS i":      &DropIndex{Name: "i", IfExists: true},
		"START TRANSACTION":                     &Transaction{Verb: "BEGIN"},
		"ROLLBACK TO SAVEPOINT s":               &Transaction{Verb: "ROLLBACK", Savepoint: "s"},
		"INSERT INTO d.t (a, b) VALUES (1, DEFAULT) (1, {1: 1})": &Insert{
			Table: table, Columns: []string{"a", "b"}, Rows: [][]Expr{{one, nil}, {one, call("map", one, one)}},
		},
		"INSERT INTO d.t SELECT 1":       &Insert{Table: table, Query: query},
		"INSERT INTO t FORMAT CSV 1,\"":  &Insert{Table: TableName{Table: "t"}, Format: "CSV", Data: `1,"`},
		"INSERT INTO d.t":                &Insert{Table: table},
		"INSERT INTO t FROM INFILE 'x'":  &Write{"INSERT"},
		"alter user u identified by 'x'": &Write{"ALTER"},
		"DROP INDEX i ON d.t":            &Alter{Write: Write{"DROP"}, Table: table, Commands: []Command{{Verb: "DROP", Object: "INDEX", Name: "i"}}},
		"alter table d.t on cluster c (modify setting a = 1), drop part ?": &Alter{Write: Write{"ALTER"}, Table: table, Cluster: "c", Commands: []Command{
			{Verb: "MODIFY", Object: "SETTING", Storage: Storage{Settings: []Setting{{"a", one}}}},
			{Verb: "DROP", Object: "PARTITION", Partition: &Partition{PartName, &Placeholder{Ordinal: 1}}},
		}},
		"CREATE DICTIONARY d.t (a Int8) LAYOUT(x)": &CreateDictionary{Definition{Name: table}, "(a Int8) LAYOUT(x)"},
		"CREATE TABLE d.t (index Int8 NULL PRIMARY KEY, b Int8 NOT NULL)": &CreateTable{
			Definition: Definition{Name: table},
			Schema:     Schema{Columns: []ColumnDef{{Name: "index", Type: "Nullable(Int8)"}, {Name: "b", Type: "Int8"}}},
			Storage:    Storage{PrimaryKey: call("tuple", ident("index"))},
		},
		"CREATE MATERIALIZED VIEW d.t REFRESH EVERY 1 DAY APPEND TO d.t DEFINER = u SQL SECURITY DEFINER AS SELECT 1 COMMENT 'c'": &CreateView{
			Definition: Definition{Name: table, Comment: "c"}, Materialized: true, Refresh: "EVERY 1 DAY APPEND",
			To: table, Security: "DEFINER = u SQL SECURITY DEFINER", Query: query,
		},
	} {
		if got := mustParse(t, sql).Statement; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", sql, got, want)
		}
	}
}

func TestDescendingTupleIsOneKeyElement(t *testing.T) {
	for key, want := range map[string][]bool{
		"(a, b)": nil, "(a, b DESC)": {false, true}, "tuple(a DESC)": {true}, "a DESC": {true}, "(a, b) DESC": {true},
	} {
		table := mustParse(t, "CREATE TABLE t ENGINE = MergeTree ORDER BY "+key).Statement.(*CreateTable)
		if !reflect.DeepEqual(table.Descending, want) || want != nil && len(KeyElements(table.OrderBy)) != len(want) {
			t.Errorf("%s: got %s with %v", key, Format(table.OrderBy), table.Descending)
		}
	}
}

func TestWhatSurroundsAStatement(t *testing.T) {
	const text = "SELECT ';'\nFORMAT TSV SETTINGS a = 1"
	parsed, err := Parse("\uFEFF-- first\n" + text + ";;")
	if err != nil || parsed.Text != text || parsed.Format != "TSV" || len(parsed.Settings) != 1 {
		t.Errorf("got %+v, %v", parsed, err)
	}
}

func TestMutationFile(t *testing.T) {
	const header = "format version: 1\ncreate time: 2026-01-02 03:04:05\ncommands: "
	one := numberLiteral("1")
	for commands, want := range map[string][]Mutation{
		"(RENAME COLUMN `n.a` TO b), (DROP INDEX IF EXISTS i)": {
			{Kind: MutateRenameColumn, Column: "n.a", NewName: "b"}, {Kind: MutateDropIndex, Index: "i"},
		},
		`UPDATE a = \'x\\\'\', b = 1 IN PARTITION ID \'7\' WHERE 1, DELETE WHERE 1`: {
			{Kind: MutateUpdate, Assignments: []Assignment{{"a", stringLiteral("x'")}, {"b", one}}, PartitionID: "7", Where: one},
			{Kind: MutateDelete, Where: one},
		},
		"(MODIFY COLUMN `a` Decimal(9, 2) DEFAULT f(1, 2)), (CLEAR COLUMN a IN PARTITION 1)": {
			{Kind: MutateModifyColumn, Column: "a", Type: "Decimal(9, 2)"}, {Kind: MutateClearColumn, Column: "a", Partition: one},
		},
		"(APPLY DELETED MASK), (MATERIALIZE STATISTICS a, b)": {{Kind: "APPLY DELETED MASK"}, {Kind: "MATERIALIZE STATISTICS"}},
	} {
		if got, err := MutationFile(header + commands + "\n"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", commands, got, err, want)
		}
	}
	if _, err := MutationFile("format version: 1\n"); !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %v for a cut file", err)
	}
}

func TestWalkVisitsEveryName(t *testing.T) {
	e, _ := Expression("f(a)(x -> b, * REPLACE c AS r, (SELECT hidden), skip(hidden)) OVER (PARTITION BY d ORDER BY e ROWS g PRECEDING) AS h")
	var names string
	Walk(e, func(e Expr) bool {
		if name, ok := e.(*Ident); ok {
			names += name.Parts[0]
		}
		function, ok := e.(*Call)
		return !ok || function.Name != "skip"
	})
	if names != "abcdeg" {
		t.Errorf("got %s", names)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"expressions", "statements"} {
		for _, c := range readAnswers(f, name).Cases {
			sql, _ := formatRequest(f, c.Query)
			f.Add(sql)
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		parsed, err := Parse(sql)
		if err != nil {
			return
		}
		if again := mustParse(t, parsed.Text); !reflect.DeepEqual(again.Statement, parsed.Statement) {
			t.Errorf("the statement's own text %q gives another tree", parsed.Text)
		}
		formatStatement(parsed.Statement, Indented)
		if query, ok := parsed.Statement.(*Select); ok {
			ColumnName(query.Columns[0])
		}
	})
}

func FuzzMutations(f *testing.F) {
	f.Add("(UPDATE a = 1 IN PARTITION 2 WHERE b), RENAME COLUMN a TO b, MODIFY COLUMN a Int8")
	f.Fuzz(func(t *testing.T, sql string) {
		mutations, _ := Mutations(sql)
		for _, m := range mutations {
			if m.Kind == "" || m.Kind == MutateUpdate && (m.Where == nil || m.Assignments == nil) {
				t.Errorf("got the incomplete command %+v", m)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, sql := range map[string]string{
		"short":   "SELECT id, name FROM users WHERE id = ? AND city IN ('Oslo', 'Rome') ORDER BY name LIMIT 10",
		"long IN": "SELECT 1 WHERE a IN (0" + strings.Repeat(", 12345", 100_000) + ")",
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(sql)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
