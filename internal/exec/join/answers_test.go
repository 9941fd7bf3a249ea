package join_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) {
	sqltest.Answers(t, "testdata/*.answers", "SET max_threads = 2")
	t.Run("spilled", func(t *testing.T) {
		sqltest.Answers(t, "testdata/methods.answers", "SET max_threads = 2, max_bytes_before_external_join = 1")
	})
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/*.answers")
}
