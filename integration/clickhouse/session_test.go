package clickhouse

import (
	"errors"
	"testing"
)

func open(t *testing.T, dir string) *Session {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func expect(t *testing.T, s *Session, sql, want string) {
	t.Helper()
	if got, err := s.Query(sql, "TSV"); err != nil || string(got) != want {
		t.Errorf("%s: got %.100q, %v; want %q", sql, got, err, want)
	}
}

func TestOneDirectoryAtATime(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	expect(t, s, "CREATE TABLE t (a UInt8) ORDER BY a; INSERT INTO t VALUES (7)", "")
	if _, err := Open(t.TempDir()); !errors.Is(err, errBusy) {
		t.Errorf("a second Open gave %v", err)
	}
	s.Close()
	if _, err := s.Query("SELECT 1", "TSV"); !errors.Is(err, errClosed) {
		t.Errorf("a query after Close gave %v", err)
	}
	expect(t, open(t, dir), "SELECT a, timezone() FROM t", "7\tUTC\n")
}

func TestFailedQueryLeavesNoOutputBehind(t *testing.T) {
	s := open(t, t.TempDir())
	_, err := s.Query("SELECT throwIf(number = 100000) FROM numbers(200000)", "TSV")
	if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO" {
		t.Errorf("got %#v", err)
	}
	expect(t, s, "SELECT 2", "2\n")
}

var nowhere *int

func TestGoKeepsItsSignalHandlers(t *testing.T) {
	expect(t, open(t, t.TempDir()), "SELECT 1", "1\n")
	defer func() {
		if recover() == nil {
			t.Error("a nil dereference did not panic")
		}
	}()
	*nowhere = 1
}
