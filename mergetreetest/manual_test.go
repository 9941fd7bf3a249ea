package mergetreetest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/mergetreetest"
)

var schema = mergetreetest.NewTemplate("", mergetreetest.Migrations(os.DirFS("testdata/migrations")))

func TestPaidOrderCountsOnce(t *testing.T) {
	t.Parallel()
	db := schema.Open(t)
	for _, status := range []string{"open", "paid"} {
		if _, err := db.Exec("INSERT INTO orders (id, total, status) VALUES (?, ?, ?)", 1, 9.99, status); err != nil {
			t.Fatal(err)
		}
	}
	var total string // without FINAL it is 19.98, as on a server that has not merged yet
	if err := db.QueryRow("SELECT sum(total) FROM orders FINAL").Scan(&total); err != nil || total != "9.99" {
		t.Errorf("got %s, %v", total, err)
	}
}

func TestTheManualShowsThatTest(t *testing.T) {
	manual, err := os.ReadFile("../docs/fixtures.md")
	source, sourceErr := os.ReadFile("manual_test.go")
	if err != nil || sourceErr != nil {
		t.Fatal(err, sourceErr)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	_, shown, _ := strings.Cut(string(manual), "```go")
	if shown, _, _ = strings.Cut(shown, "```"); !strings.Contains(shown, "func Test") || !strings.Contains(words(string(source)), words(shown)) {
		t.Errorf("docs/fixtures.md shows another test:\n%s", shown)
	}
}
