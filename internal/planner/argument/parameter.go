package argument

import (
	"database/sql/driver"
	"fmt"
	"slices"

	escapes "github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/parse"
)

// Parameters makes arguments of ClickHouse's query parameters, which are spelled as fields of TSV.
// Those that no placeholder names are left out, since one set may serve many statements.
func Parameters(placeholders []*parse.Placeholder, fields map[string]string) (args []driver.NamedValue, err error) {
	for _, p := range placeholders {
		field, given := fields[p.Name]
		if !given || slices.ContainsFunc(args, func(arg driver.NamedValue) bool { return arg.Name == p.Name }) {
			continue
		}
		value, err := parameterValue(field, p)
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", p.Name, err)
		}
		args = append(args, driver.NamedValue{Name: p.Name, Value: value})
	}
	return args, nil
}

// parameterValue returns nil for NULL, or else the text that a cast reads as a value of the type.
func parameterValue(field string, p *parse.Placeholder) (driver.Value, error) {
	if p.Kind != parse.Typed || p.Type == "Identifier" {
		return field, nil
	}
	t, err := types.Parse(p.Type)
	if err != nil {
		return nil, err
	}
	if field == `\N` && t.IsNullable() {
		return nil, nil
	}
	switch t.Bare().Kind {
	case types.KindArray, types.KindMap, types.KindTuple: // the strings inside have quotes of their own
		return field, nil
	}
	return string(escapes.AppendUnescaped(nil, []byte(field))), nil
}
