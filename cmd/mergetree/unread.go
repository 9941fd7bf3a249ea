package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
	"github.com/mergetree/mergetree/internal/storage/place"
)

// unread returns a line for each thing that is in the directory, but in no list of its tables.
func (db *database) unread(ctx context.Context) (string, error) {
	var lines strings.Builder
	note := func(format string, args ...any) {
		lines.WriteString(terminal.Printable(fmt.Sprintf("Not read: "+format, args...)) + "\n")
	}
	databases, err := db.texts(ctx, "SELECT name, engine FROM system.databases WHERE engine != '' AND name NOT IN (SELECT database FROM system.tables)")
	if err != nil {
		return "", err
	}
	for _, row := range databases {
		if name, engine := row[0], row[1]; !place.KeepsFiles(engine) {
			note("database %s, whose engine %s keeps its tables elsewhere", name, engine)
		}
	}
	tables, err := db.texts(ctx, "SELECT database, `table`, data_path FROM system.detached_tables")
	for _, row := range tables {
		if database, name, path := row[0], row[1], row[2]; database == "" {
			note("the parts in %s, which no definition claims; open them by that path", path)
		} else {
			note("the detached table %s.%s; open it by its path, %s", database, name, path)
		}
	}
	return lines.String(), err
}
