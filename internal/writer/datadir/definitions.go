package datadir

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/google/uuid"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/parse"
)

// NewUUID derives an unused UUID from a name, so that a script always gives the same paths.
// All begin alike, which saves a folder for each.
func (c *Change) NewUUID(name parse.TableName) string {
	const prefix = "000"
	for id := uuid.Nil; ; {
		id = uuid.NewSHA1(id, []byte(part.Escape(name.Database)+"."+part.Escape(name.Table)))
		text := prefix + id.String()[len(prefix):]
		if _, used := c.blocks[text]; !used {
			c.blocks[text] = 0
			return text
		}
	}
}

// HasDatabase reports whether there is a database of that name.
func (c *Change) HasDatabase(name string) bool { return c.databases[name] != nil }

// PutDatabase adds a database, or changes the comment of one.
func (c *Change) PutDatabase(name, comment string) {
	definition := parse.Definition{Name: parse.TableName{Database: "_"}, Comment: comment, Attach: true}
	if old := c.databases[name]; old != nil {
		definition.UUID = old.UUID
	} else {
		definition.UUID = c.NewUUID(parse.TableName{Database: name})
		c.writeFolder(storeOf(definition.UUID), nil)
	}
	c.databases[name] = &parse.CreateDatabase{Definition: definition, Engine: &parse.Engine{Name: "Atomic"}}
	c.writeDefinition(databaseFile(name), c.databases[name])
}

// RemoveDatabase removes a database that has no tables.
func (c *Change) RemoveDatabase(name string) {
	c.remove(databaseFile(name))
	c.remove(storeOf(c.databases[name].UUID))
	delete(c.databases, name)
}

// RenameDatabase gives a database a name that is free.
func (c *Change) RenameDatabase(from, to string) {
	for _, t := range c.Tables(from) {
		moved := *t
		moved.Name.Database = to
		c.tables[moved.Name] = &moved
		delete(c.tables, t.Name)
	}
	c.move(databaseFile(from), databaseFile(to))
	c.databases[to] = c.databases[from]
	delete(c.databases, from)
}

// Table returns the table of that name, detached or not, or nil.
func (c *Change) Table(name parse.TableName) *Table { return c.tables[name] }

// Tables returns the tables of a database, or of all for "", by name.
func (c *Change) Tables(database string) []*Table {
	tables := slices.DeleteFunc(slices.Collect(maps.Values(c.tables)), func(t *Table) bool {
		return database != "" && t.Name.Database != database
	})
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(a.Name.Database, b.Name.Database), cmp.Compare(a.Name.Table, b.Name.Table))
	})
	return tables
}

// Put stores a definition, which becomes the Change's own. A table of that name with another UUID loses its files.
func (c *Change) Put(name parse.TableName, id string, statement parse.Statement) *Table {
	definition := parse.DefinitionOf(statement)
	_, isDictionary := statement.(*parse.CreateDictionary) // ClickHouse's grammar has no body after ATTACH DICTIONARY
	*definition = parse.Definition{Name: parse.TableName{Table: "_"}, UUID: id, Comment: definition.Comment, Attach: !isDictionary}
	c.writeDefinition(c.tableFile(name), statement)
	if old := c.tables[name]; old != nil && old.UUID != id {
		c.remove(storeOf(old.UUID))
	}
	c.tables[name] = &Table{Name: name, UUID: id, Definition: statement}
	return c.tables[name]
}

func (c *Change) writeDefinition(file string, statement parse.Statement) {
	c.write(file, []byte(parse.FormatCreate(statement, parse.Indented)+"\n"))
}

// Remove removes a table with its files.
func (c *Change) Remove(t *Table) {
	c.remove(c.tableFile(t.Name))
	c.remove(storeOf(t.UUID))
	delete(c.tables, t.Name)
}

// Rename gives a table a name that is free.
func (c *Change) Rename(t *Table, to parse.TableName) {
	c.move(c.tableFile(t.Name), c.tableFile(to))
	c.tables[to] = &Table{Name: to, UUID: t.UUID, Definition: t.Definition}
	delete(c.tables, t.Name)
}

// Exchange swaps the names of two tables. Each name stands for a table throughout.
func (c *Change) Exchange(a, b *Table) {
	for _, pair := range [][2]*Table{{a, b}, {b, a}} {
		name, t := pair[0].Name, pair[1]
		c.writeDefinition(c.tableFile(name), t.Definition)
		c.tables[name] = &Table{Name: name, UUID: t.UUID, Definition: t.Definition}
	}
}

// SetDetached detaches a table for good, or attaches it.
func (c *Change) SetDetached(t *Table, detached bool) {
	if mark := c.tableFile(t.Name) + detachedSuffix; detached {
		c.write(mark, nil)
	} else {
		c.remove(mark)
	}
	c.tables[t.Name] = &Table{Name: t.Name, UUID: t.UUID, Definition: t.Definition, Detached: detached}
}

func functionFile(name string) string {
	return path.Join("user_defined", "function_"+part.Escape(name)+sqlSuffix)
}

// HasFunction reports whether CREATE FUNCTION has made one of that name.
func (c *Change) HasFunction(name string) bool { return c.files.At(functionFile(name)) != nil }

// PutFunction stores the statement that makes a function.
func (c *Change) PutFunction(name, sql string) { c.write(functionFile(name), []byte(sql+"\n")) }

// RemoveFunction removes a function.
func (c *Change) RemoveFunction(name string) { c.remove(functionFile(name)) }
