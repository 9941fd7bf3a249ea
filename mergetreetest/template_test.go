package mergetreetest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/mergetreetest"
)

func TestCopiesOfATemplateAreApart(t *testing.T) {
	template := mergetreetest.NewTemplate(`CREATE DATABASE "my db"; CREATE TABLE other (n UInt8) ENGINE = Memory; USE "my db";
		CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n;
		CREATE MATERIALIZED VIEW sums ENGINE = TinyLog AS SELECT sum(n) AS n FROM t;
		INSERT INTO t VALUES (100)`)
	for i := range 4 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			db := template.Open(t, mergetreetest.Rows("t", [][]int{{i}}), mergetreetest.Script("ALTER TABLE t DELETE WHERE n = 100"))
			mustExec(t, db, "INSERT INTO t VALUES (?)", 10+i)
			expectRows(t, db, "SELECT n FROM t ORDER BY n", fmt.Sprintf("[(%d),(%d)]", i, 10+i))
			expectRows(t, db, "SELECT n FROM sums", fmt.Sprintf("[(100),(%d),(%d)]", i, 10+i))
			expectRows(t, mergetreetest.OpenFS(t, os.DirFS(template.Dir(t)), "."), "SELECT n FROM `my db`.t", "[(100)]")
		})
	}
}

func TestABadTemplateFailsEveryTest(t *testing.T) {
	template := mergetreetest.NewTemplate("\nINSERT INTO nothing VALUES (1)")
	for range 2 {
		if got := failureOf(func(t testing.TB) { template.Open(t) }); !strings.Contains(got, "line 2") {
			t.Errorf("got %q", got)
		}
	}
}
