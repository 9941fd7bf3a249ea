package mysql

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// normalized is a statement that both parsers read alike.
type normalized struct {
	text string
	// spellings has each name under its lower case, which is all that sqlparser keeps of
	// one that is also a keyword, such as Date. A word that is spelled two ways has "".
	spellings map[string]string
	// foreign is set if the text has ClickHouse's syntax, which sqlparser would take for something else.
	foreign bool
}

// foreignWords would be read as aliases.
var foreignWords = []string{"final", "array", "any", "semi", "anti", "asof", "paste", "global", "full", "prewhere", "qualify"}

var quoter = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// A level is what lies between one pair of parentheses.
type level struct {
	start    int // in pieces
	hasUnion bool
}

func normalize(sql string) normalized {
	normal := normalized{spellings: make(map[string]string)}
	pieces, levels := []string{""}, []level{{}}
	for rest := sql; ; {
		lexer := lex.New(rest)
		token := lexer.Next()
		if token.Kind == lex.EOF {
			normal.text = strings.Join(pieces, "") + rest
			return normal
		}
		end := max(token.End, token.Pos+1)
		written, top := rest[token.Pos:end], &levels[len(levels)-1]
		switch {
		case token.Kind == lex.String || token.Kind == lex.QuotedName && written[0] == '"':
			written = "'" + quoter.Replace(token.Text) + "'"
		case token.Kind == lex.Concat:
			written = " OR "
		case strings.HasPrefix(rest[token.Pos:], "&&"):
			written, end = " AND ", token.Pos+2
		case token.Is("UNION") || token.Is("INTERSECT") || token.Is("EXCEPT") && pieces[max(len(pieces)-2, 0)] != "*":
			top.hasUnion = true
		case top.hasUnion && (token.Is("ORDER") || token.Is("LIMIT")): // they belong to the whole union
			pieces[top.start], written, top.hasUnion = "SELECT * FROM (", ") "+written, false
		case token.Kind == lex.Word && !strings.HasPrefix(rest[end:], "("):
			normal.foreign = normal.foreign || slices.Contains(foreignWords, strings.ToLower(written)) || written[0] == '$'
			normal.noteSpelling(written)
		case token.Kind == lex.QuotedName:
			normal.noteSpelling(token.Text)
		case token.Kind == lex.RightParen && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case slices.Contains([]lex.Kind{lex.At, lex.LeftBrace, lex.Arrow, lex.Colon, lex.DoubleColon}, token.Kind):
			normal.foreign = true
		}
		// The empty piece after each token is room for what a later one may put there.
		if pieces, rest = append(pieces, rest[:token.Pos], written, ""), rest[end:]; token.Kind == lex.LeftParen {
			levels = append(levels, level{start: len(pieces) - 1})
		}
	}
}

func (n *normalized) noteSpelling(word string) {
	lower := strings.ToLower(word)
	if known, ok := n.spellings[lower]; ok && known != word {
		word = ""
	}
	n.spellings[lower] = word
}
