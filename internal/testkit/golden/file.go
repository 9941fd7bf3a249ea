// Package golden reads, writes and checks .answers files: queries, each with what ClickHouse
// answered. The record command fills in the answers; docs/testing.md shows how.
//
//	-- fixture: shop.zip
//
//	-- A comment.
//	SELECT count() FROM orders
//	----
//	count()
//	UInt64
//	1200
//
//	-- unordered
//	SELECT nothing FROM orders
//	----
//	error: UNKNOWN_IDENTIFIER
//
// Blank lines separate the cases, so a query has none. The fixture, if there is one, is named
// before the first query, relative to the file. "-- unordered" makes a query's rows compare sorted.
// "-- our error: WORDS" says what our error has where its kind is not that of ClickHouse's code.
//
// An answer is in the format TSVWithNamesAndTypes. A line of it that is blank, or that could be
// taken for "error: " or "digest: ", is written after the guard `\|`, which TSV never produces.
// The rows of a big answer are replaced by the line "digest: N rows, HASH".
package golden

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	separator      = "----"
	fixturePrefix  = "-- fixture:"
	unorderedMark  = "-- unordered"
	ourErrorPrefix = "-- our error:"
	errorPrefix    = "error: "
	digestPrefix   = "digest: "
	guard          = `\|`
)

// A File is the content of one .answers file.
type File struct {
	Path    string
	Fixture string // the fixture's path, ready to open; empty if the queries need none
	Cases   []Case

	trailer []string // comments after the last case
}

// A Case is one query with its answer.
type Case struct {
	Line      int // where the query starts
	Query     string
	Unordered bool
	OurError  string  // words that our error must have, in place of the check of its kind
	Answer    *Answer // nil until it is recorded

	comments []string // the lines above the query, with the blank ones between them
}

// Read loads the file at path.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads text as the content of the file at path.
func Parse(path string, text []byte) (*File, error) {
	f := &File{Path: path}
	lines := splitLines(text)
	var comments []string
	for i := 0; i < len(lines); {
		line := lines[i]
		if isBlank(line) {
			if len(comments) > 0 && comments[len(comments)-1] != "" {
				comments = append(comments, "")
			}
			i++
			continue
		}
		if line != separator && strings.HasPrefix(line, "--") {
			if name, ok := strings.CutPrefix(line, fixturePrefix); ok {
				if f.Fixture != "" || len(f.Cases) > 0 {
					return nil, fmt.Errorf("%s:%d: a file names one fixture, before its first query", path, i+1)
				}
				f.Fixture = filepath.Join(filepath.Dir(path), filepath.FromSlash(strings.TrimSpace(name)))
			}
			comments = append(comments, line)
			i++
			continue
		}
		block := lines[i:]
		if end := slices.IndexFunc(block, isBlank); end >= 0 {
			block = block[:end]
		}
		c, err := parseCase(comments, block)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		c.Line = i + 1
		f.Cases = append(f.Cases, c)
		comments = nil
		i += len(block)
	}
	f.trailer = comments
	return f, nil
}

func parseCase(comments, block []string) (Case, error) {
	c := Case{comments: comments}
	for _, comment := range comments {
		c.Unordered = c.Unordered || strings.TrimSpace(comment) == unorderedMark
		if words, ok := strings.CutPrefix(comment, ourErrorPrefix); ok {
			c.OurError = strings.TrimSpace(words)
		}
	}
	if at := slices.Index(block, separator); at == 0 {
		return c, errors.New("an answer has no query")
	} else if at > 0 {
		block, c.Answer = block[:at], parseAnswer(block[at+1:])
	}
	c.Query = strings.Join(block, "\n")
	return c, nil
}

func parseAnswer(lines []string) *Answer {
	a := &Answer{}
	for _, line := range lines {
		if code, ok := strings.CutPrefix(line, errorPrefix); ok {
			a.Error = code
		} else if digest, ok := strings.CutPrefix(line, digestPrefix); ok {
			a.Digest = digest
		} else {
			a.Lines = append(a.Lines, strings.TrimPrefix(line, guard))
		}
	}
	return a
}

// Bytes returns the file's text, with its comments where they were.
func (f *File) Bytes() []byte {
	var lines []string
	for _, c := range f.Cases {
		lines = append(append(lines, c.comments...), c.Query)
		if c.Answer != nil {
			lines = appendAnswer(append(lines, separator), c.Answer)
		}
		lines = append(lines, "")
	}
	text := strings.Join(append(lines, f.trailer...), "\n")
	return append(bytes.TrimRight([]byte(text), "\n"), '\n')
}

func appendAnswer(lines []string, a *Answer) []string {
	for _, line := range a.Lines {
		if isBlank(line) || strings.HasPrefix(line, guard) ||
			strings.HasPrefix(line, errorPrefix) || strings.HasPrefix(line, digestPrefix) {
			line = guard + line
		}
		lines = append(lines, line)
	}
	if a.Digest != "" {
		lines = append(lines, digestPrefix+a.Digest)
	}
	if a.Error != "" {
		lines = append(lines, errorPrefix+a.Error)
	}
	return lines
}

func splitLines(text []byte) []string {
	if len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }
