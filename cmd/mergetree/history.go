package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/base/lex"
)

// A history is the path of a file with a statement on each line, or "" if none is kept.
// It is only appended to, so several shells can share it.
type history string

func findHistory() history {
	if path, set := os.LookupEnv("MERGETREE_HISTORY"); set {
		return history(path)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return history(filepath.Join(dir, "mergetree", "history"))
}

// load returns the latest entries, oldest first.
func (h history) load() (entries []string) {
	data, _ := os.ReadFile(string(h)) // there may be none yet
	for line := range strings.Lines(string(data)) {
		entries = append(entries, terminal.Printable(strings.TrimRight(line, "\r\n")))
	}
	return entries[max(len(entries)-liner.HistoryLimit, 0):]
}

func (h history) add(entry string) error {
	if h == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(h), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(entry + "\n")
	return errors.Join(err, file.Close())
}

// oneLine returns SQL of the same meaning without comments and line breaks, since the editor recalls only lines.
func oneLine(sql string) string {
	var line strings.Builder
	for lexer, end := lex.New(sql), 0; ; {
		token := lexer.Next()
		if token.Kind == lex.EOF {
			return line.String()
		}
		if end > 0 && token.Pos > end {
			line.WriteByte(' ')
		}
		written := sql[token.Pos:token.End]
		switch multiline := strings.Contains(written, "\n"); {
		case token.Kind == lex.Invalid:
			return line.String() + strings.Join(strings.Fields(sql[token.Pos:]), " ")
		case multiline && token.Kind == lex.String:
			written = lex.QuoteString(token.Text)
		case multiline:
			written = lex.BackQuote(token.Text)
		}
		line.WriteString(written)
		end = token.End
	}
}
