package bind

import (
	"errors"
	"fmt"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/parse"
)

// OutermostSettings returns the SETTINGS clause that holds for a whole statement.
func OutermostSettings(statement parse.Statement) []parse.Setting {
	switch statement := statement.(type) {
	case parse.Query:
		return edgeSelect(statement, -1).Settings
	case *parse.Explain:
		return OutermostSettings(statement.Statement)
	}
	return nil
}

// Set applies a SETTINGS clause or a SET statement.
func (b *Binder) Set(options *settings.Settings, list []parse.Setting) error {
	for _, setting := range list {
		text, err := b.settingText(setting)
		if err != nil {
			return fmt.Errorf("setting %s: %w", setting.Name, err)
		}
		if err := options.Set(setting.Name, text); err != nil {
			return err
		}
	}
	return nil
}

func (b *Binder) settingText(setting parse.Setting) (string, error) {
	switch value := setting.Value.(type) {
	case nil:
		defaults := settings.Defaults()
		text, _ := defaults.Get(setting.Name)
		return text, nil
	case *parse.Literal:
		return value.Text, nil
	}
	value, err := b.root().expr(setting.Value)
	if err == nil {
		value, err = expr.Cast(b.Env, value, types.String)
	}
	if err != nil {
		return "", err
	}
	text, err := b.root().evaluate(value)
	if err != nil {
		return "", err
	}
	return string(vector.StringAt(text.Value, 0)), nil
}

// additionalFilter binds the first condition that additional_table_filters has for a table, if any.
func (s *scope) additionalFilter(t *table) (expr.Expr, error) {
	if s.env.Settings.TableFilters == settings.NoFilters {
		return nil, nil
	}
	filters, err := tableFilters(string(s.env.Settings.TableFilters))
	for _, filter := range filters {
		name, sql := filter[0], filter[1]
		if name == "" || name != t.alias && name != t.name.Database+"."+t.name.Table && (name != t.name.Table || t.name.Database != s.env.Database) {
			continue
		}
		syntax, err := parse.Expression(sql)
		if err != nil {
			return nil, fmt.Errorf("additional_table_filters of %s: %w", name, err)
		}
		own := s.binder.root()
		own.env, own.block.from = s.env, t
		own.declare(syntax)
		return own.condition(syntax, "additional_table_filters")
	}
	return nil, err
}

// tableFilters reads {'table': 'condition', ...}.
func tableFilters(literal string) (filters [][2]string, err error) {
	malformed := errors.New("additional_table_filters takes a map such as {'table': 'x > 0'}")
	syntax, _ := parse.Expression(literal)
	pairs, ok := syntax.(*parse.Call)
	if !ok || pairs.Name != "map" || len(pairs.Args)%2 != 0 {
		return nil, malformed
	}
	filters = make([][2]string, len(pairs.Args)/2)
	for i, arg := range pairs.Args {
		word, ok := arg.(*parse.Literal)
		if !ok || word.Kind != parse.String {
			return nil, malformed
		}
		filters[i/2][i%2] = word.Text
	}
	return filters, nil
}
