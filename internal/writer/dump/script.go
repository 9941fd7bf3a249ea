package dump

import (
	"context"
	"regexp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/secret"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// A switch is a setting without which ClickHouse refuses, or changes, definitions that match.
var switches = []struct {
	setting string
	matches *regexp.Regexp
}{
	{"flatten_nested = 0", regexp.MustCompile("` Nested\\(|` Array\\(Nested\\(")},
	{"allow_suspicious_low_cardinality_types = 1", regexp.MustCompile(`LowCardinality\((Nullable\()?(U?Int|B?Float|Date|Time|Bool|IPv|Enum)`)},
	{"allow_suspicious_fixed_string_types = 1", regexp.MustCompile(`FixedString\(\d{3}`)},
	{"allow_suspicious_variant_types = 1", regexp.MustCompile(`Variant\(`)},
	{"allow_suspicious_codecs = 1", regexp.MustCompile(`CODEC\(.*(Delta|Gorilla|FPC|GCD|T64)`)},
	{"allow_experimental_codecs = 1", regexp.MustCompile(`CODEC\(.*(ALP|Quantized|ZXC)`)},
	{"allow_suspicious_primary_key = 1", regexp.MustCompile(`SimpleAggregateFunction\(`)},
	{"allow_experimental_nullable_tuple_type = 1", regexp.MustCompile(`Nullable\(Tuple\(`)},
}

// Of is Read as a statement of a session, with the notes on secrets.
func Of(ctx context.Context, source *session.Session, names []string, standalone bool) (schema *Schema, err error) {
	_, err = source.Direct(ctx, func(*settings.Settings) {}, func(d *session.Direct) (err error) {
		if schema, err = Read(d.Context, d.Catalog, d.Env.Database, names); err != nil {
			return err
		}
		if standalone {
			schema.MakeStandalone(d.Context, d.Catalog)
		}
		schema.NoteSecrets()
		return nil
	})
	return schema, err
}

// Script returns the statements, after the SET commands that they need.
func (s *Schema) Script() string {
	var statements, commands []string
	for _, database := range s.Databases {
		statements = append(statements, textOf(database))
	}
	for _, function := range s.Functions {
		statements = append(statements, function.Statement)
	}
	for _, o := range s.Objects {
		statements = append(statements, o.text())
	}
	if len(statements) == 0 {
		return ""
	}
	script := strings.Join(statements, ";\n\n") + ";\n"
	for _, each := range switches {
		if each.matches.MatchString(script) {
			commands = append(commands, "SET "+each.setting+";\n")
		}
	}
	if len(commands) == 0 {
		return script
	}
	return strings.Join(commands, "") + "\n" + script
}

// NoteSecrets adds a note for each definition that has lost a secret.
func (s *Schema) NoteSecrets() {
	noteIn := func(name, text string) {
		if secret.WasIn(text) {
			s.Note("%s has '[HIDDEN]' in place of a secret, and will not work until that is filled in", name)
		}
	}
	for _, database := range s.Databases {
		noteIn("database "+database.Name.Database, textOf(database))
	}
	for _, function := range s.Functions {
		noteIn("function "+function.Name, function.Statement)
	}
	for _, o := range s.Objects {
		noteIn(o.String(), o.text())
	}
}

func textOf(database *parse.CreateDatabase) string {
	return secret.Hide(parse.FormatCreate(database, parse.Indented))
}
