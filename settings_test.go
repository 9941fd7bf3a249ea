package mergetree_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mergetree/mergetree"
)

func TestConnectionKeysAreDropped(t *testing.T) {
	config, err := mergetree.ParseDSN("data?username=app&password=50%off&dial_timeout=1s&async_insert=1")
	if err != nil || strings.Contains(fmt.Sprint(config), "off") || len(config.Settings) != 1 {
		t.Errorf("got %v, %v", config, err)
	}
}

func TestTimeoutMayEndTheResult(t *testing.T) {
	db, err := sql.Open("mergetree", "testdata/shop?max_execution_time=0.01&timeout_overflow_mode=break")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var sum uint64
	if err := db.QueryRowContext(t.Context(), "SELECT sum(number) FROM system.numbers").Scan(&sum); !errors.Is(err, sql.ErrNoRows) {
		t.Errorf("got %d, %v", sum, err)
	}
}
