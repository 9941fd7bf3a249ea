package dictsource

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/parse"
)

// Database returns the database in which the source of a dictionary or Join table is bound.
func Database(t *catalog.Table) string {
	if t.Dictionary == nil {
		return t.Database
	}
	options := t.Dictionary.Source.Values
	if options["QUERY"] != "" {
		return cmp.Or(options["DB"], "default")
	}
	return cmp.Or(options["DB"], t.Database)
}

// Settings returns those that a dictionary states for its source, less those of its layout.
func Settings(t *catalog.Table) []parse.Setting {
	if t.Dictionary == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Dictionary.Settings), func(s parse.Setting) bool {
		return regexpFlags[s.Name] != "" || strings.Contains(s.Name, "dictionary_") || s.Name == "max_threads"
	})
}

// MaxAge returns for how long loaded rows hold while the files that they came from stay the same,
// or 0 for ever. It matters where a source depends on the time.
func MaxAge(t *catalog.Table, reads *bind.Reads) time.Duration {
	body := t.Dictionary
	if body == nil || body.Source.Values["QUERY"] == "" && body.Source.Values["WHERE"] == "" && !reads.HasView() &&
		!slices.ContainsFunc(body.Attributes, func(a parse.Attribute) bool { return a.Expression != nil }) {
		return 0
	}
	if layoutOf(body) == "DIRECT" {
		return time.Nanosecond
	}
	seconds, _ := strconv.ParseUint(body.Lifetime["MAX"], 10, 32) // without one, ClickHouse does not reload either
	return time.Duration(seconds) * time.Second
}

// Plan returns the plan of a dictionary's rows, in the columns that a dictionary.Builder takes.
func Plan(binder *bind.Binder, t *catalog.Table, d *dictionary.Definition) (plan.Node, error) {
	names, wanted := dictionary.RegexpTreeColumns, d.SourceTypes()
	if d.Layout != dictionary.RegexpTree {
		names = nil
		for _, column := range d.Columns {
			names = append(names, column.Name)
		}
	}
	query, err := sourceQuery(binder, t, names)
	if err != nil {
		return nil, err
	}
	if query == nil {
		empty := &plan.Values{}
		for i, name := range names {
			empty.Output = append(empty.Output, expr.NewColumn(name, wanted[i]))
		}
		return empty, nil
	}
	columns, err := match(query, names)
	if err != nil {
		return nil, err
	}
	project := &plan.Project{Unary: plan.Unary{Input: query.Node}}
	for i, column := range columns {
		value, err := expr.Cast(binder.Env, column, wanted[i])
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", names[i], err)
		}
		project.Add(value)
	}
	return project, nil
}

// match finds a query's columns by name if it has all the names, and otherwise by position.
func match(query *bind.Query, names []string) (found []*expr.Column, err error) {
	columns := query.Node.Columns()
	for _, name := range names {
		if at := slices.Index(query.Names, name); at >= 0 {
			found = append(found, columns[at])
		}
	}
	switch len(names) {
	case len(found):
		return found, nil
	case len(columns):
		return columns, nil
	}
	return nil, fmt.Errorf("its query gives %d columns, not %s", len(columns), strings.Join(names, ", "))
}

// sourceQuery returns nil for the source NULL. No error quotes the source, which may hold secrets.
func sourceQuery(binder *bind.Binder, t *catalog.Table, names []string) (*bind.Query, error) {
	if t.Kind == catalog.Join {
		return binder.Inserted(t)
	}
	source := t.Dictionary.Source
	switch {
	case source.Kind == "NULL":
		return nil, nil
	case source.Kind != "CLICKHOUSE":
		return nil, errs.Unsupported("its source is %s, which is not in these files", source.Kind)
	case source.Values["NAME"] != "":
		return nil, errs.Unsupported("its source is given by a named collection")
	case !isLocal(binder.Catalog.Server(binder.Context), source.Values):
		return nil, errs.Unsupported("its source is on a host that nothing recorded shows to be this server")
	}
	syntax, err := sourceSyntax(t, names)
	if err != nil {
		return nil, err
	}
	return binder.Query(syntax)
}

// IsHere reports whether a dictionary's source is nothing but tables of this server.
func IsHere(server *serverconfig.Config, source parse.Options) bool {
	return source.Kind == "NULL" || source.Kind == "CLICKHOUSE" && source.Values["NAME"] == "" && isLocal(server, source.Values)
}

func isLocal(server *serverconfig.Config, options map[string]string) bool {
	replica := serverconfig.Replica{Host: cmp.Or(options["HOST"], "localhost")}
	if port, _ := strconv.Atoi(options["PORT"]); port > 0 { // else it is absent, or tcpPort()
		replica.Port = options["PORT"]
	}
	return server.IsSelf(replica)
}

func sourceSyntax(t *catalog.Table, names []string) (_ parse.Query, err error) {
	options := t.Dictionary.Source.Values
	if text := options["QUERY"]; text != "" {
		parsed, err := parse.Parse(strings.ReplaceAll(text, "{condition}", "1")) // which would choose some keys
		if err != nil {
			return nil, err
		}
		query, ok := parsed.Statement.(parse.Query)
		if !ok {
			return nil, errors.New("its query is not a SELECT")
		}
		return query, nil
	}
	query := &parse.Select{From: &parse.Table{Name: parse.TableName{Database: Database(t), Table: options["TABLE"]}}}
	for _, name := range names {
		column, err := sourceColumn(t.Dictionary, name)
		if err != nil {
			return nil, err
		}
		query.Columns = append(query.Columns, column)
	}
	if where := options["WHERE"]; where != "" {
		query.Where, err = parse.Expression(where)
	}
	return query, err
}

func sourceColumn(body *parse.Dictionary, name string) (_ parse.Expr, err error) {
	at := slices.IndexFunc(body.Attributes, func(a parse.Attribute) bool { return a.Name == name && a.Expression != nil })
	if at < 0 {
		return &parse.Ident{Parts: []string{name}}, nil
	}
	e := body.Attributes[at].Expression
	if literal, ok := e.(*parse.Literal); ok && literal.Kind == parse.String { // which holds SQL
		e, err = parse.Expression(literal.Text)
	}
	return &parse.Aliased{Expr: e, Name: name}, err
}
