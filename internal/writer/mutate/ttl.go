package mutate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/writer/block"
	"github.com/mergetree/mergetree/internal/writer/query"
	"github.com/mergetree/mergetree/internal/writer/schema"
	"github.com/mergetree/mergetree/parse"
)

func rulesOf(table *catalog.Table) []parse.TTLRule { return table.Definition.(*parse.CreateTable).TTL }

// decidesExpiry reports whether a TTL depends on any of the columns.
func decidesExpiry(table *catalog.Table, names []string) bool {
	return slices.ContainsFunc(expiryTimes(table), func(e parse.Expr) bool {
		return slices.ContainsFunc(schema.Uses(table, e), func(name string) bool { return slices.Contains(names, name) })
	})
}

func expiryTimes(table *catalog.Table) (list []parse.Expr) {
	for _, rule := range rulesOf(table) {
		list = append(list, rule.Expr)
	}
	for _, column := range table.Columns {
		if column.TTL != nil {
			list = append(list, column.TTL)
		}
	}
	return list
}

// materializeTTL is Expire, unless the table's settings leave that to merges.
func (m Mutator) materializeTTL(b *block.Block) (*block.Block, error) {
	if expiryTimes(b.Table) == nil {
		return nil, errors.New("the table has no TTL")
	}
	if b.Table.SwitchedOn("materialize_ttl_recalculate_only", false) {
		return b, nil
	}
	b, err := b.Complete() // ClickHouse writes the columns that the part lacked
	if err != nil {
		return nil, err
	}
	return m.Expire(b)
}

// hasPassed is the condition that a time has come. The time 0 never does.
func hasPassed(time parse.Expr) parse.Expr {
	return call("and", call("lessOrEquals", time, call("now")), call("notEquals", call("toInt64", time), &parse.Literal{Kind: parse.Number, Text: "0"}))
}

// Expire applies the TTL of the table and of its columns to sorted rows. It returns b itself if nothing has expired.
func (m Mutator) Expire(b *block.Block) (_ *block.Block, err error) {
	for _, rule := range rulesOf(b.Table) {
		if b, err = m.applyRule(b, rule); err != nil {
			return nil, fmt.Errorf("TTL %s: %w", parse.Format(rule.Expr), err)
		}
	}
	for _, column := range b.Table.Columns {
		if column.TTL == nil || !slices.Contains(b.GivenNames(), column.Name) {
			continue
		}
		if b, err = m.resetExpired(b, column); err != nil {
			return nil, fmt.Errorf("the TTL of %s: %w", column.Name, err)
		}
	}
	return b, nil
}

func (m Mutator) applyRule(b *block.Block, rule parse.TTLRule) (*block.Block, error) {
	action, err := rule.ParseAction()
	if err != nil || action.Moves || action.Codecs != nil {
		return b, err
	}
	expired := hasPassed(rule.Expr)
	if action.Where != nil {
		expired = call("and", expired, action.Where)
	}
	rest, err := m.remove(b, expired)
	if err != nil || rest == b || action.GroupBy == nil {
		return rest, err
	}
	groups, err := m.rollUp(b, expired, action)
	if err != nil {
		return nil, err
	}
	if rest, err = block.Concat(groups, rest); err != nil {
		return nil, err
	}
	return rest.Sorted(false)
}

// rollUp makes one row of each group of expired rows.
func (m Mutator) rollUp(b *block.Block, expired parse.Expr, action *parse.TTLAction) (*block.Block, error) {
	names := block.StoredNames(b.Table)
	syntax := &parse.Select{Where: expired, GroupBy: &parse.GroupBy{Keys: action.GroupBy}}
	for _, name := range names {
		value := call("any", query.Names(name)...)
		if at := slices.IndexFunc(action.Set, func(a parse.Assignment) bool { return a.Column == name }); at >= 0 {
			value = action.Set[at].Expr
		}
		syntax.Columns = append(syntax.Columns, castTo(b.Table.Column(name).Type, value))
	}
	result, err := m.selectFrom(b, syntax)
	if err != nil {
		return nil, err
	}
	return block.Of(m.Binder, b.Table, result.Rows, names, result.Columns), nil
}

func (m Mutator) resetExpired(b *block.Block, column *catalog.Column) (*block.Block, error) {
	rows, _, err := m.matching(b, hasPassed(column.TTL))
	if err != nil || len(rows) == 0 {
		return b, err
	}
	names := []string{column.Name}
	defaults, err := b.Take(rows).Without(column.Name).Columns(names)
	if err != nil {
		return nil, err
	}
	columns, err := b.Columns(names)
	if err != nil {
		return nil, err
	}
	columns[0].Values = overlay(columns[0], rows, defaults[0].Values)
	return b.With(columns...)
}
