package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/faultfs"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/parse"
)

const (
	defaultDir  = "store/def/def00000-0000-4000-8000-000000000000"
	eventsDir   = "store/eee/eeeeeeee-0000-4000-8000-000000000001"
	eventsSQL   = defaultDir + "/events.sql"
	eventsParts = "202401_1_2_1:3 202402_3_3_0:1"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T { check(err); return value }

func load(name string) fstest.MapFS { return must(fixture.Load("testdata/" + name + ".zip")) }

func open(t testing.TB, config Config) *Catalog {
	t.Helper()
	c, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// partsOf verifies a table's parts and returns their names and rows. The name may have a database.
func partsOf(c *Catalog, name string) (string, error) {
	database, table, qualified := strings.Cut(name, "/")
	if !qualified {
		database, table = "", name
	}
	t, err := c.Table(context.Background(), database, table)
	if err != nil {
		return "", err
	}
	snapshot, err := t.Snapshot(context.Background())
	if err != nil {
		return "", err
	}
	var parts []string
	for _, p := range snapshot.Parts {
		if err := p.VerifyAll(context.Background()); err != nil {
			return "", err
		}
		parts = append(parts, fmt.Sprint(p.Name, ":", p.Rows))
	}
	return strings.Join(parts, " "), nil
}

// outcome opens a place and returns partsOf a table, or "error: " and the message.
func outcome(config Config, table string) string {
	c, err := Open(context.Background(), config)
	if err != nil {
		return "error: " + err.Error()
	}
	defer c.Close()
	parts, err := partsOf(c, table)
	if err != nil {
		return "error: " + err.Error()
	}
	return parts
}

// expect compares an outcome with the parts, or with "error: " and a piece of the message.
func expect(t *testing.T, got, want string) {
	t.Helper()
	piece, failing := strings.CutPrefix(want, "error: ")
	if got != want && (!failing || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, piece)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func edit(files fstest.MapFS, name, old, replacement string) {
	text := string(files[name].Data)
	if !strings.Contains(text, old) {
		panic(name + " lacks " + old)
	}
	files[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, old, replacement))}
}

// move renames a file or folder. An empty destination deletes it.
func move(files fstest.MapFS, from, to string) {
	moved := fstest.MapFS{}
	for name, file := range files {
		if rest, ok := strings.CutPrefix(name, from); ok && (rest == "" || rest[0] == '/' || from == "") {
			moved[to+rest] = file
			delete(files, name)
		}
	}
	for name, file := range moved {
		if to != "" {
			files[name] = file
		}
	}
}

func TestNames(t *testing.T) {
	c := open(t, Config{FS: load("server")})
	if got := must(c.Databases(t.Context())); !slices.Equal(got, []string{"default", "old-db"}) {
		t.Errorf("databases: %q", got)
	}
	if got := must(c.Tables(t.Context(), "old-db")); !slices.Equal(got, []string{".inner.keys", "keys", "t.é"}) {
		t.Errorf("tables: %q", got)
	}
	for name, want := range map[string]string{
		"evnts":                   `unknown table "evnts"; did you mean "events"?`,
		"keys":                    `database "old-db" has one`,
		"olddb/keys":              `unknown database "olddb"; did you mean "old-db"?`,
		"old-db/away":             "it is detached",
		"../x":                    "unknown database",
		strings.Repeat("é", 1000): "unknown table",
	} {
		if _, err := partsOf(c, name); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: %v", name, err)
		}
	}
	c.Close()
	if _, err := c.Table(t.Context(), "", "events"); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestDefaultDatabase(t *testing.T) {
	files := load("server")
	c := open(t, Config{FS: files})
	for _, step := range []struct {
		from, to, want string
	}{
		{"nothing", "", "default"},
		{defaultDir, "metadata/system", "old-db"},
		{"metadata/system", "metadata/third", "default"},
	} {
		move(files, step.from, step.to)
		if got := must(c.DefaultDatabase(t.Context())); got != step.want {
			t.Errorf("after moving %s: got %s, want %s", step.from, got, step.want)
		}
	}
}

func describeKey(key Key) string {
	return fmt.Sprint(parse.FormatList(key.Exprs), " ", key.Descending, " ", key.Columns)
}

func TestDefinitions(t *testing.T) {
	files := load("server")
	edit(files, defaultDir+"/latest.sql", "ReplacingMergeTree(", "ReplicatedReplacingMergeTree('/path', '{replica}', ")
	c := open(t, Config{FS: files})
	for _, want := range []struct {
		database, name              string
		engine                      Engine
		granularity                 int
		partition, sorting, primary string
	}{
		{"", "events", Engine{}, 4, "toYYYYMM(day) [false] [day]", "day, id [false true] [day id]", "day [false] [day]"},
		{"", "totals", Engine{Family: Summing, Summed: []string{"seen"}}, 8192, " [] []", "day [false] [day]", "day [false] [day]"},
		{"", "versioned", Engine{Family: VersionedCollapsing, Sign: "sign", Version: "ver"}, 8192, " [] []", "k, ver [false false] [k ver]", "k [false] [k]"},
		{"", "latest", Engine{Family: Replacing, Replicated: true, KeeperPath: "/path", Version: "ver", IsDeleted: "gone"}, 8192, " [] []", "k [false] [k]", "k [false] [k]"},
		{
			"old-db", "t.é", Engine{Family: Replacing, OldSyntax: true, Version: "ver"}, 32,
			"toYYYYMM(day) [false] [day]", "k, intHash32(k) [false false] [k]", "k, intHash32(k) [false false] [k]",
		},
	} {
		table := must(c.Table(t.Context(), want.database, want.name))
		if !reflect.DeepEqual(table.Engine, want.engine) || table.Granularity != want.granularity {
			t.Errorf("%s: %+v, granularity %d", table, table.Engine, table.Granularity)
		}
		keys := []string{describeKey(table.PartitionKey), describeKey(table.SortingKey), describeKey(table.PrimaryKey)}
		if !slices.Equal(keys, []string{want.partition, want.sorting, want.primary}) {
			t.Errorf("%s has keys %q", table, keys)
		}
	}

	events := must(c.Table(t.Context(), "", "events"))
	if got := events.ColumnNames(); !slices.Equal(got, []string{"id", "day", "price", "twice", "tags.name"}) {
		t.Errorf("columns: %q", got)
	}
	if id, twice := events.Column("id"), events.Column("twice"); id.Comment != "from one" || !id.InStar() || twice.InStar() {
		t.Errorf("columns %+v and %+v", id, twice)
	}
	if got := describeKey(events.Indexes[0].Key); got != "twice [false] [id]" {
		t.Errorf("an index on an alias: %s", got)
	}
	if got := must(c.Table(t.Context(), "", "latest")).Indexes; len(got) != 3 || got[1].Name != "auto_minmax_index_ver" {
		t.Errorf("implicit indexes: %+v", got)
	}
	if got := must(events.DetachedParts(t.Context())); len(got) != 1 || got[0].Partition != "202403" || got[0].Reason != "" {
		t.Errorf("detached: %+v", got)
	}
	if got := parseDetachedName("broken-on-start_all_1_2_3_try1", false); got.Reason != "broken-on-start" || got.Name != "all_1_2_3" {
		t.Errorf("detached with a prefix: %+v", got)
	}
}

func TestViews(t *testing.T) {
	files := load("server")
	c := open(t, Config{FS: files})
	if view := must(c.Table(t.Context(), "", "recent")); view.Kind != View || view.Query == nil {
		t.Errorf("a view: %+v", view)
	}
	if got, want := must(partsOf(c, "same")), must(partsOf(c, "totals")); got != want || got == "" {
		t.Errorf("a materialized view has parts %s, and its target %s", got, want)
	}
	expect(t, must(partsOf(c, "inner")), "all_1_1_1:2 all_2_2_1:1 all_3_3_1:1 all_4_4_1:1")
	expect(t, must(partsOf(c, "old-db/keys")), "all_1_1_0:2")
	narrower := must(c.Table(t.Context(), "", "narrower"))
	if got := parse.FormatQuery(narrower.FinalQuery, parse.OneLine); narrower.Kind != View || got != "SELECT day, seen FROM default.totals FINAL" {
		t.Errorf("a materialized view with columns of its own: %s", got)
	}
	edit(files, defaultDir+"/same.sql", "default.totals", "default.same")
	if err := must(c.Table(t.Context(), "", "same")).Readable(); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("a view that is its own target: %v", err)
	}
}

func TestTroubleStaysWithItsTableOrColumn(t *testing.T) {
	files := load("server")
	edit(files, defaultDir+"/totals.sql", "ENGINE", "ENG INE")
	edit(files, eventsSQL, "Decimal(9, 2)", "Novelty")
	c := open(t, Config{FS: files})
	expect(t, must(partsOf(c, "events")), eventsParts)
	if err := must(c.Table(t.Context(), "", "events")).Column("price").Err; !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("an unknown type: %v", err)
	}
	if _, err := partsOf(c, "totals"); !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), "totals.sql") {
		t.Errorf("a broken definition: %v", err)
	}
	if _, err := partsOf(c, "journal"); !errors.Is(err, errs.ErrUnsupported) || !strings.Contains(err.Error(), "Log") {
		t.Errorf("another engine: %v", err)
	}

	move(files, eventsDir+"/202402_3_3_0/count.txt", "")
	expect(t, outcome(Config{FS: files}, "events"), "error: part 202402_3_3_0, file count.txt: corrupt data")
	if left := must(must(c.Table(t.Context(), "", "events")).PartialSnapshot(t.Context())); len(left.Parts)+len(left.Damaged) != 2 {
		t.Errorf("salvaged %+v", left)
	}
}

func TestAnyFailedOperationGivesTheAnswerOrAnError(t *testing.T) {
	files := load("history")
	read := func(fsys fs.FS) (string, error) {
		c, err := Open(t.Context(), Config{FS: fsys})
		if err != nil {
			return "", err
		}
		defer c.Close()
		return storedNames(c, "renamed", "b")
	}
	counter := faultfs.New(files, faultfs.None, 0)
	want := must(read(counter))
	for at := range counter.Operations() {
		for _, fault := range []faultfs.Fault{faultfs.Fail, faultfs.Shorten} {
			faulty := faultfs.New(files, fault, at)
			if got, err := read(faulty); err == nil && got != want || faulty.OpenFiles() != 0 {
				t.Errorf("fault %d at operation %d: got %q with %d files open", fault, at, got, faulty.OpenFiles())
			}
		}
	}
}

func FuzzDefinition(f *testing.F) {
	for name, file := range load("server") {
		if strings.HasSuffix(name, ".sql") {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, definition string) {
		files := fstest.MapFS{"metadata/default/t.sql": {Data: []byte(definition)}, "metadata/other.sql": {Data: []byte(definition)}}
		if got := outcome(Config{FS: files}, "t"); !strings.HasPrefix(got, "error: ") {
			t.Errorf("a table without a directory has parts %q", got)
		}
	})
}
