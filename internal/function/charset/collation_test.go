package charset_test

import (
	"errors"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestCollationRefusesWhatItMightMisplace(t *testing.T) {
	db := sqltest.Open(t, "")
	for _, query := range []string{
		"SELECT arrayJoin(['a', '😀']) AS s ORDER BY s COLLATE 'en'",
		"SELECT arrayJoin(['a', 'ş']) AS s ORDER BY s COLLATE 'ro'",
		"SELECT arrayJoin(['a', 'b']) AS s ORDER BY s COLLATE 'da'",
	} {
		if _, _, err := db.Run(query, "TSV"); !errors.Is(err, errs.ErrUnsupported) {
			t.Errorf("%s: got %v, want ErrUnsupported", query, err)
		}
	}
}
