// Package toolbackup presents what Altinity's clickhouse-backup wrote as the directory that
// ClickHouse's own BACKUP stands for. The tool writes:
//
//	metadata.json                              the databases, tables and functions; written last
//	metadata/<db>/<table>.json                 a table's definition, and its parts by disk
//	shadow/<db>/<table>/<disk>/<part>/         a part, in a local backup or the format "directory"
//	shadow/<db>/<table>/<disk>_<part>.tar...   a part, in an uploaded backup
//	shadow/<db>/<table>/<disk>_<n>.tar...      or files of any parts, cut by size
//
// That becomes metadata/<db>.sql, metadata/<db>/<table>.sql, data/<db>/<table>/<part>/ and
// data/<db>/<table>/mutations/, and user_defined/ as in a data directory. Only metadata.json is read
// at first, a table's file when it is looked up, and an archive when a part in it is opened.
package toolbackup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// ListFile is the file that makes a directory such a backup.
const ListFile = "metadata.json"

const maxJSON = 256 << 20

// Options say where to find what lies outside the backup's folder.
type Options struct {
	Disks   *disks.Given // a local backup leaves each part on its own disk
	Base    vfs.Path     // of an incremental backup, or its neighbour; may be zero
	Objects vfs.Path     // the tool's object_disk_path; may be zero
}

type list struct {
	Name          string            `json:"backup_name"`
	Tags          string            `json:"tags"`
	Format        string            `json:"data_format"` // empty until it is uploaded
	Base          string            `json:"required_backup"`
	Disks         map[string]string `json:"disks"`
	DiskTypes     map[string]string `json:"disk_types"`
	MetadataTypes map[string]string `json:"disk_metadata_types"`
	Databases     []struct{ Name, Query string }
	Tables        []struct{ Database, Table string }
	Functions     []struct {
		Name  string
		Query string `json:"create_query"`
	}
}

// A Backup is an open backup.
type Backup struct {
	options  Options
	archives *archives // shared with the bases
	dir      vfs.Path
	list     list
	tree     *vfs.Tree         // down to the tables' directories
	tables   map[string]*table // by <db>/<table>, escaped
	base     lazy[*Backup]
	objects  sync.Map // a *stub.Objects for each disk
}

// Open reads the list of the backup in dir.
func Open(ctx context.Context, system *vfs.System, dir vfs.Path, options Options) (*Backup, error) {
	return open(ctx, dir, options, newArchives(system))
}

func open(ctx context.Context, dir vfs.Path, options Options, shared *archives) (*Backup, error) {
	b := &Backup{options: options, archives: shared, dir: dir, tree: vfs.NewTree(dir), tables: map[string]*table{}}
	if err := readJSON(ctx, dir.Join(ListFile), &b.list); err != nil {
		return nil, err
	}
	switch {
	case strings.Contains(b.list.Tags, "embedded"):
		return nil, errs.Corrupt("%s is an embedded backup of clickhouse-backup, but lacks the file .backup", dir)
	case b.list.Name == "":
		return nil, errs.Corrupt("%s does not describe a backup of clickhouse-backup: it has no backup_name", dir.Join(ListFile))
	}
	if err := b.fillTree(); err != nil {
		return nil, fmt.Errorf("%s: %w", dir.Join(ListFile), err)
	}
	return b, nil
}

// readJSON does not quote the decoder, which may quote a secret of a definition.
func readJSON[T any](ctx context.Context, file vfs.Path, into *T) error {
	text, err := file.ReadFile(ctx, maxJSON)
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\uFEFF")), into) != nil {
		return errs.Corrupt("%s is not the JSON that clickhouse-backup writes", file)
	}
	return nil
}

func (b *Backup) fillTree() error {
	failures := []error{b.tree.AddDir("metadata")}
	for _, database := range b.list.Databases {
		name := "metadata/" + part.Escape(database.Name)
		if failures = append(failures, b.tree.AddDir(name)); database.Query != "" {
			failures = append(failures, addText(b.tree, name+".sql", database.Query))
		}
	}
	for _, function := range b.list.Functions {
		failures = append(failures, addText(b.tree, "user_defined/function_"+part.Escape(function.Name)+".sql", function.Query))
	}
	for _, listed := range b.list.Tables {
		t := &table{backup: b, database: listed.Database, name: listed.Table}
		b.tables[t.key()] = t
		failures = append(failures, b.tree.AddDir("data/"+t.key()), b.tree.AddFile("metadata/"+t.key()+".sql", 0, t.openDefinition))
	}
	return errors.Join(failures...)
}

func addText(tree *vfs.Tree, name, text string) error {
	return tree.AddFile(name, int64(len(text)), func(context.Context) (vfs.File, error) { return vfs.Memory(text), nil })
}

// Root returns the directory that holds metadata and data.
func (b *Backup) Root() vfs.Path { return vfs.Root(files{b}) }

// Close lets go of the archives. Files that are open stay readable until they are closed.
func (b *Backup) Close() { b.archives.close() }

// openBase finds the backup that this one requires, which has nothing but its name to be known by.
func (b *Backup) openBase(ctx context.Context) (*Backup, error) {
	name := b.list.Base
	if name == "" || strings.Contains(name, "/") {
		return nil, errs.Corrupt("%s has parts in a base, but its required_backup is %q", b.dir, name)
	}
	candidates := []vfs.Path{b.dir.Parent().Join(name)}
	if given := b.options.Base; given != (vfs.Path{}) {
		candidates = append([]vfs.Path{given, given.Parent().Join(name)}, candidates...)
	}
	for _, dir := range slices.Compact(candidates) {
		base, err := open(ctx, dir, b.options, b.archives)
		if err == nil && (base.list.Name == name || dir.Base() == name) {
			return base, nil
		}
		if err != nil && !vfs.IsMissing(err) {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s is an incremental backup, and its base %q was not found; put it beside it, or name it with the DSN key base_backup", b.dir, name)
}

// CheckNotOne explains a directory with a metadata folder that the tool wrote, if it has no ListFile.
func CheckNotOne(ctx context.Context, dir vfs.Path) error {
	databases, _ := dir.Join("metadata").Folders(ctx) // listing the databases will report any failure
	for _, database := range databases {
		entries, _ := database.List(ctx)
		switch {
		case slices.ContainsFunc(entries, func(entry vfs.Entry) bool { return strings.HasSuffix(entry.Name, ".json") }):
			return errs.Corrupt("%s was made by clickhouse-backup, but is unfinished: it lacks %s, which is written last", dir, ListFile)
		case dir.Join("shadow").Join(database.Base()).IsDir(ctx):
			return errs.Unsupported("%s was made by clickhouse-backup before its version 1.0; open a table's parts at shadow/<database>/<table>, "+
				"with metadata/<database>/<table>.sql in the DSN key schema", dir)
		}
	}
	return nil
}
