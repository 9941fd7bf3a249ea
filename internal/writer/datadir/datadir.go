// Package datadir keeps the files of a data directory with Atomic databases, whose layout package
// place describes.
//
// All its state is in those files, so a copy can be opened in its turn. No file is changed once it
// has its name, so copies may share files by hard links. Nothing is synced.
package datadir

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/parse"
)

// DefaultDatabase is the one that a new directory has.
const DefaultDatabase = "default"

const (
	dirMode  = 0o755
	fileMode = 0o644

	stagingFolder  = "tmp"
	sqlSuffix      = ".sql"
	detachedSuffix = ".detached"
)

// serverConfig tells readers what server the directory stands for.
const serverConfig = `<clickhouse>
  <mergetree_fixture/>
  <timezone>UTC</timezone>
  <macros><cluster>default</cluster><shard>1</shard><replica>localhost</replica></macros>
  <remote_servers><default><shard><replica><host>localhost</host><port>9000</port></replica></shard></default></remote_servers>
</clickhouse>
`

// A Dir is an open data directory. It takes one Change at a time.
type Dir struct {
	root        string
	contents    *contents // nil until they are read
	stagedCount int
	// usedIDs keeps a new table out of the folder of a dropped one, which a query may still be reading.
	usedIDs map[string]bool
	// outdated are the parts that others cover. They stay until Close, for the same reason.
	outdated []string
}

// contents is what the definitions' files hold, and the block numbers that have been given out.
type contents struct {
	databases map[string]*parse.CreateDatabase
	tables    map[parse.TableName]*Table
	blocks    map[string]int64 // by the table's UUID; absent until its folder has been listed
}

// A Table is a table, view or dictionary as its file has it. It never changes.
type Table struct {
	Name       parse.TableName
	UUID       string
	Definition parse.Statement
	Detached   bool
}

// Create starts a data directory in the empty directory at root.
func Create(root string) (*Dir, error) {
	d := Open(root)
	d.contents = newContents()
	c, err := d.Begin()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.write(filepath.Join(serverconfig.Folder, "config.xml"), []byte(serverConfig))
	c.PutDatabase(DefaultDatabase, "")
	if err := c.Commit(); err != nil {
		return nil, err
	}
	// Only clickhouse-local needs this link, and it does not run where links are refused.
	_ = os.Symlink(filepath.Join("..", storeOf(d.contents.databases[DefaultDatabase].UUID)), d.path("metadata", DefaultDatabase))
	return d, nil
}

// Open opens a directory that Create has made, or a copy of one. It reads nothing as yet.
func Open(root string) *Dir { return &Dir{root: root, usedIDs: map[string]bool{}} }

// Close removes the outdated parts.
func (d *Dir) Close() {
	for _, folder := range d.outdated {
		_ = os.RemoveAll(d.path(folder)) // one that stays is still covered
	}
	d.outdated = nil
}

func newContents() *contents {
	return &contents{map[string]*parse.CreateDatabase{}, map[parse.TableName]*Table{}, map[string]int64{}}
}

func (c *contents) clone() *contents {
	return &contents{maps.Clone(c.databases), maps.Clone(c.tables), maps.Clone(c.blocks)}
}

func (d *Dir) path(elements ...string) string {
	return filepath.Join(d.root, filepath.Join(elements...))
}

func storeOf(id string) string { return filepath.Join("store", id[:3], id) }

func databaseFile(name string) string { return filepath.Join("metadata", part.Escape(name)+sqlSuffix) }

func (d *Dir) readContents() (*contents, error) {
	all := newContents()
	databases, err := d.readDefinitions("metadata")
	if err != nil {
		return nil, err
	}
	for name, statement := range databases {
		database, ok := statement.(*parse.CreateDatabase)
		if !ok || database.UUID == "" {
			return nil, fmt.Errorf("%s is not the file of an Atomic database", d.path(databaseFile(name)))
		}
		all.databases[name], d.usedIDs[database.UUID] = database, true
		if err := d.readTables(all, name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (d *Dir) readTables(all *contents, database string) error {
	definitions, err := d.readDefinitions(storeOf(all.databases[database].UUID))
	for name, statement := range definitions {
		definition := parse.DefinitionOf(statement)
		if definition == nil || definition.UUID == "" {
			return fmt.Errorf("the file of table %s.%s does not define it", database, name)
		}
		t := &Table{Name: parse.TableName{Database: database, Table: name}, UUID: definition.UUID, Definition: statement}
		_, noMark := os.Stat(d.path(all.tableFile(t.Name) + detachedSuffix))
		t.Detached = noMark == nil
		all.tables[t.Name], d.usedIDs[t.UUID] = t, true
	}
	return err
}

// readDefinitions returns the statements in a folder, by the name that each defines.
func (d *Dir) readDefinitions(folder string) (map[string]parse.Statement, error) {
	entries, err := d.list(folder)
	statements := map[string]parse.Statement{}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry, sqlSuffix)
		if !ok {
			continue
		}
		text, err := os.ReadFile(d.path(folder, entry))
		if err != nil {
			return nil, err
		}
		parsed, err := parse.Parse(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.path(folder, entry), err)
		}
		statements[part.Unescape(name)] = parsed.Statement
	}
	return statements, err
}

// list returns the names in a folder. One that is missing has none, since copies drop empty folders.
func (d *Dir) list(folder string) ([]string, error) {
	entries, err := os.ReadDir(d.path(folder))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (c *contents) tableFile(name parse.TableName) string {
	return filepath.Join(storeOf(c.databases[name.Database].UUID), part.Escape(name.Table)+sqlSuffix)
}
