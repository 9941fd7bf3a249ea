package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/mergetree/mergetree/integration/clickhouse"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
	"github.com/mergetree/mergetree/internal/testkit/golden"
)

// recordAnswers puts the file's queries to one session, in order, and rewrites the file.
func recordAnswers(path, scratch string) error {
	file, err := golden.Read(path)
	if err != nil {
		return err
	}
	session, err := startOnFixture(scratch, file.Fixture)
	if err != nil {
		return err
	}
	defer session.Close()
	for i := range file.Cases {
		c := &file.Cases[i]
		output, err := session.Query(c.Query, "TSVWithNamesAndTypes")
		if err == nil {
			c.Record(output)
			continue
		}
		refusal, ok := errors.AsType[*clickhouse.Error](err)
		if !ok || refusal.Code == "" {
			return fmt.Errorf("line %d: %w", c.Line, err)
		}
		// A mistyped query would otherwise become a case that tests nothing.
		if c.Answer == nil || c.Answer.Error != refusal.Code {
			fmt.Fprintf(os.Stderr, "%s: recorded an error for %.80q: %.300s\n", path, c.Query, refusal.Message)
		}
		c.Answer = &golden.Answer{Error: refusal.Code}
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

func startOnFixture(scratch, path string) (*clickhouse.Session, error) {
	if path == "" {
		return clickhouse.OpenCopy(scratch, emptyDirectory(), "")
	}
	files, err := fixture.Load(path)
	if err != nil {
		return nil, err
	}
	return clickhouse.OpenCopy(scratch, files, clickhouse.FullDisk)
}

// A server writes this definition of the default database. chDB has only a symbolic link, which
// a fixture cannot keep.
const (
	defaultDefinitionPath = "metadata/default.sql"
	defaultDefinition     = "ATTACH DATABASE _ UUID 'def00000-0000-4000-8000-000000000000'\nENGINE = Atomic\n"
)
