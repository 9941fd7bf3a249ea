package window_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

func TestAnswersWithoutEachPass(t *testing.T) {
	sqltest.AnswersWithoutEachPass(t, "testdata/*.answers")
}
