package main

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/result/output"
)

const keywords = `ALL AND ANTI ANY ARRAY AS ASC ASOF BETWEEN BY CASE CHECK COLUMNS CREATE CROSS CUBE DATABASES
	DESC DESCRIBE DISTINCT ELSE END EXCEPT EXISTS EXPLAIN FILL FINAL FORMAT FROM FULL GROUP HAVING ILIKE IN INNER
	INTERSECT INTERVAL IS JOIN LEFT LIKE LIMIT NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER PART PARTITION PREWHERE
	QUALIFY RECURSIVE RIGHT ROLLUP SELECT SEMI SET SETTINGS SHOW TABLE TABLES THEN TOTALS UNION USE USING WHEN WHERE
	WINDOW WITH`

// The queries for names. Each row is one, in parts.
const (
	databaseNames  = "SELECT name FROM system.databases"
	tableNames     = "SELECT name FROM system.tables WHERE database = currentDatabase()"
	fullTableNames = "SELECT database, name FROM system.tables"
	columnNames    = "SELECT DISTINCT name FROM system.columns WHERE database = currentDatabase()"
	functionNames  = "SELECT name FROM system.functions"
	settingNames   = "SELECT name FROM system.settings"
)

// A completer proposes words. It asks the database for names when they are first wanted.
type completer struct {
	db    *database
	names map[string][]string // by query
}

func (c *completer) forget() { c.names = nil }

// complete returns the text before the word that ends at a character, what the word may be, and the rest.
func (c *completer) complete(ctx context.Context, line string, at int) (head string, words []string, tail string) {
	characters, start := []rune(line), at
	for start > 0 && inName(characters[start-1]) {
		start--
	}
	head, typed, tail := string(characters[:start]), string(characters[start:at]), string(characters[at:])
	candidates, everything := c.candidates(ctx, head)
	if everything && typed == "" {
		return head, []string{" "}, tail // a tab that indents pasted text
	}
	if dot := strings.LastIndexByte(typed, '.'); everything && dot >= 0 {
		head, typed, candidates = head+typed[:dot+1], typed[dot+1:], c.ask(ctx, columnNames)
	} else if everything {
		for keyword := range strings.FieldsSeq(keywords) {
			if typed == strings.ToLower(typed) {
				keyword = strings.ToLower(keyword)
			}
			candidates = append(candidates, keyword)
		}
	}
	return head, matches(candidates, typed), tail
}

func inName(r rune) bool { return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// candidates returns the names that may follow some text, and whether that is any expression.
func (c *completer) candidates(ctx context.Context, before string) (names []string, everything bool) {
	words := strings.Fields(". " + strings.ToUpper(before))
	switch words[len(words)-1] {
	case "FROM", "JOIN", "TABLE", "DESCRIBE":
		return c.ask(ctx, tableNames, fullTableNames), false
	case "USE":
		return c.ask(ctx, databaseNames), false
	case "SET", "SETTINGS":
		return c.ask(ctx, settingNames), false
	case "FORMAT":
		return output.Names(), false
	}
	return c.ask(ctx, tableNames, columnNames, functionNames), true
}

func (c *completer) ask(ctx context.Context, queries ...string) (names []string) {
	if c.names == nil {
		c.names = map[string][]string{}
	}
	for _, query := range queries {
		if c.names[query] == nil {
			rows, _ := c.db.texts(ctx, query) // a statement will report the error better than a key can
			for _, parts := range rows {
				for i, part := range parts {
					parts[i] = lex.QuoteName(part)
				}
				if name := strings.Join(parts, "."); name == terminal.Printable(name) { // the editor prints it raw
					c.names[query] = append(c.names[query], name)
				}
			}
		}
		names = append(names, c.names[query]...)
	}
	return names
}

// matches returns the candidates that start with a prefix, in any case if none does exactly.
func matches(candidates []string, prefix string) (found []string) {
	for _, fold := range []func(string) string{strings.Clone, strings.ToLower} {
		for _, word := range candidates {
			if strings.HasPrefix(fold(strings.ReplaceAll(word, "`", "")), fold(prefix)) {
				found = append(found, word)
			}
		}
		if found != nil {
			break
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
