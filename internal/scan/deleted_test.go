package scan_test

import (
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

func TestDeletedRowsAreRemembered(t *testing.T) {
	db := sqltest.Open(t, "testdata/few_deleted.zip")
	for range 2 { // from the column, then from the bitmap
		for query, want := range map[string]string{
			"SELECT count(), sum(id) FROM t WHERE id BETWEEN 150 AND 250": "99\t19801",
			"SELECT count(), sum(id) FROM t WHERE id BETWEEN 400 AND 401": "2\t801",
			"SELECT count(), sum(id) FROM t":                              "996\t498102",
		} {
			if got := db.Text(query); got != want {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
	}
	if read := db.Stats("SELECT count() FROM t").BytesRead; read != 0 {
		t.Errorf("a count read %d bytes", read)
	}
}
