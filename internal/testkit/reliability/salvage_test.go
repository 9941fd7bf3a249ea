package reliability

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

// A crash is a copy of one table of the fixture powercut, to be damaged.
type crash struct {
	files      fstest.MapFS
	table, dir string
}

func newCrash(t *testing.T, table string) crash {
	files := fixture.FS(t, "testdata/powercut.zip").(fstest.MapFS)
	dir := path.Dir(path.Dir(partFiles(t, files, table)[0]))
	maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool {
		return strings.HasPrefix(name, "store/") && !strings.HasSuffix(name, ".sql") && !strings.HasPrefix(name, dir)
	})
	return crash{files, table, dir}
}

// The states in which a power cut leaves a file that was not synced.
var (
	emptied = func([]byte) *fstest.MapFile { return &fstest.MapFile{} }
	zeroed  = func(data []byte) *fstest.MapFile { return &fstest.MapFile{Data: make([]byte, len(data))} }
	removed = func([]byte) *fstest.MapFile { return nil }
)

// with changes the files that match patterns, which are relative to the table's directory.
func (c crash) with(change func([]byte) *fstest.MapFile, patterns ...string) crash {
	c.files = maps.Clone(c.files)
	for name, file := range c.files {
		if !slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := path.Match(c.dir+"/"+pattern, name); return ok }) {
			continue
		}
		if c.files[name] = change(file.Data); c.files[name] == nil {
			delete(c.files, name)
		}
	}
	return c
}

// copying gives a part a second name.
func (c crash) copying(from, to string) crash {
	files := maps.Clone(c.files)
	for name, file := range c.files {
		if base, ok := strings.CutPrefix(name, c.dir+"/"+from+"/"); ok {
			files[c.dir+"/"+to+"/"+base] = file
		}
	}
	return crash{files, c.table, c.dir}
}

func (c crash) adding(name, data string) crash {
	c.files = maps.Clone(c.files)
	c.files[c.dir+"/"+name] = &fstest.MapFile{Data: []byte(data)}
	return c
}

func (c crash) ask(t *testing.T, query string) (rows string, lost []string, err error) {
	db := open(t, mergetree.Config{FS: c.files})
	defer db.Close()
	var stats mergetree.Stats
	rows, err = ask(mergetree.WithStats(t.Context(), &stats), db, strings.Replace(query, "$table", c.table, 1))
	for _, loss := range stats.Lost {
		lost = append(lost, loss.Part)
	}
	return rows, slices.Compact(lost), err
}

const withSalvage = " SETTINGS salvage = 1"

func TestSalvageRebuildsAnyLostLists(t *testing.T) {
	const query = "SELECT * EXCEPT total, finalizeAggregation(total) FROM $table WHERE id != 7 AND twin != 16 ORDER BY id"
	lists := []string{"checksums.txt", "count.txt", "columns.txt", "columns_substreams.txt", "serialization.json"}
	for _, table := range []string{"wide", "compact", "compact_old", "wide_old"} {
		sound := newCrash(t, table)
		want, _, err := sound.ask(t, query)
		if err != nil || strings.Count(want, "\n")+1 != 58 {
			t.Fatalf("%s: %.200s, %v", table, want, err)
		}
		for subset := 1; subset < 1<<len(lists); subset++ {
			var lostFiles []string
			for i, list := range lists {
				if subset>>i&1 != 0 {
					lostFiles = append(lostFiles, "*_2_2_0/"+list)
				}
			}
			for state, change := range []func([]byte) *fstest.MapFile{emptied, zeroed, removed} {
				damaged, how := sound.with(change, lostFiles...), fmt.Sprint(table, lostFiles, state)
				if got, _, err := damaged.ask(t, query); err == nil && got != want || err != nil && !errors.Is(err, mergetree.ErrCorrupt) {
					t.Errorf("%s, without salvage: %.200s, %v", how, got, err)
				}
				got, lost, err := damaged.ask(t, query+withSalvage)
				if table == "wide_old" && subset&3 == 3 { // its marks count no rows
					if err != nil || lost == nil || !strings.HasPrefix(want, got) {
						t.Errorf("%s: %.200s, lost %v, %v", how, got, lost, err)
					}
				} else if got != want || lost != nil || err != nil {
					t.Errorf("%s: %.200s, lost %v, %v", how, got, lost, err)
				}
			}
		}
	}
}

// Without checksums.txt, nothing but the data itself shows that another file is damaged too.
func TestSalvageWithoutChecksumsGivesNoWrongRow(t *testing.T) {
	const query = "SELECT id, twin, name, rare, words FROM $table WHERE id BETWEEN 20 AND 50 AND twin > 50 ORDER BY id"
	for _, table := range []string{"wide", "compact", "wide_old"} {
		sound := newCrash(t, table)
		want, _, _ := sound.ask(t, query)
		for _, name := range partFiles(t, sound.files, table) {
			file := strings.TrimPrefix(name, sound.dir+"/")
			for state, change := range []func([]byte) *fstest.MapFile{emptied, zeroed, removed} {
				got, lost, err := sound.with(emptied, "*/checksums.txt").with(change, file).ask(t, query+withSalvage)
				if err != nil || got != want && (lost == nil || !strings.Contains(want, got)) {
					t.Errorf("%s, %s, state %d: %.200s, lost %v, %v", table, file, state, got, lost, err)
				}
			}
		}
	}
}

func TestSalvageTakesOnlyWhatIsProved(t *testing.T) {
	merged, deleted, renamed := newCrash(t, "merged"), newCrash(t, "deleted"), newCrash(t, "renamed")
	retyped, replaced, reordered := newCrash(t, "retyped"), newCrash(t, "replaced"), newCrash(t, "reordered")
	const all = "1 10,2 20,3 30,100 0"
	for name, c := range map[string]struct {
		crash
		columns, want, lost string
	}{
		"an empty merged part":         {merged.with(emptied, "1_1_4_1/*"), "id, v", all, ""},
		"a merged part without data":   {merged.with(zeroed, "1_1_4_1/data.bin"), "id, v", all, ""},
		"and a source damaged":         {merged.with(emptied, "1_1_4_1/*", "1_3_3_0/*"), "id, v", "1 10,3 30,100 0", "1_3_3_0"},
		"and a source gone":            {merged.with(emptied, "1_1_4_1/*").with(removed, "1_3_3_0/*"), "id, v", "1 10,3 30,100 0", "1_1_4_1"},
		"an empty mutated part":        {deleted.with(emptied, "all_1_1_0_2/*"), "id, v", "", "all_1_1_0_2"},
		"a mask without its list":      {deleted.with(emptied, "*/columns*.txt"), "id, v", "2 20", ""},
		"an empty cover":               {replaced.with(emptied, "all_1_3_1/*"), "id, v", "2 20", "all_1_3_1"},
		"a cover without its count":    {replaced.with(emptied, "all_1_3_1/count.txt"), "id, v", "2 20", ""},
		"strings only in an array":     {newCrash(t, "listed").with(emptied, "*/serialization.json"), "id, v", "1 [a b]", ""},
		"an order that is listed":      {reordered.with(emptied, "*/columns.txt"), "id, v", "1 10,2 20", ""},
		"an order that has changed":    {reordered.with(emptied, "all_1_1_0/columns*.txt"), "id, v", "2 20", "all_1_1_0"},
		"a type that is changing":      {retyped.with(emptied, "*/columns.txt"), "id, v", "", "all_1_1_0"},
		"the column beside it":         {retyped.with(emptied, "*/columns.txt"), "id", "1", ""},
		"a lost change of type":        {retyped.with(emptied, "mutation_2.txt"), "id, v", "1 10", ""},
		"a name that is changing":      {renamed.with(emptied, "*/columns.txt"), "id, v", "1 10", ""},
		"a lost change of name":        {renamed.with(zeroed, "mutation_2.txt"), "id, v", "", "all_1_1_0"},
		"the column beside that":       {renamed.with(emptied, "mutation_2.txt"), "id", "1", ""},
		"overlapping parts":            {merged.copying("1_1_1_0", "1_4_6_1"), "id, v", all, "1_4_6_1"},
		"a part within another":        {merged.copying("1_1_1_0", "1_1_3_1"), "id, v", all, ""},
		"an undecided transaction":     {merged.adding("0_2_2_0/txn_version.txt", ""), "id, v", "1 10,2 20,3 30", "0_2_2_0"},
		"a part that is only in a log": {merged.adding("wal.bin", logged("1_5_5_0")), "id, v", all, "1_5_5_0"},
		"a log that is cut short":      {merged.adding("wal.bin", logged("1_1_1_0")[:30]), "id, v", all, "wal.bin"},
	} {
		query := "SELECT " + c.columns + " FROM $table ORDER BY id"
		got, lost, err := c.ask(t, query+withSalvage)
		if got = strings.ReplaceAll(got, "\n", ","); got != c.want || strings.Join(lost, " ") != c.lost || err != nil {
			t.Errorf("%s: got %q, lost %v, %v; want %q, lost %q", name, got, lost, err, c.want, c.lost)
		}
		if got, _, err := c.ask(t, query); !errors.Is(err, mergetree.ErrCorrupt) && !errors.Is(err, mergetree.ErrUnsupported) {
			t.Errorf("%s, without salvage: %q, %v", name, got, err)
		}
		if got, _, err := c.ask(t, "CHECK TABLE $table"); err != nil || !strings.Contains(got, " 0 table default.") {
			t.Errorf("%s: the check gives %q, %v", name, got, err)
		}
	}
}

func TestALostPartIsReportedWhereItCounts(t *testing.T) {
	c := newCrash(t, "merged").with(emptied, "0_2_2_0/*")
	for condition, want := range map[string]int{"_part = '1_1_4_1'": 0, "_partition_id != '0'": 0, "_partition_id = '0'": 1, "v > 0": 1} {
		if _, lost, err := c.ask(t, "SELECT count() FROM $table WHERE "+condition+withSalvage); len(lost) != want || err != nil {
			t.Errorf("%s: lost %v, %v", condition, lost, err)
		}
	}
}

func TestSalvageNeedsNoDefinition(t *testing.T) {
	c := newCrash(t, "compact").with(emptied, "*/checksums.txt", "*/serialization.json")
	loose := fstest.MapFS{}
	for name, file := range c.files {
		if rest, ok := strings.CutPrefix(name, c.dir); ok {
			loose["compact"+rest] = file
		}
	}
	expect(t, open(t, mergetree.Config{FS: loose, Path: "compact"}), "SELECT sum(twin), max(name) FROM compact"+withSalvage, "3540 name9")
}

// logged returns the record of a write-ahead log that adds a part. The block is ClickHouse's output for
// SELECT 4::UInt32 AS id, toLowCardinality('x') AS tag, ['a'] AS words FORMAT Native.
func logged(part string) string {
	const block = "\x03\x01\x02id\x06UInt32\x04\x00\x00\x00\x03tag\x16LowCardinality(String)\x01\x00\x00\x00\x00\x00\x00\x00\x00\x06\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x01x\x01\x00\x00\x00\x00\x00\x00\x00\x01\x05words\x0dArray(String)\x01\x00\x00\x00\x00\x00\x00\x00\x01a"
	return "\x01\x00\x02{}\x00" + string(rune(len(part))) + part + block
}

func TestLogsWithoutRowsOfTheirOwnArePassedOver(t *testing.T) {
	const dropped = "\x00\x01\x071_5_5_0"
	merged := newCrash(t, "merged")
	for name, c := range map[string]crash{
		"empty":   merged.adding("wal.bin", ""),
		"merged":  merged.adding("wal.bin", strings.Repeat(logged("1_1_1_0")+logged("1_3_3_0"), 500)),
		"dropped": merged.adding("wal_5_5.bin", logged("1_5_5_0")).adding("wal.bin", dropped),
	} {
		if got, _, err := c.ask(t, "SELECT sum(v) FROM $table"); got != "60" || err != nil {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	_, _, err := merged.adding("wal_1_5.bin", logged("1_1_1_0")+logged("1_5_5_0")).ask(t, "SELECT count() FROM $table")
	if !errors.Is(err, mergetree.ErrUnsupported) || !strings.Contains(err.Error(), `"1_5_5_0"`) {
		t.Errorf("a part that is only in memory: %v", err)
	}
}
