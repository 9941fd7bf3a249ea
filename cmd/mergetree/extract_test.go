package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

func TestExtractCommandLines(t *testing.T) {
	shop := inFolderOf(t, nil)
	for _, c := range []struct{ args, out, err string }{
		{args: "a users", out: "default.users: 200 rows in 1 part, 1 copied\n"},
		{args: "a users", err: "a exists already"},
		{args: "b orders --partition 202503 --where _part_offset<5", out: "default.orders: 10 rows in 2 parts, 0 copied\n"},
		{args: "c users --sample 100% --sample-by email", out: "default.users: 200 rows in 1 part, 1 copied\n"},
		{args: "d --sample 5", err: "it is a share"},
		{args: "d --sample-by id", err: "needs --sample"},
		{args: "", err: "a TARGET is needed"},
	} {
		r := try(t, append([]string{"extract", shop}, strings.Fields(c.args)...)...)
		if r.out.String() != c.out || !strings.Contains(r.err.String(), c.err) || (r.status == 0) != (c.err == "") {
			t.Errorf("%s: status %d, %q, %q", c.args, r.status, &r.out, &r.err)
		}
	}
	if r := try(t, "query", "b", "SELECT count() FROM orders"); r.out.String() != "10\n" {
		t.Errorf("got %q, %q", &r.out, &r.err)
	}
}

func TestExtractAndSchemaSayWhatIsLost(t *testing.T) {
	dir := fixture.Dir(t, shop)
	if err := os.WriteFile(must(filepath.Glob(filepath.Join(dir, "store/*/*/users.sql")))[0], []byte("ATTACH TA"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		args     []string
		out, err string
		status   int
	}{
		{[]string{"schema", dir}, "CREATE TABLE default.orders", "lost all of default.users", statusIncomplete},
		{[]string{"schema", dir, "orders", "--standalone"}, "CREATE TABLE default.orders", "", 0},
		{[]string{"extract", dir, "x"}, "", "default.users", statusError},
		{[]string{"extract", dir + "?salvage=1", "x"}, "default.orders: 2000 rows", "lost all of default.users", statusIncomplete},
	} {
		if r := try(t, c.args...); !strings.Contains(r.out.String(), c.out) || !strings.Contains(r.err.String(), c.err) || r.status != c.status {
			t.Errorf("%q: status %d, %q, %q", c.args, r.status, &r.out, &r.err)
		}
	}
}
