package mysql

import (
	"errors"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/parse"
)

// lowered maps statements that sqlparser reads to the same in ClickHouse's dialect.
var lowered = map[string]string{
	`SELECT "a""b", 'x\%' FROM dual`:                          `SELECT 'a"b', 'x\\%'`,
	"SELECT a || b && !c, 6 & 3":                              "SELECT a OR (b AND (NOT c)), bitAnd(6, 3)",
	"SELECT Date, t.Status FROM db.t FOR UPDATE":              "SELECT Date, t.Status FROM db.t",
	"SELECT * FROM t WHERE a IN (?) AND b IS NULL LIMIT ?, ?": "SELECT * FROM t WHERE (a IN (?)) AND (b IS NULL) LIMIT ?, ?",
	"SELECT a FROM t UNION SELECT b FROM u":                   "SELECT a FROM t UNION DISTINCT SELECT b FROM u",
	"SELECT count(DISTINCT a) n FROM t LEFT JOIN u USING (k), v GROUP BY b HAVING n > 1 ORDER BY n DESC": "SELECT count(DISTINCT a) AS n FROM t LEFT JOIN u USING (k), v GROUP BY b HAVING n > 1 ORDER BY n DESC",
	"SELECT CASE WHEN a BETWEEN 1 AND 2 THEN CAST(b AS SIGNED) END, d + INTERVAL 1 day":                  "SELECT multiIf(a >= 1 AND a <= 2, CAST(b, 'Int64'), NULL), d + toIntervalDay(1)",
}

// printed spells operators and their functions alike.
func printed(t *testing.T, parsed *parse.Parsed, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	query := parsed.Statement.(parse.Query)
	if s, ok := query.(*parse.Select); ok {
		for _, e := range append([]parse.Expr{s.Where, s.Having}, s.Columns...) {
			parse.Walk(e, func(e parse.Expr) bool {
				if call, ok := e.(*parse.Call); ok {
					call.Operator = false
				}
				return true
			})
		}
	}
	return parse.FormatQuery(query, parse.OneLine)
}

func TestLowering(t *testing.T) {
	for statement, same := range lowered {
		got, err := lowerText(normalize(statement))
		want, wantErr := parse.Parse(same)
		if got, want := printed(t, got, err), printed(t, want, wantErr); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", statement, got, want)
		}
	}
}

func TestOurParserTakesOverWithTheSameMeaning(t *testing.T) {
	for statement, same := range map[string]string{
		`WITH w AS (SELECT "a" || b) SELECT * FROM w`:      `WITH w AS (SELECT 'a' OR b) SELECT * FROM w`,
		"SELECT a FROM t FINAL":                            "SELECT a FROM t FINAL",
		"SELECT x FROM t ARRAY JOIN xs AS x":               "SELECT x FROM t ARRAY JOIN xs AS x",
		"SELECT Date, date FROM t":                         "SELECT Date, date FROM t",
		"SELECT 1 a UNION ALL SELECT 2 ORDER BY a LIMIT 1": "SELECT * FROM (SELECT 1 a UNION ALL SELECT 2) ORDER BY a LIMIT 1",
		"SELECT 1 UNION ALL (SELECT 2 LIMIT 1)":            "SELECT 1 UNION ALL (SELECT 2 LIMIT 1)",
	} {
		got, err := Parse(statement)
		want, wantErr := parse.Parse(same)
		if got, want := printed(t, got, err), printed(t, want, wantErr); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", statement, got, want)
		}
	}
}

func TestDeepStatementsMeetALimit(t *testing.T) {
	if _, err := Parse("SELECT 1" + strings.Repeat(" + a", 5000)); !errors.Is(err, errs.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}

func FuzzParse(f *testing.F) {
	for statement := range lowered {
		f.Add(statement)
	}
	f.Fuzz(func(t *testing.T, statement string) {
		parsed, err := Parse(statement)
		if err != nil {
			return
		}
		if query, ok := parsed.Statement.(parse.Query); ok && parse.FormatQuery(query, parse.OneLine) == "" {
			t.Errorf("%q prints as nothing", statement)
		}
	})
}
