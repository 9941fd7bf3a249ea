package main

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/peterh/liner"
)

// typist is an editor with its lines ready.
type typist struct{ lines []string }

func (*typist) AppendHistory(string) {}

func (p *typist) Prompt(string) (line string, err error) {
	if len(p.lines) == 0 {
		return "", io.EOF
	}
	if line, p.lines = p.lines[0], p.lines[1:]; line == "^C" {
		return "", liner.ErrPromptAborted
	}
	return line, nil
}

func TestConversation(t *testing.T) {
	r, db := newTrial(""), must(open(t.Context(), shop))
	defer db.close()
	lines := []string{"", "SELECT 'a;", "b' -- why;", "  AS x;", "SELECT 9", "^C", "SELECT nope(url('http://u:secret@h'));", "SELECT 2;", "exit", "SELECT 3;"}
	s := &shell{app: r.app, db: db, editor: &typist{lines}, history: history(filepath.Join(t.TempDir(), "new", "history"))}
	if err := s.converse(t.Context()); err != nil || r.out.String() != "a;\\nb\n2\n" || !strings.Contains(r.err.String(), "nope") {
		t.Errorf("got %v, %q, %q", err, &r.out, &r.err)
	}
	if got, want := s.history.load(), []string{`SELECT 'a;\nb' AS x;`, "SELECT nope(url('http://u:[HIDDEN]@h'));", "SELECT 2;"}; !slices.Equal(got, want) {
		t.Errorf("the history is %q", got)
	}
}

func TestCompletion(t *testing.T) {
	c := completer{db: must(open(t.Context(), shop))}
	defer c.db.close()
	for line, want := range map[string]string{
		"SELE": "SELECT", "SELECT 'é' FROM or": "orders", "SELECT * FROM default.u": "default.users",
		"SELECT o.ordered": "ordered_at", "SELECT tostartofmon": "toStartOfMonth", "SELECT 1 FORMAT Ver": "Vertical", "SET salv": "salvage",
	} {
		if _, words, _ := c.complete(t.Context(), line, len([]rune(line))); !slices.Equal(words, []string{want}) {
			t.Errorf("%s: got %q", line, words)
		}
	}
}

func FuzzOneLine(f *testing.F) {
	f.Add("SELECT ';' /* ; */;; SELECT 'open\n")
	f.Fuzz(func(t *testing.T, script string) {
		if line := oneLine(script); strings.Contains(line, "\n") {
			t.Errorf("got %q", line)
		}
	})
}
