package main

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mergetree/mergetree"
)

// inFolderOf makes a folder of files the working one, and returns the path of the sample shop from there.
func inFolderOf(t *testing.T, files map[string]string) string {
	absolute, err := filepath.Abs(shop)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, contents := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(contents), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return absolute
}

func TestFileJoinsWithWhatTheCommandWrote(t *testing.T) {
	shop := inFolderOf(t, nil)
	for _, name := range []string{"a.csv", "a.tsv.gz", "a.jsonl.zst", "a.json", "a.parquet"} {
		format := map[string]string{"a.csv": " FORMAT CSVWithNames", "a.tsv.gz": " FORMAT TSVWithNames"}[name]
		written := try(t, "query", shop, "SELECT number + 7 AS id, ['x', 'y'] AS tags FROM numbers(2)"+format, "--output", name)
		read := try(t, "query", shop, "SELECT email, tags[2] FROM users JOIN file('"+name+"') AS f ON users.id = f.id ORDER BY email")
		if got := read.out.String(); got != "user_7@example.com\ty\nuser_8@example.com\ty\n" {
			t.Errorf("%s: got %q, %s%s", name, got, &written.err, &read.err)
		}
	}
}

func TestFileAndParameters(t *testing.T) {
	shop := inFolderOf(t, map[string]string{
		"1.csv": "n,s\n1,a\n", "2.csv": "s,n\nb,2\n", "plain.txt": "3,c", "bad.tsv": "1\n2\nx\n", "cut.csv.gz": "\x1f\x8b\x08", "plain.csv.gz": "1,a",
	})
	try(t, "query", shop, "SELECT if(number = 1, NULL, number + 5) AS n FROM numbers(3)", "--output", "nulls.parquet")
	for _, c := range []struct {
		sql      string
		flags    []string
		out, err string
	}{
		{sql: "SELECT * FROM file('?.csv')", out: "1\ta\n2\tb\n"},
		{sql: "DESCRIBE file('1.csv')", out: "n\tNullable(Int64)\t\t\t\t\t\ns\tNullable(String)\t\t\t\t\t\n"},
		{sql: "SELECT toTypeName(n), s FROM file('plain.txt', CSV, 'n UInt8, s String')", out: "UInt8\tc\n"},
		{sql: "WITH f AS (FROM file({path:String}) SELECT n) SELECT count() FROM users WHERE id IN f", flags: []string{"--param_path", "1.csv"}, out: "1\n"},
		{sql: "SELECT * FROM file('nulls.parquet', Parquet, 'n String, other UInt8')", out: "5\t0\n\t0\n7\t0\n"},
		{sql: "SELECT count() FROM file('nulls.parquet')", out: "3\n"},
		{sql: "SELECT n FROM file('bad.tsv', TSV, 'n UInt8')", err: `bad.tsv: line 3: column n: "x" is no UInt8`},
		{sql: "SELECT * FROM file('plain.txt')", err: "plain.txt: its extension names no format"},
		{sql: "SELECT * FROM file('cut.csv.gz')", err: "cut.csv.gz: unexpected EOF"},
		{sql: "SELECT * FROM file('plain.csv.gz')", err: "plain.csv.gz: it is not compressed"},
		{sql: "SELECT * FROM file('*.json')", err: "no file matches *.json"},
		{sql: "SELECT * FROM file('.', CSV)", err: "is a directory"},
		{
			sql:   "SELECT {s:String}, {Big_1:Array(String)}, {none:Nullable(UInt8)}; SELECT count() FROM {t:Identifier} WHERE id < {n:Int8}",
			flags: []string{`--param_s=it's\t1`, "--param_Big_1", "['a\\'']", `--param_none=\N`, "--param_t=users", "--param_n", "-1", "--param_unused=1"},
			out:   "it\\'s\\t1\t['a\\'']\t\\N\n0\n",
		},
		{sql: "SELECT {n:UInt8}", err: "give it one with --param_n"},
		{sql: "SELECT {n:UInt8}", flags: []string{"--param_n=1 OR 1"}, err: "1 OR 1"},
	} {
		r := try(t, append([]string{"query", shop, c.sql}, c.flags...)...)
		if r.out.String() != c.out || !strings.Contains(r.err.String(), c.err) || (r.status == 0) != (c.err == "") {
			t.Errorf("%s: got %q, %q", c.sql, &r.out, &r.err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const csv, json = "id,name\n1,\"Café, \"\"A\"\"\"\n2,it's\n", "[\n {\"id\": 1, \"name\": \"Café, \\\"A\\\"\"},\n {\"id\": 2, \"name\": \"it's\"}\n]\n"
	files := map[string]string{}
	for extension, text := range map[string]string{".CSV": csv, ".json": json} {
		windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		files["windows"+extension], files["mac"+extension], files["unended"+extension] = windows, strings.ReplaceAll(text, "\n", "\r"), strings.TrimSpace(text)
		files["le"+extension] = string(must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))))
		files["be"+extension] = string(must(binary.Append(nil, binary.BigEndian, utf16.Encode([]rune(windows)))))
	}
	shop := inFolderOf(t, files)
	for name := range files {
		if r := try(t, "query", shop, "SELECT id + 1, name FROM file('"+name+"') FORMAT TSVRaw"); r.out.String() != "2\tCafé, \"A\"\n3\tit's\n" {
			t.Errorf("%s: got %q, %q", name, &r.out, &r.err)
		}
	}
}

func TestOnlyTheCommandsOwnStatementReadsFiles(t *testing.T) {
	const secret = "(SELECT max(c1) FROM file('secret.csv'))"
	inFolderOf(t, map[string]string{
		"secret.csv":                             "42",
		"data/metadata/default/v.sql":            "ATTACH VIEW v (n Nullable(Int64)) AS SELECT " + secret + " AS n",
		"data/metadata/default/t.sql":            "ATTACH TABLE t (k UInt8, n Nullable(Int64) ALIAS " + secret + ") ENGINE = MergeTree ORDER BY k",
		"data/metadata/default/d.sql":            "ATTACH DICTIONARY d (k UInt64, n Int64) PRIMARY KEY k SOURCE(CLICKHOUSE(QUERY $$SELECT 1 AS k, " + secret + " AS n$$)) LIFETIME(0) LAYOUT(HASHED())",
		"data/user_defined/function_f.sql":       "CREATE FUNCTION f AS () -> " + secret,
		"data/data/default/t/format_version.txt": "1",
	})
	if r := try(t, "query", "data", "SELECT "+secret); r.out.String() != "42\n" {
		t.Fatalf("got %q, %q", &r.out, &r.err)
	}
	for _, stored := range []string{"n FROM v", "n FROM t", "n FROM merge('^v$')", "dictGet('d', 'n', 1)", "f()"} {
		r := try(t, "query", "data", "SELECT "+secret+", "+stored)
		if r.out.Len() > 0 || !strings.Contains(r.err.String(), "table function file") {
			t.Errorf("%s: got %q, %q", stored, &r.out, &r.err)
		}
	}
	db, err := sql.Open("mergetree", "data")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("SELECT " + secret); !errors.Is(err, mergetree.ErrUnsupported) {
		t.Errorf("through the driver: %v", err)
	}
}
