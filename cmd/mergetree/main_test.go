package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
)

const shop = "../../testdata/shop"

// A trial is an app whose outputs are kept.
type trial struct {
	*app
	out, err strings.Builder
	status   int
}

func newTrial(stdin string) *trial {
	r := &trial{}
	r.app = &app{Console: terminal.New(&r.out, &r.err), in: strings.NewReader(stdin)}
	return r
}

func try(t *testing.T, args ...string) *trial {
	r := newTrial("")
	r.status = r.run(t.Context(), args)
	return r
}

func TestCommandLines(t *testing.T) {
	file := filepath.Join(t.TempDir(), "q.sql")
	if err := os.WriteFile(file, []byte("\xff\xfeS\x00E\x00L\x00E\x00C\x00T\x00 \x007\x00"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args            []string
		stdin, out, err string
	}{
		{args: []string{"query", shop, "SELECT count() FROM users"}, out: "200\n"},
		{args: []string{"query", shop, "SELECT 'a' AS x", "--format", "csvwithnames"}, out: "\"x\"\n\"a\"\n"},
		{args: []string{"query", "--format=CSV", shop, "SELECT 1 AS x FORMAT JSONEachRow"}, out: "{\"x\":1}\n"},
		{args: []string{"query", shop, "--stats\nSELECT 1"}, out: "1\n"},
		{args: []string{"query", shop, "--file", file}, out: "7\n"},
		{args: []string{"query", shop}, stdin: "\ufeffSET max_threads = 1;\r\nSELECT ';'; -- a;b\r\nSELECT 2;\r\n", out: ";\n2\n"},
		{args: []string{"query", shop}, stdin: "SELECT 1; -- a\rSELECT 2\r", out: "1\n2\n"},
		{args: []string{"query", shop, "SELECT 1; -- a\rSELECT 2\n"}, out: "1\n2\n"},
		{args: []string{"query", shop}, stdin: "SELECT 1;\r\nSELECT 'Caf\xe9'", err: "line 2 is not UTF-8"},
		{args: []string{"query", shop, "-"}, stdin: "SELECT 1;\n SELECT (;", out: "1\n", err: "line 2, column 10"},
		{args: []string{"query", shop, "SELECT 1;\nSELECT nope; SELECT 3"}, out: "1\n", err: "statement at line 2"},
		{args: []string{"query", shop, "SELECT 'open"}, err: "column 8"},
		{args: []string{"query", shop, " ; "}, err: "no statement"},
		{args: []string{"query", shop, "SELECT", "1"}, err: "one argument"},
		{args: []string{"query", "--format", "Prety", shop, "SELECT 1"}, err: "Pretty"},
		{args: []string{"query", "--nope", shop}, err: "query --help"},
		{args: []string{"query"}, err: "DSN"},
		{args: []string{"qeury"}, err: "query"},
		{args: []string{"shell", shop}, err: "terminal"},
		{args: []string{"inspect", shop, "user"}, err: "users"},
		{args: []string{"check", "-h"}, out: checkHelp + "\n"},
		{args: []string{"check", shop, "default.orders", "users"}, out: "ok      default.orders: 4 parts\nok      default.users: 1 part\n"},
		{args: []string{"query", shop, "CHECK TABLE orders PARTITION 202503"}, out: "202503_3_3_0\t1\t\n202503_4_4_0\t1\t\n"},
		{args: []string{"query", shop, "CHECK TABLE orders PARTITION ID '202501'; CHECK TABLE users PART 'all_1_1_0'"}, out: "202501_1_1_0\t1\t\nall_1_1_0\t1\t\n"},
		{args: []string{"query", shop, "CHECK TABLE users PART 'x'"}, err: "no active part"},
	} {
		r := newTrial(c.stdin)
		status := r.run(t.Context(), c.args)
		if r.out.String() != c.out || !strings.Contains(r.err.String(), c.err) || status != min(len(c.err), 1) {
			t.Errorf("%q: status %d, output %q, errors %q", c.args, status, &r.out, &r.err)
		}
	}
}

func (r *trial) stats(t *testing.T) (figures mergetree.Stats) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(r.err.String()), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &figures); err != nil {
		t.Fatalf("%v in %q", err, &r.err)
	}
	return figures
}

func TestStatsAddUp(t *testing.T) {
	if got := try(t, "query", "--stats", shop, "SELECT email FROM users; SELECT name FROM products").stats(t).RowsRead; got != 240 {
		t.Errorf("got %d", got)
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestClosedPipeEndsQuietly(t *testing.T) {
	var stderr strings.Builder
	a := &app{Console: terminal.New(closedPipe{}, &stderr)}
	if status := a.run(t.Context(), []string{"query", shop, "SELECT number FROM numbers(1e12)"}); status != 0 || stderr.Len() > 0 {
		t.Errorf("got %d, %q", status, &stderr)
	}
}

func TestTerminalGetsTablesWithoutControls(t *testing.T) {
	r := newTrial("")
	r.Out.Width = func() int { return 80 }
	r.Err.Width = r.Out.Width
	r.run(t.Context(), []string{"query", shop, `SELECT '\x1b[2J' AS "\a"; SELECT '\x1b\xc2\x9b' FORMAT TSVRaw; SELECT "\x1b"`})
	if want := "   ┌─␇────┐\n1. │ ␛[2J │\n   └──────┘\n␛\\u009b\n"; r.out.String() != want || strings.Contains(r.err.String(), "\x1b") {
		t.Errorf("got %q and %q", &r.out, &r.err)
	}
}

func TestInspectNamesWhatItDoesNotRead(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(os.CopyFS(dir, os.DirFS(shop)), os.WriteFile(filepath.Join(dir, "metadata/lite.sql"), []byte("ATTACH DATABASE lite ENGINE = SQLite('a')"), 0o600))
	definitions, _ := filepath.Glob(filepath.Join(dir, "store/*/*/users.sql"))
	if err = errors.Join(err, os.Remove(definitions[0])); err != nil {
		t.Fatal(err)
	}
	r := try(t, "inspect", dir)
	for _, want := range []string{"default.orders", "database lite, whose engine SQLite", "which no definition claims"} {
		if !strings.Contains(r.out.String(), want) {
			t.Errorf("no %q in\n%s%s", want, &r.out, &r.err)
		}
	}
}

func TestInspect(t *testing.T) {
	for args, wanted := range map[string][]string{
		"":       {"default.orders MergeTree 4 2000", "████"},
		"orders": {"payment_id UUID", "by_status set(4)", "202503_4_4_0 Compact 150", "████"},
	} {
		r := try(t, append([]string{"inspect", shop}, strings.Fields(args)...)...)
		for _, want := range wanted {
			if !strings.Contains(strings.Join(strings.Fields(r.out.String()), " "), want) {
				t.Errorf("no %q in\n%s%s", want, &r.out, &r.err)
			}
		}
	}
}
