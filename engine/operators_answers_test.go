package engine_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestOperatorsGiveClickHousesAnswers(t *testing.T) {
	for _, threads := range []string{"1", "4"} {
		t.Run(threads, func(t *testing.T) {
			sqltest.Answers(t, "testdata/operators.answers", "SET max_threads = "+threads)
		})
	}
}

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/operators.answers")
}
