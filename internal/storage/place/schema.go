package place

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
	"github.com/mergetree/mergetree/parse/script"
)

// A schema is the file of CREATE TABLE statements that the user supplies for parts without a definition.
type schema struct {
	file   vfs.Path
	text   string
	tables []*parse.CreateTable
}

// readSchema returns an empty schema if the user gave none.
func (p *Place) readSchema(ctx context.Context, w *vfs.Watch) (*schema, error) {
	s := &schema{file: p.schema}
	if s.file == (vfs.Path{}) {
		return s, nil
	}
	_, err := w.Stat(ctx, s.file)
	if err == nil {
		s.text, err = readDefinition(ctx, s.file)
	}
	if err == nil {
		s.tables, err = parseSchema(s.text)
	}
	if err != nil {
		return nil, fmt.Errorf("schema %s: %s", s.file, err.Error()) // unwrapped, since no data is missing or damaged
	}
	return s, nil
}

// escapedLine matches a line of SHOW CREATE TABLE in the format TSV, which clients write to files.
var escapedLine = regexp.MustCompile(`(?m)^CREATE [^(\n]*\\n\(\\n.*$`)

func parseSchema(text string) (tables []*parse.CreateTable, err error) {
	if text, err = script.Decode(text); err != nil {
		return nil, err
	}
	statements, _ := script.Split(escapedLine.ReplaceAllStringFunc(text, func(line string) string {
		lexer := lex.New("'" + line + "'")
		return lexer.Next().Text + "\n;"
	}))
	for _, statement := range statements {
		parsed, err := statement.Parse(parse.Parse)
		if err != nil {
			return nil, err
		}
		if create, ok := parsed.Statement.(*parse.CreateTable); ok {
			if create.Engine == nil {
				create.Engine = &parse.Engine{Name: "MergeTree"}
			}
			tables = append(tables, create)
		}
	}
	if len(tables) == 0 {
		return nil, errs.Unsupported("it has no CREATE TABLE statement")
	}
	return tables, nil
}

// define gives a table the definition that has its UUID, or else one of its names, and returns
// that. The only definition also serves the only table. It returns nil if there is none.
func (s *schema) define(spec *TableSpec, id string, isOnlyTable bool) *parse.CreateTable {
	named := func(key Key) func(*parse.CreateTable) bool {
		return func(create *parse.CreateTable) bool {
			return create.Name.Table == key.Name && (create.Name.Database == "" || create.Name.Database == key.Database)
		}
	}
	for _, matches := range []func(*parse.CreateTable) bool{
		func(create *parse.CreateTable) bool { return id != "" && strings.EqualFold(create.UUID, id) },
		named(spec.Stored),
		func(create *parse.CreateTable) bool {
			return spec.Key.Database == defaultDatabase && create.Name.Table == spec.Key.Name
		},
		func(*parse.CreateTable) bool { return isOnlyTable && len(s.tables) == 1 },
	} {
		for i, create := range s.tables {
			if matches(create) {
				spec.File, spec.Definition, spec.supplied = s.file, s.text, i+1
				return create
			}
		}
	}
	return nil
}
