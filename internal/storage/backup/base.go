package backup

import (
	"path"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// BaseName returns the last element of the path in Base, or "". The forms are File('path'),
// Disk('disk', 'path'), S3('url', ...), S3(collection, 'path') and AzureBlobStorage('url', 'container', 'path', ...).
func (b *Backup) BaseName() string {
	wanted := 1 // which of the strings
	if strings.HasPrefix(b.Base, "Disk(") {
		wanted = 2
	} else if strings.HasPrefix(b.Base, "AzureBlobStorage('") {
		wanted = 3
	}
	var name string
	lexer := lex.New(b.Base)
	for token := lexer.Next(); wanted > 0 && token.Kind != lex.EOF && token.Kind != lex.Invalid; token = lexer.Next() {
		if token.Kind == lex.String {
			name, wanted = path.Base(token.Text), wanted-1
		}
	}
	return name
}
