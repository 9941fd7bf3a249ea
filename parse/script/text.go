package script

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// Decode returns the text of a file in UTF-8, or in UTF-16 with a byte order mark.
//
// It refuses any other encoding, in which a string would silently match nothing. Comments may hold any bytes.
func Decode(file string) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return "", err
	}
	text = withLineFeeds(text)
	lexer := lex.New(text)
	for token := lexer.Next(); token.Kind != lex.EOF; token = lexer.Next() {
		if written := text[token.Pos:token.End]; !utf8.ValidString(written) || written == "\x00" {
			return "", fmt.Errorf(`line %d is not UTF-8 text: save the SQL as UTF-8, and spell a string's raw bytes as '\xE9'`, lineAt(text, token.Pos))
		}
	}
	return text, nil
}

// withLineFeeds makes LF of a script's line ends, since nothing else ends a comment. It does so
// inside quotes too, so that a string of several lines is the same in a checkout on any system.
// A CR that stands only inside quotes is data, and stays.
func withLineFeeds(script string) string {
	for _, lineEnd := range []string{"\r\n", "\r"} {
		if standsBetweenTokens(script, lineEnd) {
			script = strings.ReplaceAll(script, lineEnd, "\n")
		}
	}
	return script
}

func standsBetweenTokens(script, lineEnd string) bool {
	if !strings.Contains(script, lineEnd) {
		return false
	}
	lexer := lex.New(strings.ReplaceAll(script, "\r", "\n")) // the positions stay the same
	for end := 0; end < len(script); {
		token := lexer.Next()
		if strings.Contains(script[end:token.Pos], lineEnd) {
			return true
		}
		end = token.End
	}
	return false
}
