package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
)

// A choice says which rows of each table are wanted.
type choice struct {
	// partitions holds ids. It is nil if all are wanted.
	partitions map[*dump.Object][]string
	// conditions has none for a table that is wanted whole.
	conditions map[*dump.Object][]parse.Expr
	// splitsKeys holds the tables of which a condition may take only some rows of a key.
	splitsKeys map[*dump.Object]bool
}

// newChoice binds each condition, so that a mistake shows before any work is done.
func newChoice(d *session.Direct, request Request, objects []*dump.Object) (*choice, error) {
	tables := slices.DeleteFunc(slices.Clone(objects), func(o *dump.Object) bool { return !hasRows(o) })
	c := &choice{conditions: map[*dump.Object][]parse.Expr{}, splitsKeys: map[*dump.Object]bool{}}
	for _, text := range request.Where {
		concerned, condition, err := scoped(text, tables)
		if err != nil {
			return nil, fmt.Errorf("--where: %w", err)
		}
		for _, o := range concerned {
			c.add(o, condition, condition)
		}
	}
	if err := c.addSample(request, tables); err != nil {
		return nil, err
	}
	for _, o := range tables {
		if len(c.conditions[o]) == 0 {
			continue
		}
		if _, err := d.Query(c.query(o, storedNames(o.Holder))); err != nil && !errors.Is(err, errs.ErrCorrupt) {
			if len(tables) > 1 {
				err = fmt.Errorf("%w; a --where or --sample-by for one table begins with its name and a colon", err)
			}
			return nil, fmt.Errorf("%s: %w", o, err)
		}
	}
	return c, c.findPartitions(d, request.Partitions, tables)
}

// scoped reads "[table:] expression", and returns the tables that it is for.
func scoped(text string, tables []*dump.Object) ([]*dump.Object, parse.Expr, error) {
	rest, named := text, []*dump.Object(nil)
	for _, o := range tables {
		for _, name := range []string{o.Name, o.String()} {
			if after, ok := strings.CutPrefix(strings.TrimSpace(text), name+":"); ok && !strings.HasPrefix(after, ":") {
				rest, named = after, append(named, o)
			}
		}
	}
	if named == nil {
		named = tables
	}
	e, err := parse.Expression(rest)
	if name, _, found := strings.Cut(text, ":"); err != nil && found && rest == text && !strings.ContainsAny(name, " '(") {
		return nil, nil, fmt.Errorf("%q is none of the chosen tables that hold rows", name)
	}
	parse.Walk(e, func(e parse.Expr) bool {
		if aliased, ok := e.(*parse.Aliased); ok && slices.ContainsFunc(named, func(o *dump.Object) bool { return o.Holder.Column(aliased.Name) != nil }) {
			err = fmt.Errorf("the alias %s would replace the column of that name", aliased.Name)
		}
		return true
	})
	return named, e, err
}

// add takes a condition, and the expression that its outcome depends on.
func (c *choice) add(o *dump.Object, condition, basis parse.Expr) {
	c.conditions[o] = append(c.conditions[o], condition)
	table := o.Holder
	if table.Engine.Family == catalog.Plain {
		return
	}
	parse.Walk(basis, func(e parse.Expr) bool {
		if slices.ContainsFunc(keyOf(table), func(key parse.Expr) bool { return parse.Format(key) == parse.Format(e) }) {
			return false
		}
		if name, ok := e.(*parse.Ident); ok && table.Column(strings.Join(name.Parts, ".")) != nil {
			c.splitsKeys[o] = true
		}
		return true
	})
}

func keyOf(table *catalog.Table) (key []parse.Expr) {
	for _, name := range table.Join.Keys {
		key = append(key, identifier(name))
	}
	return append(key, table.SortingKey.Exprs...)
}

// query selects some columns of the wanted rows, of whatever partition.
func (c *choice) query(o *dump.Object, columns []string) *parse.Select {
	query := selectFrom(o.Holder, identifiers(columns))
	if conditions := c.conditions[o]; len(conditions) > 1 {
		query.Where = call("and", conditions...)
	} else if len(conditions) == 1 {
		query.Where = conditions[0]
	}
	return query
}
