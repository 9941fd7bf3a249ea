package formats

import (
	"bytes"
	"database/sql"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/integration/clickhouse"
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/result/format"
	"github.com/mergetree/mergetree/internal/result/output"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/fromparquet"
)

// columnList has a line for each column of the table t: its name, and its value for the row n with the hash h.
//
//go:embed testdata/columns.txt
var columnList string

// rows makes a few batches.
const rows = 2500

const notInParquet = "variant variants dynamic "

// A pair is ClickHouse and mergetree on one directory.
type pair struct {
	server  *clickhouse.Session
	db      *sql.DB
	columns []string
}

func open(t *testing.T) *pair {
	dir := t.TempDir()
	server, err := clickhouse.Open(dir, "--max_threads=1")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	p := &pair{server: server}
	var values []string
	for line := range strings.Lines(columnList) {
		name, value, _ := strings.Cut(line, " ")
		p.columns, values = append(p.columns, name), append(values, value+" AS "+name)
	}
	p.theirs(t, "SET enable_nullable_tuple_type = 1, output_format_write_statistics = 0", "Null")
	p.theirs(t, fmt.Sprintf(`CREATE TABLE t ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 1000, min_bytes_for_wide_part = 1e12 AS
		WITH cityHash64(n) AS h SELECT number AS n, %s FROM numbers(%d)`, strings.Join(values, ", "), rows), "Null")
	if p.db, err = sql.Open("mergetree", dir+"?output_format_write_statistics=0&max_block_size=1000"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.db.Close() })
	return p
}

func (p *pair) theirs(t *testing.T, query, formatName string) []byte {
	t.Helper()
	out, err := p.server.Query(query, formatName)
	if err != nil {
		t.Fatalf("%.300s: %v", query, err)
	}
	return out
}

func (p *pair) ours(t *testing.T, query string, f output.Format) []byte {
	t.Helper()
	conn, err := p.db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var out bytes.Buffer
	err = conn.Raw(func(conn any) error {
		in := conn.(interface{ Session() *session.Session }).Session()
		parsed, err := in.Parse(query)
		if err == nil {
			_, err = in.Show(t.Context(), session.Statement{Parsed: parsed}, func(h session.Header) (session.Writer, error) {
				return f.NewWriter(nil, &out, h.Names, h.Types, h.Options)
			})
		}
		return err
	})
	if err != nil {
		t.Fatalf("%.300s: %v", query, err)
	}
	return out.Bytes()
}

func (p *pair) columnsBut(left string) []string {
	return slices.DeleteFunc(slices.Clone(p.columns), func(name string) bool { return slices.Contains(strings.Fields(left), name) })
}

func selecting(columns ...string) string {
	return "SELECT " + strings.Join(columns, ", ") + " FROM t ORDER BY n"
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "result")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func compare(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if bytes.Equal(got, want) {
		return
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(data []byte) []byte { return data[max(0, at-60):min(len(data), at+60)] }
	t.Errorf("%.200s differs at byte %d:\n got %q\nwant %q", what, at, around(got), around(want))
}

func TestFormats(t *testing.T) {
	p := open(t)
	t.Run("bytes", p.testBytes)
	t.Run("ClickHouse reads", p.testReadBack)
	t.Run("we read Parquet", p.testReadParquet)
	t.Run("DuckDB reads", p.testDuckDB)
}

func (p *pair) testBytes(t *testing.T) {
	const hashed = "json" // ClickHouse writes the paths of a row in the order of a hash table
	for f, left := range map[output.Format]string{
		"JSON": "", "JSONCompact": "", "SQLInsert": "", "Markdown": "e8 raw state map_state", // in which ClickHouse leaves markup

		"RowBinary": hashed, "RowBinaryWithNames": hashed, "RowBinaryWithNamesAndTypes": hashed,
		"Native": "map_state maybe_at e16 maybe maybe_pair lists pair map", // ClickHouse omits the version of a state, and leaves anything under a NULL
	} {
		query := "SELECT " + strings.Join(p.columnsBut(left), ", ") + " FROM t WHERE n < 20"
		compare(t, string(f), p.ours(t, query, f), p.theirs(t, query, string(f)))
	}
}

func (p *pair) testReadBack(t *testing.T) {
	const nullableTuple = "maybe_pair" // which ClickHouse reads from Parquet only as a tuple of nullable fields, as in testReadParquet
	structure := map[string]string{}
	for line := range strings.Lines(string(p.theirs(t, "SELECT name, type FROM system.columns WHERE table = 't'", "TSV"))) {
		name, typ, _ := strings.Cut(strings.TrimSpace(line), "\t")
		structure[name] = name + " " + typ
	}
	for _, c := range []struct {
		format         output.Format
		settings, left string
	}{
		{format: "Native"},
		{format: "Native", settings: "output_format_native_use_flattened_dynamic_and_json_serialization = 1"},
		{format: "RowBinaryWithNamesAndTypes"},
		{format: "Parquet", left: notInParquet + nullableTuple},
		{format: "Parquet", settings: "output_format_parquet_row_group_size = 1001, output_format_parquet_compression_method = 'lz4'", left: notInParquet + nullableTuple},
		{format: "Arrow", left: "dynamic"},
		{format: "ArrowStream", settings: "output_format_arrow_compression_method = 'zstd'", left: "dynamic"},
	} {
		columns := p.columnsBut(c.left)
		query := selecting(columns...)
		if c.settings != "" {
			query += " SETTINGS " + c.settings
		}
		path := save(t, p.ours(t, query, c.format))
		var definitions []string
		for _, name := range columns {
			definitions = append(definitions, structure[name])
		}
		definition := strings.Join(definitions, ", ")
		if c.format == "Parquet" { // from which ClickHouse converts nothing to a QBit
			definition = strings.Replace(definition, "QBit(Float32, 2)", "Array(Float32)", 1)
		} else if c.format.StandsAlone() { // nor any time of Arrow's to a Time
			definition = strings.Replace(definition, "time Time,", "time Time64(0),", 1)
		}
		got := p.theirs(t, fmt.Sprintf("SELECT * FROM file('%s', %s, '%s') SETTINGS input_format_parquet_preserve_order = 1", path, c.format, definition), "TSV")
		compare(t, string(c.format)+" "+c.settings, got, p.theirs(t, selecting(columns...), "TSV"))
	}
}

// testReadParquet compares our reading of both sides' files, and the types that we infer, with ClickHouse's.
func (p *pair) testReadParquet(t *testing.T) {
	for writer, data := range map[string][]byte{
		"ours":   p.ours(t, selecting(p.columnsBut(notInParquet)...), "Parquet"),
		"theirs": p.theirs(t, selecting(p.columnsBut(notInParquet+"bf16 time time4 seconds months state map_state qbit point")...), "Parquet"),
	} {
		want := p.theirs(t, fmt.Sprintf("SELECT * FROM file('%s', Parquet) SETTINGS input_format_parquet_preserve_order = 1", save(t, data)), "TSVWithNamesAndTypes")
		compare(t, writer, readParquet(t, data), want)
	}
}

func readParquet(t *testing.T, data []byte) []byte {
	r, err := fromparquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w, err := format.New("TSVWithNamesAndTypes", &out, r.Names, r.Types, text.In(calendar.UTC))
	if err != nil {
		t.Fatal(err)
	}
	columns := make([]int, len(r.Names))
	for i := range columns {
		columns[i] = i
	}
	for batch, err := range r.Batches(columns) {
		if err == nil {
			err = w.Write(batch)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}
