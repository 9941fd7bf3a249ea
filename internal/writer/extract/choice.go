package extract

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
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
				err = fmt.Errorf("%w; a condition for one table begins with its name and a colon", err)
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

// addSample goes by a hash, so that the same values are taken from every table, and every time.
func (c *choice) addSample(request Request, tables []*dump.Object) error {
	if request.Sample == 0 || request.Sample == 1 {
		return nil
	}
	keys := map[*dump.Object][]parse.Expr{}
	if request.SampleBy != "" {
		concerned, key, err := scoped(request.SampleBy, tables)
		if err != nil {
			return fmt.Errorf("--sample-by: %w", err)
		}
		for _, o := range concerned {
			keys[o] = parse.KeyElements(key)
		}
	}
	bound := &parse.Literal{Kind: parse.Number, Text: strconv.FormatUint(uint64(request.Sample*math.MaxUint64), 10)}
	for _, o := range tables {
		if keys[o] == nil {
			keys[o] = sampleKey(o.Holder)
		}
		if len(keys[o]) > 0 {
			key := call("tuple", keys[o]...) // whose hash is never NULL
			c.add(o, call("less", call("cityHash64", key), bound), key)
		}
	}
	return nil
}

// sampleKey is empty for a table that merges all its rows into one.
func sampleKey(table *catalog.Table) (key []parse.Expr) {
	switch key = keyOf(table); {
	case table.SampleBy != nil:
		return []parse.Expr{table.SampleBy}
	case len(key) > 0 || table.Engine.Family != catalog.Plain:
		return key
	case table.Kind == catalog.MergeTree:
		return []parse.Expr{identifier("_part"), identifier("_part_offset")}
	}
	return []parse.Expr{call("toString", call("tuple", identifiers(storedNames(table))...))}
}

func (c *choice) findPartitions(d *session.Direct, wanted []string, tables []*dump.Object) error {
	if len(wanted) == 0 {
		return nil
	}
	c.partitions = map[*dump.Object][]string{}
	var known []string
	for _, o := range tables {
		ids, values, err := partitionsOf(d, o.Holder)
		if err != nil {
			return err
		}
		for i, id := range ids {
			if known = append(known, id, values[i]); slices.Contains(wanted, id) || slices.Contains(wanted, values[i]) {
				c.partitions[o] = append(c.partitions[o], id)
			}
		}
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return fmt.Errorf("%w; system.parts lists them", errs.Unknown("partition", name, slices.Compact(known)))
		}
	}
	return nil
}

func partitionsOf(d *session.Direct, table *catalog.Table) (ids, values []string, err error) {
	is := func(column, text string) parse.Expr {
		return call("equals", identifier(column), &parse.Literal{Kind: parse.String, Text: text})
	}
	query, err := d.Query(&parse.Select{
		Distinct: true, Columns: identifiers([]string{"partition_id", "partition"}),
		From:  &parse.Table{Name: parse.TableName{Database: "system", Table: "parts"}},
		Where: call("and", is("database", table.Database), is("table", table.Name)),
	})
	if err != nil {
		return nil, nil, err
	}
	err = d.Stream(query.Node, func(batch vector.Batch) error {
		for row := range batch.Rows {
			ids = append(ids, string(vector.StringAt(batch.Columns[0], row)))
			values = append(values, string(vector.StringAt(batch.Columns[1], row)))
		}
		return nil
	})
	return ids, values, err
}

func (c *choice) wantsPartition(o *dump.Object, id string) bool {
	return c.partitions == nil || slices.Contains(c.partitions[o], id)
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

func selectFrom(table *catalog.Table, columns []parse.Expr) *parse.Select {
	return &parse.Select{Columns: columns, From: &parse.Table{Name: parse.TableName{Database: table.Database, Table: table.Name}}}
}

func storedNames(table *catalog.Table) (names []string) {
	for _, column := range table.Columns {
		if column.IsStored() {
			names = append(names, column.Name)
		}
	}
	return names
}

func call(name string, args ...parse.Expr) parse.Expr { return &parse.Call{Name: name, Args: args} }
func identifier(name string) parse.Expr               { return &parse.Ident{Parts: []string{name}} }

func identifiers(names []string) (list []parse.Expr) {
	for _, name := range names {
		list = append(list, identifier(name))
	}
	return list
}
