package extract

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/writer/dump"
	"github.com/mergetree/mergetree/parse"
)

const (
	defaultDatabase = "default"
	store           = "store"
)

func placeInStore(id string) string { return filepath.Join(id[:3], id) }
func storeOf(id string) string      { return filepath.Join(store, placeInStore(id)) }

// identities gives each table and database a UUID: its own, unless it has none or another has the same.
type identities struct {
	byName map[parse.TableName]string
	used   map[string]bool
}

func newIdentities() identities {
	return identities{map[parse.TableName]string{}, map[string]bool{uuid.Nil.String(): true}}
}

func (ids identities) of(name parse.TableName, own string) string {
	if ids.byName[name] == "" {
		id, _ := uuid.Parse(own) // Nil if there is none
		for ids.used[id.String()] {
			id = uuid.NewSHA1(id, []byte(part.Escape(name.Database)+"."+part.Escape(name.Table)))
		}
		ids.byName[name], ids.used[id.String()] = id.String(), true
	}
	return ids.byName[name]
}

func (ids identities) ofDatabase(name string) string {
	return ids.of(parse.TableName{Database: name}, "")
}

func (ids identities) ofObject(o *dump.Object) string {
	return ids.of(parse.TableName{Database: o.Database, Table: o.Name}, o.UUID)
}

func (ids identities) ofHolder(o *dump.Object) string {
	if _, isView := o.Statement.(*parse.CreateView); !isView {
		return ids.ofObject(o)
	}
	return ids.of(ids.innerName(o), o.Holder.UUID)
}

// innerName is that of a materialized view's inner table, which in an Ordinary database is not by UUID.
func (ids identities) innerName(o *dump.Object) parse.TableName {
	if strings.HasPrefix(o.Holder.Name, ".inner.") {
		return parse.TableName{Database: o.Database, Table: o.Holder.Name}
	}
	return parse.TableName{Database: o.Database, Table: ".inner_id." + ids.ofObject(o)}
}

// attached turns a definition into that of a metadata file.
func attached(definition *parse.Definition, name parse.TableName, id string) {
	*definition = parse.Definition{Name: name, UUID: id, Comment: definition.Comment, Attach: true}
}

func (d *directory) writeDefinitions(schema *dump.Schema, s *server) error {
	files := map[string][]byte{}
	add := func(folder, name string, statement parse.Statement) {
		files[filepath.Join(folder, part.Escape(name)+".sql")] = []byte(parse.FormatCreate(statement, parse.Indented) + "\n")
	}
	for _, o := range schema.Objects {
		for name, statement := range d.metadataOf(o) {
			add(storeOf(d.ids.ofDatabase(o.Database)), name, statement)
		}
	}
	for _, function := range schema.Functions {
		files[filepath.Join("user_defined", "function_"+part.Escape(function.Name)+".sql")] = []byte(function.Statement + "\n")
	}
	databases := []*parse.CreateDatabase{{Definition: parse.Definition{Name: parse.TableName{Database: defaultDatabase}}}}
	for _, create := range append(databases, schema.Databases...) {
		name, id := create.Name.Database, d.ids.ofDatabase(create.Name.Database)
		attached(&create.Definition, parse.TableName{Database: "_"}, id)
		create.Engine = &parse.Engine{Name: "Atomic"}
		add("metadata", name, create)
		if err := os.MkdirAll(string(d.root.below(storeOf(id))), dirMode); err != nil {
			return err
		}
	}
	config, configErr := s.config.file()
	users, usersErr := s.users.file()
	files[filepath.Join(serverconfig.Folder, "config.xml")], files[filepath.Join(serverconfig.Folder, "users.xml")] = config, users
	err := errors.Join(configErr, usersErr)
	for name, data := range files {
		err = errors.Join(err, d.root.create(name, data))
	}
	// Only clickhouse-local needs this link, and it does not run where links are refused.
	_ = os.Symlink(filepath.Join("..", storeOf(d.ids.ofDatabase(defaultDatabase))), string(d.root.below("metadata").below(defaultDatabase)))
	return err
}

// metadataOf returns an object's definition, and that of its inner table, by name.
func (d *directory) metadataOf(o *dump.Object) map[string]parse.Statement {
	statements, unnamed := map[string]parse.Statement{o.Name: o.Statement}, parse.TableName{Table: "_"}
	switch create := o.Statement.(type) {
	case *parse.CreateTable:
		attached(&create.Definition, unnamed, d.ids.ofObject(o))
	case *parse.CreateDictionary:
		attached(&create.Definition, unnamed, d.ids.ofObject(o))
		create.Attach = false // ClickHouse's grammar has no body after ATTACH DICTIONARY
	case *parse.CreateView:
		if attached(&create.Definition, unnamed, d.ids.ofObject(o)); o.Holder == nil {
			break
		}
		inner, name := &parse.CreateTable{Schema: create.Schema, Storage: create.Storage}, d.ids.innerName(o)
		attached(&inner.Definition, unnamed, d.ids.ofHolder(o))
		if statements[name.Table] = inner; strings.HasPrefix(name.Table, ".inner_id.") {
			create.InnerUUID = inner.UUID
		} else {
			create.To, create.Schema, create.Storage = name, parse.Schema{Columns: create.Columns}, parse.Storage{}
		}
	}
	return statements
}
