package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestAnswers(t *testing.T) { sqltest.Answers(t, "testdata/*.answers") }

func TestDoublingAliasesMeetALimit(t *testing.T) {
	columns := []string{"number AS a0"}
	for i := range 60 {
		columns = append(columns, fmt.Sprintf("a%d + a%d AS a%d", i, i, i+1))
	}
	if _, _, err := sqltest.Open(t, "").Run("SELECT "+strings.Join(columns, ", ")+" FROM numbers(1)", "Null"); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}
