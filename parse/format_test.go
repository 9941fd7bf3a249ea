package parse

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

func mustParse(t testing.TB, sql string) *Parsed {
	t.Helper()
	parsed, err := Parse(sql)
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return parsed
}

func readAnswers(t testing.TB, name string) *golden.File {
	t.Helper()
	file, err := golden.Read("testdata/" + name + ".answers")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// formatRequest takes SELECT formatQuery(sql) apart.
func formatRequest(t testing.TB, query string) (sql string, layout Layout) {
	t.Helper()
	function := mustParse(t, query).Statement.(*Select).Columns[0].(*Aliased).Expr.(*Call)
	if function.Name == "formatQuery" {
		layout = Indented
	}
	return function.Args[0].(*Literal).Text, layout
}

func formatStatement(statement Statement, layout Layout) string {
	if query, ok := statement.(Query); ok {
		return FormatQuery(query, layout)
	}
	return FormatCreate(statement, layout)
}

func tsv(text string) string {
	quoted := lex.QuoteString(text)
	return quoted[1 : len(quoted)-1]
}

// ClickHouse prints every operand that is an operation in parentheses, so this checks the trees too.
func TestFormatAgreesWithClickHouse(t *testing.T) {
	for _, name := range []string{"expressions", "statements"} {
		readAnswers(t, name).Check(t, func(query string) ([]byte, error) {
			sql, layout := formatRequest(t, query)
			parsed, err := Parse(sql)
			if err != nil {
				return nil, err
			}
			return []byte("sql\nString\n" + tsv(formatStatement(parsed.Statement, layout)) + "\n"), nil
		})
	}
}

func TestColumnNamesAgreeWithClickHouse(t *testing.T) {
	for _, c := range readAnswers(t, "names").Cases {
		var names []string
		for _, column := range mustParse(t, c.Query).Statement.(*Select).Columns {
			names = append(names, tsv(ColumnName(column)))
		}
		if got, want := strings.Join(names, "\t"), c.Answer.Lines[0]; got != want {
			t.Errorf("line %d:\n got %s\nwant %s", c.Line, got, want)
		}
	}
}

func TestColumnNameWithRenames(t *testing.T) {
	e, _ := Expression("f(?, a)")
	got := ColumnNameWith(e, func(e Expr) (string, bool) {
		_, ok := e.(*Placeholder)
		return "7", ok
	})
	if got != "f(7, a)" {
		t.Errorf("got %s", got)
	}
}

func randomExpr(r *rand.Rand, depth int) string {
	leaves := []string{"a", "`b c`.d", "1", "-2", "0.5", `'x\n'`, "NULL", "`not`", "j.^a", "j.a[].b", "$1", "{p:Int8}"}
	forms := []string{
		"%s + %s", "%s - %s", "%s * %s", "%s = %s", "%s AND %s", "%s OR %s", "%s LIKE %s", "%s IN (%s, 1)", "%s <=> %s",
		"(NOT %s) < %s", "-(%s) / %s", "(%s IS NULL) > %s", "(%s)[%s]", "f(%s).1 + %s", "(%s AS x) + %s", "[%s, %s]",
		"f(%s, (x -> %s))", "(%s BETWEEN 1 AND %s)", "(%s ? 1 : %s)", "(SELECT %s FROM t WHERE %s)", "g(%s)(%s)",
	}
	if depth == 0 || r.IntN(5) == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	return fmt.Sprintf(forms[r.IntN(len(forms))], randomExpr(r, depth-1), randomExpr(r, depth-1))
}

func TestFormattedExpressionsParseToTheSameTree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		sql := randomExpr(r, 4)
		first, err := Expression(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		second, err := Expression(Format(first))
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%s\nwas printed as\n%s\nwhich is another tree (%v)", sql, Format(first), err)
		}
	}
}
