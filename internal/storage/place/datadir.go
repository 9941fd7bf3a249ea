package place

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/serverconfig"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

const (
	sqlSuffix      = ".sql"
	detachedSuffix = ".sql.detached"
	maxDefinition  = 16 << 20
	maxLinkText    = 4096
)

// A dataDirectory is a server's directory, or a backup, which has the Ordinary layout.
//
//	                    Atomic database             Ordinary database
//	its definition      metadata/<db>.sql           metadata/<db>.sql
//	a table's           store(db)/<table>.sql       metadata/<db>/<table>.sql
//	a table's parts     store(table)/               data/<db>/<table>/
//
// store(x) is store/<the first three characters of x's UUID>/<the UUID>. An Atomic database has
// symbolic links in the Ordinary places. Copies lose them or leave them pointing at the original,
// so they are never followed, and are read only where nothing else gives a database's UUID.
type dataDirectory struct {
	place    *Place
	root     vfs.Path
	server   *serverconfig.Config
	inBackup bool
	entered  string

	indexed *definitionIndex // once this look-up has needed it
}

func (p *Place) dataDirectoryAt(root vfs.Path, w *vfs.Watch) *dataDirectory {
	return &dataDirectory{place: p, root: root, server: p.recordIn(root, w)}
}

func (d *dataDirectory) preferred() string { return d.entered }

func (d *dataDirectory) home() vfs.Path {
	if d.inBackup {
		return vfs.Path{}
	}
	return d.root
}

func unescape(dir vfs.Path) string { return part.Unescape(dir.Base()) }

func isUUID(text string) bool {
	return len(text) == len(uuid.Nil.String()) && uuid.Validate(text) == nil
}

func storeName(id string) string {
	id = strings.ToLower(id)
	return "store/" + id[:3] + "/" + id
}

func readDefinition(file vfs.Path) (string, error) {
	text, err := file.ReadFile(maxDefinition)
	return strings.TrimPrefix(string(text), "\uFEFF"), err
}

// uuidOf finds the UUID in a definition, whatever its engine, or returns "".
func uuidOf(definition string) string {
	lexer := lex.New(definition)
	for previous := (lex.Token{}); ; {
		token := lexer.Next()
		switch {
		case token.Kind == lex.EOF || token.Kind == lex.Invalid || token.Kind == lex.LeftParen:
			return ""
		case token.Kind == lex.String && previous.Is("UUID") && isUUID(token.Text):
			return strings.ToLower(token.Text)
		}
		previous = token
	}
}

// databases adds to the defined ones those that have nothing but tables without definitions.
func (d *dataDirectory) databases(w *vfs.Watch) ([]string, error) {
	names, err := d.definedDatabases(w)
	if err != nil {
		return nil, err
	}
	entries, _ := w.List(d.root.Join("data")) // copies often lose it
	for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
		if name := part.Unescape(entry.Name); !slices.Contains(names, name) && d.undefinedTables(name, nil, w) != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (d *dataDirectory) definedDatabases(w *vfs.Watch) ([]string, error) {
	names, err := d.declaredDatabases(w)
	if err != nil || d.inBackup || slices.Contains(names, defaultDatabase) {
		return names, err
	}
	if _, found, err := d.unclaimedDatabase(); found || err != nil {
		names = append(names, defaultDatabase)
		slices.Sort(names)
	}
	return names, nil
}

func (d *dataDirectory) declaredDatabases(w *vfs.Watch) ([]string, error) {
	root, err := d.metadataRoot(w)
	if err != nil {
		return nil, err
	}
	metadata := root.Join("metadata")
	entries, err := w.List(metadata)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, defined := strings.CutSuffix(entry.Name, sqlSuffix)
		if !entry.IsJunk() && (defined || entry.Dir || entry.Link || linkedUUID(metadata.Join(name)) != "") {
			names = append(names, part.Unescape(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// linkedUUID returns the UUID that a link ends in. Some tools turn a link into a file of its text.
func linkedUUID(link vfs.Path) string {
	target, err := link.ReadLink()
	if err != nil {
		text, _ := link.ReadFile(maxLinkText) // if it is no such file either, there is no UUID
		target = strings.TrimSpace(string(text))
	}
	if id := path.Base(target); isUUID(id) {
		return id
	}
	return ""
}

// declaredDir returns the directory of a database's table definitions, which may be missing.
func (d *dataDirectory) declaredDir(database string, w *vfs.Watch) (dir vfs.Path, declared bool, err error) {
	definition, declared, err := d.readDatabase(database, w)
	if err != nil {
		return dir, false, err
	}
	root, err := d.definitionsRoot(database, definition, w)
	if err != nil {
		return dir, declared, err
	}
	metadata := root.Join("metadata")
	link := metadata.Join(part.Escape(database))
	if d.inBackup {
		return link, true, nil
	}
	id, linked := uuidOf(definition), linkedUUID(link)
	if id == "" {
		id = linked
		_, _ = w.Stat(metadata) // notices a link that is pointed elsewhere
	}
	if id == "" {
		return link, declared, nil
	}
	if dir = root.Join(storeName(id)); linked == "" && !dir.IsDir() && link.IsDir() {
		return link, true, nil // the copy followed the links and left store behind
	}
	return dir, true, nil
}

// databaseDir is declaredDir with a last resort for the default database, which clickhouse-local
// and chDB declare by nothing but a link.
func (d *dataDirectory) databaseDir(database string, w *vfs.Watch) (vfs.Path, error) {
	dir, declared, err := d.declaredDir(database, w)
	if err != nil || declared || database != defaultDatabase || holdsDefinitions(dir) {
		return dir, err
	}
	unclaimed, found, err := d.unclaimedDatabase()
	if found {
		return unclaimed, nil
	}
	return dir, err
}

func holdsDefinitions(dir vfs.Path) bool {
	entries, _ := dir.List() // what cannot be listed holds nothing that we could use
	return len(definedNames(entries)) > 0
}

// unclaimedDatabase finds the directory of definitions in store that no database refers to.
func (d *dataDirectory) unclaimedDatabase() (dir vfs.Path, found bool, err error) {
	folders, err := storeFolders(d.root)
	if err != nil {
		return dir, false, err
	}
	var w vfs.Watch
	names, err := d.declaredDatabases(&w)
	if err != nil {
		return dir, false, err
	}
	for _, name := range names {
		claimed, _, err := d.declaredDir(name, &w)
		if err != nil && !errors.Is(err, errs.ErrUnsupported) { // which claims nothing here
			return dir, false, err
		}
		folders = slices.DeleteFunc(folders, func(folder vfs.Path) bool { return folder == claimed })
	}
	folders = slices.DeleteFunc(folders, func(folder vfs.Path) bool {
		return folder.Join(formatFile).IsFile() || !holdsDefinitions(folder)
	})
	switch len(folders) {
	case 0:
		return dir, false, nil
	case 1:
		return folders[0], true, nil
	}
	return dir, false, fmt.Errorf("the link %s is lost, and both %s and %s could be its target; restore it",
		d.root.Join("metadata/default"), folders[0], folders[1])
}

// definedNames returns the tables of a sorted listing, less those that are detached for good.
func definedNames(entries []vfs.Entry) []string {
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name, sqlSuffix); ok && !entry.Dir && !entry.IsJunk() {
			names = append(names, part.Unescape(name))
		} else if name, ok := strings.CutSuffix(entry.Name, detachedSuffix); ok {
			names = slices.DeleteFunc(names, func(listed string) bool { return listed == part.Unescape(name) })
		}
	}
	slices.Sort(names)
	return names
}

func (d *dataDirectory) tables(database string, w *vfs.Watch) ([]string, error) {
	names, err := d.definedTables(database, w)
	if err != nil {
		return nil, err
	}
	names = append(names, d.undefinedTables(database, names, w)...)
	slices.Sort(names)
	return names, nil
}

func (d *dataDirectory) definedTables(database string, w *vfs.Watch) ([]string, error) {
	dir, err := d.databaseDir(database, w)
	if err != nil {
		return nil, err
	}
	entries, err := w.List(dir)
	if err != nil && !vfs.IsMissing(err) { // copies drop empty folders
		return nil, err
	}
	return definedNames(entries), nil
}

func (d *dataDirectory) locate(key Key, w *vfs.Watch) (TableSpec, bool, error) {
	spec, found, err := d.locateDefined(key, w)
	if found && d.inBackup && !d.root.Join(namedFolder(key)).IsDir() {
		spec.refreshedBy = d.index(w).refreshedBy[key]
	}
	if found || err != nil {
		return spec, found, err
	}
	spec = d.sourceOf(key)
	if spec.folder = d.undefinedFolder(key, w); spec.folder == "" {
		return TableSpec{}, false, nil
	}
	supplied, err := d.place.readSchema(w)
	if err != nil {
		return TableSpec{}, false, err
	}
	supplied.define(&spec, path.Base(spec.folder), false)
	return spec, true, nil
}

func (d *dataDirectory) sourceOf(key Key) TableSpec {
	return TableSpec{Key: key, Stored: key, root: d.root, Server: d.server, InBackup: d.inBackup}
}

func (d *dataDirectory) locateDefined(key Key, w *vfs.Watch) (TableSpec, bool, error) {
	const maxFileName = 255
	name := part.Escape(key.Name)
	if key.Database == "" || max(len(name), len(part.Escape(key.Database)))+len(sqlSuffix) > maxFileName {
		return TableSpec{}, false, nil
	}
	dir, err := d.databaseDir(key.Database, w)
	if err != nil {
		return TableSpec{}, false, err
	}
	spec := d.sourceOf(key)
	spec.File = dir.Join(name + sqlSuffix)
	if _, err := w.Stat(dir.Join(name + detachedSuffix)); err == nil {
		return TableSpec{}, false, nil
	}
	if _, err = w.Stat(spec.File); err == nil {
		spec.Definition, err = readDefinition(spec.File)
	}
	if vfs.IsMissing(err) {
		return TableSpec{}, false, nil
	}
	return spec, err == nil, err
}

func (d *dataDirectory) hint(key Key) string {
	dir, err := d.databaseDir(key.Database, new(vfs.Watch))
	switch {
	case err != nil:
		return ""
	case dir.Join(part.Escape(key.Name) + detachedSuffix).IsFile():
		return "it is detached; its directory can be opened by its path"
	case !dir.IsDir() && isUUID(dir.Base()):
		return fmt.Sprintf("the database's definitions belong in %s, which is missing", dir)
	}
	return ""
}
