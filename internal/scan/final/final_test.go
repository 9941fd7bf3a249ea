package final_test

import (
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

const smallSlices = "merge_tree_min_rows_for_concurrent_read = 1"

func TestAnswers(t *testing.T) {
	for _, options := range []string{"max_threads = 1", "max_threads = 1, " + smallSlices, "max_threads = 4, " + smallSlices} {
		t.Run(options, func(t *testing.T) { sqltest.Answers(t, "testdata/*.answers", "SET "+options) })
	}
}

func TestOneWorkerGivesRowsInOrder(t *testing.T) {
	db := sqltest.Open(t, "testdata/replacing.zip")
	db.Text("SET max_threads = 1, " + smallSlices)
	if got, want := db.Text("SELECT k FROM replacing FINAL"), db.Text("SELECT number FROM numbers(400)"); got != want {
		t.Errorf("got %s", strings.Fields(got))
	}
}

func TestMergedRowsNeedNoKeys(t *testing.T) {
	db := sqltest.Open(t, "testdata/replacing.zip")
	db.Text("SET " + smallSlices)
	// Only the keys below 134 are in more than one part.
	if read := db.Stats("SELECT count() FROM replacing FINAL").RowsRead; read >= 720 {
		t.Errorf("read %d of 720 rows", read)
	}
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/*.answers")
}
