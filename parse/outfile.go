package parse

import "github.com/mergetree/mergetree/internal/base/lex"

// An Outfile is the clause INTO OUTFILE.
type Outfile struct {
	Path             string
	Append, Truncate bool
	AndStdout        bool
	Compression      string // empty if it is left to the extension
	Level            string // a number, or empty
}

// HasRows reports whether a statement gives a result.
func HasRows(statement Statement) bool {
	switch statement.(type) {
	case Query, *Explain, *Show, *ShowCreate, *Describe, *Exists, *CheckTable:
		return true
	}
	return false
}

// outfile parses the clause, if it comes next and the statement has rows to write.
func (p *parser) outfile(statement Statement) *Outfile {
	if !HasRows(statement) || !p.word("INTO", "OUTFILE") {
		return nil
	}
	clause := &Outfile{Path: p.expect(lex.String, "the name of a file in quotes")}
	clause.AndStdout = p.word("AND", "STDOUT")
	clause.Append = p.word("APPEND")
	clause.Truncate = !clause.Append && p.word("TRUNCATE")
	clause.AndStdout = clause.AndStdout || p.word("AND", "STDOUT")
	if clause.Compression = p.stringAfter("COMPRESSION"); clause.Compression != "" && p.word("LEVEL") {
		clause.Level = p.number()
	}
	return clause
}
