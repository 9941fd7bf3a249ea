// Package migrations reads a folder of migrations in golang-migrate's or goose's form.
package migrations

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/parse/script"
)

// A Migration is one step up.
type Migration struct {
	File    string
	Version uint64
	// Script has its statements on the lines that they have in the file.
	Script string
}

var numbered = regexp.MustCompile(`^(\d+)_`)

// Read returns the migrations at the root of a file system, in the order of their numbers.
func Read(fsys fs.FS) ([]Migration, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, fmt.Errorf("the folder of migrations: %w", err)
	}
	var list []Migration
	for _, entry := range entries {
		migration, err := readFile(fsys, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if migration != nil {
			list = append(list, *migration)
		}
	}
	if len(list) == 0 {
		return nil, noneFound(fsys, entries)
	}
	slices.SortStableFunc(list, func(a, b Migration) int { return cmp.Compare(a.Version, b.Version) })
	for i, migration := range list[1:] {
		if before := list[i]; before.Version == migration.Version {
			return nil, fmt.Errorf("%s and %s are both migration %d", before.File, migration.File, migration.Version)
		}
	}
	return list, nil
}

func noneFound(fsys fs.FS, entries []fs.DirEntry) error {
	const message = "the folder has no migration such as 1_users.up.sql or 1_users.sql"
	for _, entry := range entries {
		if inside, _ := fs.Glob(fsys, entry.Name()+"/*.sql"); inside != nil {
			return fmt.Errorf("%s; if they are in %s, give that folder, as fs.Sub does", message, entry.Name())
		}
	}
	return errors.New(message)
}

// readFile returns nil for a file that is no step up.
func readFile(fsys fs.FS, entry fs.DirEntry) (*Migration, error) {
	name := entry.Name()
	number, extension := numbered.FindStringSubmatch(name), path.Ext(name)
	direction := path.Ext(strings.TrimSuffix(name, extension))
	switch {
	case entry.IsDir() || strings.HasPrefix(name, ".") || direction == ".down":
		return nil, nil
	case number == nil && direction == ".up":
		return nil, errors.New("its name does not begin with a number and an underscore")
	case number != nil && extension == ".go" && !strings.HasSuffix(name, "_test.go"):
		return nil, errors.New("a migration in Go needs goose itself, which can run against the fixture's *sql.DB")
	case number == nil || !strings.EqualFold(extension, ".sql"):
		return nil, nil
	}
	version, err := strconv.ParseUint(number[1], 10, 64)
	if err != nil {
		return nil, err
	}
	contents, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	text, err := script.Decode(string(contents))
	if err == nil && direction != ".up" {
		text, err = upSection(text)
	}
	return &Migration{name, version, text}, err
}
