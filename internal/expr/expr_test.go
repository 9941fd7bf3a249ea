package expr_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/mergetree/mergetree/internal/errs"
	"github.com/mergetree/mergetree/internal/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

func TestDoublingAliasesMeetALimit(t *testing.T) {
	query := "SELECT number AS a0"
	for i := range 60 {
		query += fmt.Sprintf(", a%d + a%d AS a%d", i, i, i+1)
	}
	if _, _, err := sqltest.Open(t, "").Run(query+" FROM numbers(1)", "Null"); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}
