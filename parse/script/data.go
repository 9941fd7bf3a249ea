package script

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// An insertWatcher sees the tokens of a statement, to tell where the data of INSERT ... FORMAT begins.
type insertWatcher struct {
	tokens   int
	ruledOut bool
	depth    int
	previous [2]lex.Token // the last comes last
}

// namesFormat reports whether a token is the name of the format in which data follows.
func (w *insertWatcher) namesFormat(token lex.Token) bool {
	switch w.tokens++; {
	case w.tokens == 1:
		w.ruledOut = !token.Is("INSERT")
	case w.ruledOut:
		return false
	case w.depth == 0 && slices.ContainsFunc([]string{"SELECT", "VALUES", "WITH", "FROM"}, w.afterKeyword):
		w.ruledOut = true
	case token.Kind == lex.LeftParen:
		w.depth++
	case token.Kind == lex.RightParen:
		w.depth--
	case w.depth > 0:
	case w.afterKeyword("FORMAT") && token.IsName() && !token.Is("VALUES"):
		return true
	}
	w.previous = [2]lex.Token{w.previous[1], token}
	return false
}

// afterKeyword tells a keyword from a table of that name.
func (w *insertWatcher) afterKeyword(keyword string) bool {
	before := w.previous[0]
	return w.previous[1].Is(keyword) && !before.Is("INTO") && !before.Is("TABLE") && before.Kind != lex.Dot
}

const (
	// A line of tabs is a row of TSV, unless it is the indentation before the end of a Go string.
	endOfTSV    = `\n;?\n|\n;?[ \t]*$`
	endOfOthers = `\n[ \t]*;?[ \t]*(\n|$)`
)

// cutData finds the end of the data that a text begins with, and where the next statement may start.
// As in ClickHouse's client an empty line ends it. So do a line with only a semicolon, and one after JSON.
func cutData(format, text string) (end, next int) {
	format = strings.ToLower(format)
	if strings.Contains(format, "json") {
		end = endOfJSON(text)
		if rest := strings.TrimLeft(text[end:], " \t\n"); strings.HasPrefix(rest, ";") {
			return end, len(text) - len(rest) + 1
		}
	}
	ending := endOfOthers
	if strings.HasPrefix(format, "tsv") || strings.HasPrefix(format, "tabseparated") {
		ending = endOfTSV
	}
	if at := regexp.MustCompile(ending).FindStringIndex(text[end:]); at != nil {
		return end + at[0], end + at[1]
	}
	return len(text), len(text)
}

// endOfJSON passes the valid objects and arrays that a text begins with.
func endOfJSON(text string) (end int) {
	for {
		rest := strings.TrimLeft(text[end:], " \t\n,")
		decoder := json.NewDecoder(strings.NewReader(rest))
		if !strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "[") || decoder.Decode(new(json.RawMessage)) != nil {
			return end
		}
		end = len(text) - len(rest) + int(decoder.InputOffset())
	}
}
