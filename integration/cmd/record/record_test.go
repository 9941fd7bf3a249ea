package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

const script = `CREATE TABLE t (a UInt8) ORDER BY a;
INSERT INTO t VALUES (1);
INSERT INTO t VALUES (2);
OPTIMIZE TABLE t FINAL;
BACKUP TABLE t TO File('monday');
SYSTEM STOP MERGES t;
ALTER TABLE t DELETE WHERE a = 1 SETTINGS mutations_sync = 0, alter_sync = 0;
CREATE DATABASE other;
CREATE TABLE other.u ORDER BY b AS SELECT '' AS b;`

const questions = `-- fixture: x.zip
SELECT sleep(0.3) AS s

SELECT a, _part FROM t

SELECT b FROM other.u

SELECT nothing
`

const answers = `-- fixture: x.zip
SELECT sleep(0.3) AS s
----
s
UInt8
0

SELECT a, _part FROM t
----
a	_part
UInt8	LowCardinality(String)
1	all_1_2_1
2	all_1_2_1

SELECT b FROM other.u
----
b
String
\|

SELECT nothing
----
error: UNKNOWN_IDENTIFIER
`

func TestRecordFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"x.sql": {Data: []byte(script)}, "a.answers": {Data: []byte(questions)}}); err != nil {
		t.Fatal(err)
	}
	if err := record([]string{dir}); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, "a.answers")); err != nil || string(got) != answers {
		t.Errorf("got %v and:\n%s", err, got)
	}
	files := fixture.FS(t, filepath.Join(dir, "x.zip"))
	for _, pattern := range []string{"store/*/*/all_2_2_0/count.txt", "store/*/*/mutation_3.txt", "backups/monday/.backup"} {
		if found, _ := fs.Glob(files, pattern); len(found) != 1 {
			t.Errorf("%s matches %q", pattern, found)
		}
	}
}

func TestSampleMatchesItsAnswers(t *testing.T) {
	file, err := golden.Read("../../../testdata/shop.answers")
	if err != nil {
		t.Fatal(err)
	}
	session, err := startOnFixture(t.TempDir(), file.Fixture)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	file.Check(t, func(query string) ([]byte, error) { return session.Query(query, "TSVWithNamesAndTypes") })
}
