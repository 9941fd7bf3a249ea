package hash_test

import (
	"errors"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestFarmHashRefusesWhatDependsOnTheCPU(t *testing.T) {
	_, _, err := sqltest.Open(t, "").Run("SELECT farmHash64(1, [repeat('a', 512)])", "TSV")
	if !errors.Is(err, errs.ErrUnsupported) {
		t.Errorf("got %v, want ErrUnsupported", err)
	}
}
