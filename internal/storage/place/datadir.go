package place

import (
	"context"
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
	byTool   bool // the backup is one of clickhouse-backup
	entered  string

	indexed *definitionIndex // once this look-up has needed it
}

func (p *Place) dataDirectoryAt(ctx context.Context, root vfs.Path, w *vfs.Watch) *dataDirectory {
	return &dataDirectory{place: p, root: root, server: p.recordIn(ctx, root, w)}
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

func readDefinition(ctx context.Context, file vfs.Path) (string, error) {
	text, err := file.ReadFile(ctx, maxDefinition)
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
func (d *dataDirectory) databases(ctx context.Context, w *vfs.Watch) ([]string, error) {
	names, err := d.definedDatabases(ctx, w)
	if err != nil {
		return nil, err
	}
	entries, _ := w.List(ctx, d.root.Join("data")) // copies often lose it
	for _, entry := range slices.DeleteFunc(entries, vfs.Entry.IsJunk) {
		if name := part.Unescape(entry.Name); !slices.Contains(names, name) && d.undefinedTables(ctx, name, nil, w) != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (d *dataDirectory) definedDatabases(ctx context.Context, w *vfs.Watch) ([]string, error) {
	names, err := d.declaredDatabases(ctx, w)
	if err != nil || d.inBackup || slices.Contains(names, defaultDatabase) {
		return names, err
	}
	if _, found, err := d.unclaimedDatabase(ctx); found || err != nil {
		names = append(names, defaultDatabase)
		slices.Sort(names)
	}
	return names, nil
}

func (d *dataDirectory) declaredDatabases(ctx context.Context, w *vfs.Watch) ([]string, error) {
	root, err := d.metadataRoot(ctx, w)
	if err != nil {
		return nil, err
	}
	metadata := root.Join("metadata")
	entries, err := w.List(ctx, metadata)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, defined := strings.CutSuffix(entry.Name, sqlSuffix)
		if !entry.IsJunk() && (defined || entry.Dir || entry.Link || linkedUUID(ctx, metadata.Join(name)) != "") {
			names = append(names, part.Unescape(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// linkedUUID returns the UUID that a link ends in. Some tools turn a link into a file of its text.
func linkedUUID(ctx context.Context, link vfs.Path) string {
	target, err := link.ReadLink(ctx)
	if err != nil {
		text, _ := link.ReadFile(ctx, maxLinkText) // if it is no such file either, there is no UUID
		target = strings.TrimSpace(string(text))
	}
	if id := path.Base(target); isUUID(id) {
		return id
	}
	return ""
}

// declaredDir returns the directory of a database's table definitions, which may be missing.
func (d *dataDirectory) declaredDir(ctx context.Context, database string, w *vfs.Watch) (dir vfs.Path, declared bool, err error) {
	definition, declared, err := d.readDatabase(ctx, database, w)
	if err != nil {
		return dir, false, err
	}
	root, err := d.definitionsRoot(ctx, database, definition, w)
	if err != nil {
		return dir, declared, err
	}
	metadata := root.Join("metadata")
	link := metadata.Join(part.Escape(database))
	if d.inBackup {
		return link, true, nil
	}
	id, linked := uuidOf(definition), linkedUUID(ctx, link)
	if id == "" {
		id = linked
		_, _ = w.Stat(ctx, metadata) // notices a link that is pointed elsewhere
	}
	if id == "" {
		return link, declared, nil
	}
	if dir = root.Join(storeName(id)); linked == "" && !dir.IsDir(ctx) && link.IsDir(ctx) {
		return link, true, nil // the copy followed the links and left store behind
	}
	return dir, true, nil
}

// databaseDir is declaredDir with a last resort for the default database, which clickhouse-local
// and chDB declare by nothing but a link.
func (d *dataDirectory) databaseDir(ctx context.Context, database string, w *vfs.Watch) (vfs.Path, error) {
	dir, declared, err := d.declaredDir(ctx, database, w)
	if err != nil || declared || database != defaultDatabase || holdsDefinitions(ctx, dir) {
		return dir, err
	}
	unclaimed, found, err := d.unclaimedDatabase(ctx)
	if found {
		return unclaimed, nil
	}
	return dir, err
}

func holdsDefinitions(ctx context.Context, dir vfs.Path) bool {
	entries, _ := dir.List(ctx) // what cannot be listed holds nothing that we could use
	return len(definedNames(entries)) > 0
}

// unclaimedDatabase finds the directory of definitions in store that no database refers to.
func (d *dataDirectory) unclaimedDatabase(ctx context.Context) (dir vfs.Path, found bool, err error) {
	folders, err := storeFolders(ctx, d.root)
	if err != nil {
		return dir, false, err
	}
	var w vfs.Watch
	names, err := d.declaredDatabases(ctx, &w)
	if err != nil {
		return dir, false, err
	}
	for _, name := range names {
		claimed, _, err := d.declaredDir(ctx, name, &w)
		if err != nil && !errors.Is(err, errs.ErrUnsupported) { // which claims nothing here
			return dir, false, err
		}
		folders = slices.DeleteFunc(folders, func(folder vfs.Path) bool { return folder == claimed })
	}
	folders = slices.DeleteFunc(folders, func(folder vfs.Path) bool {
		return folder.Join(formatFile).IsFile(ctx) || !holdsDefinitions(ctx, folder)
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

func (d *dataDirectory) tables(ctx context.Context, database string, w *vfs.Watch) ([]string, error) {
	names, err := d.definedTables(ctx, database, w)
	if err != nil {
		return nil, err
	}
	names = append(names, d.undefinedTables(ctx, database, names, w)...)
	slices.Sort(names)
	return names, nil
}

func (d *dataDirectory) definedTables(ctx context.Context, database string, w *vfs.Watch) ([]string, error) {
	dir, err := d.databaseDir(ctx, database, w)
	if err != nil {
		return nil, err
	}
	entries, err := w.List(ctx, dir)
	if err != nil && !vfs.IsMissing(err) { // copies drop empty folders
		return nil, err
	}
	return definedNames(entries), nil
}

func (d *dataDirectory) locate(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, bool, error) {
	spec, found, err := d.locateDefined(ctx, key, w)
	if found || err != nil {
		return spec, found, err
	}
	spec = d.sourceOf(key)
	if spec.folder = d.undefinedFolder(ctx, key, w); spec.folder == "" {
		return TableSpec{}, false, nil
	}
	supplied, err := d.place.readSchema(ctx, w)
	if err != nil {
		return TableSpec{}, false, err
	}
	supplied.define(&spec, path.Base(spec.folder), false)
	return spec, true, nil
}

func (d *dataDirectory) sourceOf(key Key) TableSpec {
	return TableSpec{Key: key, Stored: key, root: d.root, Server: d.server, InBackup: d.inBackup, ByTool: d.byTool}
}

func (d *dataDirectory) locateDefined(ctx context.Context, key Key, w *vfs.Watch) (TableSpec, bool, error) {
	const maxFileName = 255
	name := part.Escape(key.Name)
	if key.Database == "" || max(len(name), len(part.Escape(key.Database)))+len(sqlSuffix) > maxFileName {
		return TableSpec{}, false, nil
	}
	dir, err := d.databaseDir(ctx, key.Database, w)
	if err != nil {
		return TableSpec{}, false, err
	}
	spec := d.sourceOf(key)
	spec.File = dir.Join(name + sqlSuffix)
	if _, err := w.Stat(ctx, dir.Join(name+detachedSuffix)); err == nil {
		return TableSpec{}, false, nil
	}
	if _, err = w.Stat(ctx, spec.File); err == nil {
		spec.Definition, err = readDefinition(ctx, spec.File)
	}
	if vfs.IsMissing(err) {
		return TableSpec{}, false, nil
	}
	return spec, err == nil, err
}

func (d *dataDirectory) hint(ctx context.Context, key Key) string {
	dir, err := d.databaseDir(ctx, key.Database, new(vfs.Watch))
	switch {
	case err != nil:
		return ""
	case dir.Join(part.Escape(key.Name) + detachedSuffix).IsFile(ctx):
		return "it is detached; its directory can be opened by its path"
	case !dir.IsDir(ctx) && isUUID(dir.Base()):
		return fmt.Sprintf("the database's definitions belong in %s, which is missing", dir)
	}
	return ""
}
