package bind

import (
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
