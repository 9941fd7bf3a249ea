package dump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

// behind returns the table that an object passes its rows to, if it is not an inner one.
func (o *Object) behind() parse.TableName {
	if view, ok := o.Statement.(*parse.CreateView); ok && view.To.Table != "" {
		return o.Target
	}
	if o.Kind == catalog.Distributed || o.Kind == catalog.Buffer {
		return parse.TableName{Database: cmp.Or(o.Link.Database, o.Database), Table: o.Link.Table}
	}
	return parse.TableName{}
}

// needsOf returns the other tables and dictionaries that a definition names.
func (r *reader) needsOf(o *Object) (needs []parse.TableName) {
	needs = append(r.namedIn(o.text(), o.Database), o.behind())
	if o.Kind == catalog.Merge {
		matching, _ := r.catalog.Matching(r.ctx, o.Link) // it can be made without them
		for _, table := range matching {
			needs = append(needs, nameOf(table))
		}
	}
	if o.Dictionary != nil && o.Dictionary.Source.Kind == "CLICKHOUSE" {
		options := o.Dictionary.Source.Values
		database := cmp.Or(options["DB"], o.Database)
		needs = append(needs, parse.TableName{Database: database, Table: options["TABLE"]})
		needs = append(needs, r.namedIn(options["QUERY"]+"\n"+options["WHERE"], database)...)
	}
	met := map[parse.TableName]bool{nameOf(o.Table): true}
	return slices.DeleteFunc(needs, func(name parse.TableName) bool {
		known := met[name]
		met[name] = true
		return known || !r.exists(name)
	})
}

// namedIn returns what may be names of tables. It goes by tokens, since the parser keeps some
// clauses as text, and since a name can stand in a string.
func (r *reader) namedIn(sql, database string) (names []parse.TableName) {
	tokens := tokensOf(sql)
	at := func(i int) *lex.Token {
		if i < 0 || i >= len(tokens) {
			return new(lex.Token)
		}
		return &tokens[i]
	}
	for i, token := range tokens {
		before, isArgument := at(i-1), at(i-1).Kind == lex.LeftParen && takesTable(at(i-2).Text)
		switch {
		case token.Kind == lex.String && isArgument:
			name, _ := r.find(strings.ReplaceAll(token.Text, "`", ""), database)
			names = append(names, name)
		case token.Kind == lex.String && at(i+1).Kind == lex.Comma && at(i+2).Kind == lex.String, // as in cluster('c', 'db', 't')
			token.IsName() && at(i+1).Kind == lex.Dot:
			names = append(names, parse.TableName{Database: token.Text, Table: at(i + 2).Text})
		case token.IsName() && (isArgument || before.Is("FROM") || before.Is("JOIN") || before.Is("IN")):
			names = append(names, parse.TableName{Database: database, Table: token.Text})
		}
	}
	return names
}

// takesTable reports whether a function's or an engine's first argument is a dictionary or a table.
func takesTable(function string) bool {
	name := strings.ToLower(function)
	return strings.HasPrefix(name, "dict") || strings.HasPrefix(name, "joinget")
}

func tokensOf(sql string) (tokens []lex.Token) {
	lexer := lex.New(sql)
	for token := lexer.Next(); token.Kind != lex.EOF && token.Kind != lex.Invalid; token = lexer.Next() {
		tokens = append(tokens, token)
	}
	return tokens
}
