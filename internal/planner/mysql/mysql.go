// Package mysql reads statements in MySQL's dialect, which ORMs speak, into the tree of package parse.
//
// xwb1989/sqlparser parses them. What it cannot parse, or would misread, goes to our own
// parser, after the spellings that mean something else there have been replaced.
package mysql

import (
	"errors"

	"github.com/xwb1989/sqlparser"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/parse"
)

// longestForSQLParser leaves huge statements, and the limit on their size, to our parser.
const longestForSQLParser = 4 << 20

// Adjust gives the settings MySQL's meaning.
func Adjust(options *settings.Settings) {
	options.MySQL, options.JoinUseNulls = true, true
	options.UnionMode, options.IntersectMode, options.ExceptMode = "DISTINCT", "DISTINCT", "DISTINCT"
}

// Parse reads one statement. Its Text is what parse.Parse would need for the same meaning.
func Parse(sql string) (*parse.Parsed, error) {
	normal := normalize(sql)
	if !normal.foreign && len(sql) <= longestForSQLParser {
		parsed, err := lowerText(normal)
		if err == nil || errors.Is(err, errs.ErrLimit) {
			return parsed, err
		}
	}
	return parse.Parse(normal.text)
}

// lowerText runs under Guard, since sqlparser panics on some input.
func lowerText(normal normalized) (parsed *parse.Parsed, err error) {
	err = errs.Guard(func() error {
		statement, err := sqlparser.ParseStrictDDL(normal.text) // Parse would log
		if err != nil {
			return err
		}
		query, ok := statement.(sqlparser.SelectStatement)
		if !ok {
			return errNotLowered
		}
		l := &lowering{spellings: normal.spellings}
		parsed = &parse.Parsed{Statement: l.query(query), Text: normal.text}
		parsed.Placeholders = l.placeholders
		return l.err
	})
	return parsed, err
}
