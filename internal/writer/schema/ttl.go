package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

func (c Checker) checkTTL(table *catalog.Table) error {
	for _, column := range table.Columns {
		if column.TTL == nil {
			continue
		}
		if slices.Contains(KeyColumns(table), column.Name) {
			return fmt.Errorf("column %s is in a key, so it cannot have a TTL", column.Name)
		}
		if err := c.checkExpiry(table, column.TTL); err != nil {
			return fmt.Errorf("the TTL of %s: %w", column.Name, err)
		}
	}
	unconditional := 0
	for _, rule := range createOf(table).TTL {
		if err := cmp.Or(c.checkExpiry(table, rule.Expr), c.checkAction(table, rule)); err != nil {
			return fmt.Errorf("TTL %s: %w", parse.Format(rule.Expr), err)
		}
		if rule.Action == "" {
			unconditional++
		}
	}
	if unconditional > 1 {
		return errors.New("only one TTL can delete rows without a WHERE")
	}
	return nil
}

func (c Checker) checkExpiry(table *catalog.Table, e parse.Expr) error {
	bound, err := c.bindOverStored(table, e)
	if err != nil {
		return err
	}
	if t := bound.Type(); t.IsNullable() || !t.Bare().IsDate() && !t.Bare().IsDateTime() {
		return fmt.Errorf("it is a %s, and must be a date or a time", t)
	}
	return nil
}

func (c Checker) checkAction(table *catalog.Table, rule parse.TTLRule) error {
	action, err := rule.ParseAction()
	if err != nil {
		return err
	}
	if _, err := c.completeCodecs(action.Codecs, nil); err != nil {
		return err
	}
	if !isPrefix(action.GroupBy, table.PrimaryKey.Exprs) {
		return errors.New("the primary key must begin with its GROUP BY")
	}
	test := &parse.Select{Columns: []parse.Expr{&parse.Call{Name: "count"}}, From: &parse.Table{Name: NameOf(table)}, Where: action.Where}
	for _, assignment := range action.Set {
		if table.Column(assignment.Column) == nil {
			return errs.Unknown("column", assignment.Column, table.ColumnNames())
		}
		if !hasAggregate(assignment.Expr) {
			return fmt.Errorf("it must SET %s to an aggregate", assignment.Column)
		}
		test.Columns, test.GroupBy = append(test.Columns, assignment.Expr), &parse.GroupBy{Keys: action.GroupBy}
	}
	if action.Where != nil || action.Set != nil {
		_, err = c.Runner.With(NameOf(table), c.empty(table).Generated()).Describe(test)
	}
	return err
}

func (c Checker) checkNewTTL(table *catalog.Table, e parse.Expr) error {
	err := c.checkRepeatable(e)
	if err == nil && Uses(table, e) == nil {
		err = fmt.Errorf("%s uses no column", parse.Format(e))
	}
	if err == nil || c.isOn("allow_suspicious_ttl_expressions") {
		return nil
	}
	return fmt.Errorf("TTL %w; that needs SET allow_suspicious_ttl_expressions = 1", err)
}

// withoutDisks makes the rules that move parts depend on their disks being there.
func withoutDisks(rules []parse.TTLRule) []parse.TTLRule {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		lexer := lex.New(rule.Action)
		if to, place, next := lexer.Next(), lexer.Next(), lexer.Next(); to.Is("TO") && !next.Is("IF") {
			rules[i].Action = "TO " + strings.ToUpper(place.Text) + " IF EXISTS " + rule.Action[next.Pos:]
		} else if action, err := rule.ParseAction(); err == nil && !action.Moves {
			rules[i].Action = parse.FormatTTLAction(action)
		}
	}
	return rules
}
