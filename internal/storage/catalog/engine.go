package catalog

import (
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/parse"
)

// A Family is the rule by which an engine merges rows with equal keys.
type Family string

// The families, each named by what stands before "MergeTree".
const (
	Plain               Family = ""
	Replacing           Family = "Replacing"
	Collapsing          Family = "Collapsing"
	VersionedCollapsing Family = "VersionedCollapsing"
	Summing             Family = "Summing"
	Aggregating         Family = "Aggregating"
	Coalescing          Family = "Coalescing"
	Graphite            Family = "Graphite"
)

// An Engine is a member of the MergeTree family, with the names of the columns in its arguments.
type Engine struct {
	Family     Family
	Replicated bool     // a Replicated or Shared twin, which reads like the plain one
	KeeperPath string   // of a replicated table that states one; it may hold macros
	OldSyntax  bool     // MergeTree(date, key, granularity); see part.Info.Dated
	Version    string   // Replacing and VersionedCollapsing
	IsDeleted  string   // Replacing
	Sign       string   // Collapsing and VersionedCollapsing
	Summed     []string // Summing and Coalescing; nil for all columns that can be
}

func engineFamily(name string) (family Family, replicated, ok bool) {
	name, ok = strings.CutSuffix(name, "MergeTree")
	plain := strings.TrimPrefix(strings.TrimPrefix(name, "Replicated"), "Shared")
	known := []Family{Plain, Replacing, Collapsing, VersionedCollapsing, Summing, Aggregating, Coalescing, Graphite}
	return Family(plain), plain != name, ok && slices.Contains(known, Family(plain))
}

// IsMergeTree reports whether an engine is of that family.
func IsMergeTree(engine string) bool {
	_, _, ok := engineFamily(engine)
	return ok
}

// otherEngine returns the engine of a definition, unless that is of the MergeTree family. It does
// not parse the rest, since engines such as TimeSeries have a syntax of their own.
func otherEngine(definition string) string {
	lexer := lex.New(definition)
	var beforeLast, last lex.Token
	for token := lexer.Next(); token.Kind != lex.EOF && token.Kind != lex.Invalid; token = lexer.Next() {
		switch {
		case token.Is("VIEW") && last.Is("WINDOW"):
			return "WindowView"
		case token.Is("VIEW") && last.Is("LIVE"):
			return "LiveView"
		case beforeLast.Is("ENGINE") && last.Kind == lex.Equal:
			if _, _, inFamily := engineFamily(token.Text); inFamily || token.Kind != lex.Word {
				return ""
			}
			return token.Text
		}
		beforeLast, last = last, token
	}
	return ""
}

func unsupportedEngine(t *Table, engine string) error {
	return errs.Unsupported("table %s has the engine %s, which cannot be read from these files", t, engine)
}

func isLiteral(expr parse.Expr, kind parse.LiteralKind) bool {
	literal, ok := expr.(*parse.Literal)
	return ok && literal.Kind == kind
}

// columnName returns "" for anything but a name.
func columnName(expr parse.Expr) string {
	if name, ok := expr.(*parse.Ident); ok {
		return strings.Join(name.Parts, ".")
	}
	return ""
}

// readArguments reads Engine([path, replica,] [date, [sample,] key, granularity,] columns...).
// It moves the keys of the old syntax to their clauses, and returns its granularity.
func (e *Engine) readArguments(clauses *parse.Storage) (granularity string, err error) {
	args := clauses.Engine.Args
	if e.Replicated && len(args) >= 2 && isLiteral(args[0], parse.String) && isLiteral(args[1], parse.String) {
		e.KeeperPath, args = args[0].(*parse.Literal).Text, args[2:]
	}
	if clauses.OrderBy == nil && clauses.PrimaryKey == nil && clauses.PartitionBy == nil {
		for i, arg := range args {
			if literal, ok := arg.(*parse.Literal); ok && literal.Kind == parse.Number && (i == 2 || i == 3) {
				clauses.PartitionBy = &parse.Call{Name: "toYYYYMM", Args: args[:1]}
				if clauses.OrderBy = args[i-1]; i == 3 {
					clauses.SampleBy = args[1]
				}
				e.OldSyntax, granularity, args = true, literal.Text, args[i+1:]
				break
			}
		}
	}
	if e.Family == Graphite {
		return granularity, nil // its argument names a section of the server's configuration
	}
	if len(args) == 1 && (e.Family == Summing || e.Family == Coalescing) {
		args = parse.KeyElements(args[0])
	}
	var names []string
	for _, arg := range args {
		names = append(names, columnName(arg))
	}
	if slices.Contains(names, "") || !e.setColumns(names) {
		return "", errs.Corrupt("the arguments of %s are not those that it takes", clauses.Engine.Name)
	}
	return granularity, nil
}

func (e *Engine) setColumns(names []string) bool {
	var required int
	var fields []*string
	switch e.Family {
	case Summing, Coalescing:
		e.Summed = names
		return true
	case Replacing:
		fields = []*string{&e.Version, &e.IsDeleted}
	case Collapsing:
		fields, required = []*string{&e.Sign}, 1
	case VersionedCollapsing:
		fields, required = []*string{&e.Sign, &e.Version}, 2
	}
	if len(names) < required || len(names) > len(fields) {
		return false
	}
	for i, name := range names {
		*fields[i] = name
	}
	return true
}
