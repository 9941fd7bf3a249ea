package parse

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/lex"
)

// A Layout says how a statement is set out.
type Layout uint8

// The layouts.
const (
	OneLine  Layout = iota // as in system.tables
	Indented               // as in SHOW CREATE TABLE
)

// Format returns e as SQL on one line, spelled as ClickHouse would. A nil e gives "".
func Format(e Expr) string {
	var w printer
	w.expr(e)
	return w.String()
}

// FormatWith is Format with the caller's text for some nodes. spell is asked about every node, and
// returns false to leave it alone.
func FormatWith(e Expr, spell func(Expr) (string, bool)) string {
	w := printer{rename: spell}
	w.expr(e)
	return w.String()
}

// FormatList returns the expressions with commas between them, as in system.tables' keys.
func FormatList(list []Expr) string {
	var w printer
	w.exprs(list)
	return w.String()
}

// FormatQuery returns a query as SQL.
func FormatQuery(query Query, layout Layout) string {
	w := printer{layout: layout}
	w.query(query)
	return w.String()
}

// ColumnName returns the name of a result column that is computed by e: plus(a, 1) for a + 1.
func ColumnName(e Expr) string { return ColumnNameWith(e, nil) }

// ColumnNameWith is ColumnName with the caller's names for some nodes, such as placeholders and
// resolved columns. rename is asked about every node, and returns false to leave it alone.
func ColumnNameWith(e Expr, rename func(Expr) (string, bool)) string {
	w := printer{naming: true, rename: rename}
	w.expr(e)
	return w.String()
}

// A printer writes SQL or, if naming is set, the name of a column.
type printer struct {
	strings.Builder
	layout     Layout
	indent     int
	naming     bool
	rename     func(Expr) (string, bool)
	subqueries int // named so far
}

func (w *printer) write(texts ...string) {
	for _, text := range texts {
		w.WriteString(text)
	}
}

func (w *printer) writeIf(condition bool, texts ...string) {
	if condition {
		w.write(texts...)
	}
}

// lineOr starts a new line, or in the layout OneLine writes gap instead.
func (w *printer) lineOr(gap string) {
	if w.layout == OneLine {
		w.write(gap)
	} else {
		w.write("\n", strings.Repeat("    ", w.indent))
	}
}

// line starts a new line with the texts.
func (w *printer) line(texts ...string) {
	w.lineOr(" ")
	w.write(texts...)
}

// commas writes n elements on the current line.
func (w *printer) commas(n int, element func(int)) {
	for i := range n {
		w.writeIf(i > 0, ", ")
		element(i)
	}
}

// stack writes n elements, each on an indented line of its own. gap stands for the first break.
func (w *printer) stack(gap string, n int, element func(int)) {
	w.indent++
	for i := range n {
		w.writeIf(i > 0, ",")
		w.lineOr(gap)
		element(i)
		gap = " "
	}
	w.indent--
}

// block writes parentheses around indented lines.
func (w *printer) block(n int, element func(int)) {
	w.write("(")
	w.stack("", n, element)
	w.lineOr("")
	w.write(")")
}

func (w *printer) exprs(list []Expr) { w.commas(len(list), func(i int) { w.expr(list[i]) }) }

func (w *printer) names(list []string) { w.commas(len(list), func(i int) { w.name(list[i]) }) }

// name quotes, beyond what lex.QuoteName does, the keywords that begin an operand or a query.
func (w *printer) name(name string) {
	switch strings.ToLower(name) {
	case "not", "case", "with":
		w.write(lex.BackQuote(name))
	default:
		w.write(lex.QuoteName(name))
	}
}

func (w *printer) literal(literal *Literal) {
	switch literal.Kind {
	case String:
		w.write(lex.QuoteString(literal.Text))
	case Number:
		w.write(canonicalNumber(literal.Text))
	default:
		w.write(literal.Text)
	}
}

// canonicalNumber respells a number: an integer in decimal, and a float in the fewest digits
// that keep its value, with a point or an exponent.
func canonicalNumber(text string) string {
	if len(text) < 19 && isDecimal(text) && text[0] != '0' {
		return text
	}
	if n, ok := integerValue(text); ok && (n.IsInt64() || n.IsUint64()) {
		return n.String()
	}
	value, _ := floatValue(text) // out of range is infinite
	switch magnitude := math.Abs(value); {
	case math.IsNaN(value):
		return "nan"
	case math.IsInf(value, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(value, 'f', -1, 64), "+"))
	case magnitude >= 1e21 || magnitude < 1e-6 && value != 0:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return mantissa + "e" + strconv.Itoa(power)
	case value == math.Trunc(value):
		return strconv.FormatFloat(value, 'f', -1, 64) + "."
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// longestInteger keeps very long numbers from big.Int, which reads them in quadratic time.
const longestInteger = 1100

func integerValue(text string) (*big.Int, bool) {
	if len(text) > longestInteger {
		return nil, false
	}
	if strings.ContainsAny(text, "xXbB") {
		return new(big.Int).SetString(text, 0)
	}
	return new(big.Int).SetString(text, 10) // a leading zero does not mean octal
}

func floatValue(text string) (float64, error) {
	switch hex := strings.ContainsAny(text, "xX"); {
	case hex && !strings.ContainsAny(text, "pP"):
		text += "p0"
	case !hex && strings.ContainsAny(text, "bB"):
		if n, ok := integerValue(text); ok {
			text = n.String()
		}
	}
	return strconv.ParseFloat(text, 64)
}
