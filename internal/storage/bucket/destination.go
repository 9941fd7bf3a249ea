package bucket

import (
	"errors"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

var errDestination = errors.New("the destination must be S3('url'[, 'key id', 'secret']) or " +
	"AzureBlobStorage('connection string or URL', 'container', 'path'[, 'account', 'key'])")

// parseDestination reads what follows the name in BACKUP ... TO name(...).
func parseDestination(name, text string, access Access) (Location, error) {
	args, ok := arguments(text)
	switch n := len(args); {
	case !ok:
	case name == "s3" && n == 1:
		return ParseS3(args[0], access)
	case name == "s3" && n == 2 && strings.EqualFold(args[1], "NOSIGN"):
		access = access.withS3Keys("", "")
		access.Anonymous = true
		return ParseS3(args[0], access)
	case name == "s3" && n == 3:
		return ParseS3(args[0], access.withS3Keys(args[1], args[2]))
	case name == "azureblobstorage" && (n == 3 || n == 5):
		if n == 5 {
			access.AccountName, access.AccountKey = args[3], Secret(args[4])
		}
		return ParseAzure(args[0], args[1]+"/"+args[2], access)
	}
	return Location{}, errDestination
}

// arguments reads a list of strings and words in parentheses.
func arguments(text string) (args []string, ok bool) {
	lexer := lex.New(text)
	for token := lexer.Next(); token.Kind != lex.RightParen; token = lexer.Next() {
		arg := lexer.Next()
		if token.Kind != lex.LeftParen && token.Kind != lex.Comma || arg.Kind != lex.String && arg.Kind != lex.Word {
			return nil, false
		}
		args = append(args, arg.Text)
	}
	return args, lexer.Next().Kind == lex.EOF
}
