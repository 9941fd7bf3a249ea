package bind_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestUserFunctions(t *testing.T) {
	db := sqltest.OpenFS(t, fstest.MapFS{
		"metadata/default.sql":              {Data: []byte("ATTACH DATABASE default ENGINE = Ordinary")},
		"user_defined/function_scaled.sql":  {Data: []byte("CREATE FUNCTION scaled AS (x, k) -> (x * k)\n")},
		"user_defined/function_doubled.sql": {Data: []byte("CREATE FUNCTION doubled AS x -> scaled(x, 2)\n")},
		"user_defined/function_answer.sql":  {Data: []byte("CREATE FUNCTION answer AS () -> 42\n")},
		"user_defined/function_endless.sql": {Data: []byte("CREATE FUNCTION endless AS x -> endless(x)\n")},
	})
	got := db.Text("SELECT scaled(k, 3), doubled(k), answer(), arrayMap(x -> doubled(x), [k]), arrayMap(doubled, [1, 2]) FROM (SELECT 9 AS k)")
	if want := "27\t18\t42\t[18]\t[2,4]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, _, err := db.Run("SELECT endless(1)", "TSV"); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("a function that calls itself: %v", err)
	}
}
