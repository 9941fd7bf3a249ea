package main

import (
	"database/sql"
	"os"
	"testing"

	"github.com/mergetree/mergetree/mergetreetest"
)

// This program links all that reads and writes files, and still only the command may use it.
func TestSQLThroughTheDriverReachesNoFile(t *testing.T) {
	readOnly := must(sql.Open("mergetree", inFolderOf(t, map[string]string{"a.csv": "42"})))
	defer readOnly.Close()
	writable := mergetreetest.Open(t, "CREATE TABLE users (id UInt32) ENGINE = MergeTree ORDER BY id")
	for _, db := range []*sql.DB{readOnly, writable} {
		for _, statement := range []string{
			"SELECT * FROM file('a.csv')", "SELECT file('a.csv')", "SELECT * FROM 'a.csv'", "SELECT * FROM `a.csv`", "DESCRIBE file('a.csv')",
			"EXPLAIN SELECT * FROM view(SELECT * FROM file('a.csv'))", "SELECT * FROM executable('cat a.csv', CSV, 'n UInt8')",
			"INSERT INTO users SELECT * FROM file('a.csv')", "INSERT INTO users FROM INFILE 'a.csv' FORMAT CSV",
			"CREATE TABLE f AS file('a.csv'); SELECT * FROM f", "CREATE TABLE g (n UInt8) ENGINE = File(CSV, 'a.csv'); SELECT * FROM g",
			"CREATE DICTIONARY d (n UInt64) PRIMARY KEY n SOURCE(FILE(PATH 'a.csv' FORMAT 'CSV')) LIFETIME(0) LAYOUT(FLAT()); SELECT dictHas('d', 42)",
			"ATTACH TABLE h FROM '.' (n UInt8) ENGINE = TinyLog",
			"SELECT 1 INTO OUTFILE 'b.csv'", "SHOW TABLES INTO OUTFILE 'b.csv'", "INSERT INTO FUNCTION file('b.csv') SELECT 1", "BACKUP TABLE users TO File('b')",
		} {
			if _, err := db.ExecContext(t.Context(), statement); err == nil {
				t.Errorf("%s succeeds", statement)
			}
		}
	}
	if left := must(os.ReadDir(".")); len(left) != 1 {
		t.Errorf("there are %v", left)
	}
}
