package place

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/disks"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// ErrForeignDatabase is matched by the error for a database that stands for another system's tables.
var ErrForeignDatabase = errors.New("its tables are not in these files")

// DatabaseDefinition returns the statement that made a database, or nil if there is no readable one.
func (p *Place) DatabaseDefinition(ctx context.Context, name string) *parse.CreateDatabase {
	layout, _ := p.detect(ctx, new(vfs.Watch))
	d, ok := firstOf(layout).(*dataDirectory)
	if !ok {
		return nil
	}
	text, _, _ := d.readDatabase(ctx, name, new(vfs.Watch))
	return parseDatabase(text)
}

// readDatabase returns the text of a database's definition, if it has one.
func (d *dataDirectory) readDatabase(ctx context.Context, name string, w *vfs.Watch) (text string, found bool, err error) {
	root, err := d.metadataRoot(ctx, w)
	if err != nil {
		return "", false, err
	}
	file := root.Join("metadata/" + part.Escape(name) + sqlSuffix)
	if _, err = w.Stat(ctx, file); err == nil {
		text, err = readDefinition(ctx, file)
	}
	if vfs.IsMissing(err) {
		return "", false, nil
	}
	return text, err == nil, err
}

// parseDatabase returns nil for a text that does not define a database.
func parseDatabase(text string) *parse.CreateDatabase {
	parsed, err := parse.Parse(text)
	if err != nil {
		return nil
	}
	create, _ := parsed.Statement.(*parse.CreateDatabase)
	return create
}

// KeepsFiles reports whether a database of that engine has its tables' definitions in files.
// The others stand for another system's tables.
func KeepsFiles(engine string) bool {
	return strings.HasPrefix(engine, "Materialize") || slices.Contains([]string{"Atomic", "Ordinary", "Replicated", "Lazy", "Memory"}, engine)
}

// metadataRoot returns the root of the disk that has the metadata folder.
func (d *dataDirectory) metadataRoot(ctx context.Context, w *vfs.Watch) (vfs.Path, error) {
	if d.server.DatabaseDisk == "" {
		return d.root, nil
	}
	root, err := d.diskWith(ctx, disks.OneDisk(d.server, d.server.DatabaseDisk), "metadata", w)
	if err != nil {
		return root, fmt.Errorf("the server's database_disk: %w", err)
	}
	return root, nil
}

// definitionsRoot returns the root of the disk that has the definitions of a database's tables.
func (d *dataDirectory) definitionsRoot(ctx context.Context, name, definition string, w *vfs.Watch) (root vfs.Path, err error) {
	create, folder := parseDatabase(definition), "metadata/"+part.Escape(name)
	switch {
	case create == nil || create.Engine == nil:
		return d.metadataRoot(ctx, w)
	case !KeepsFiles(create.Engine.Name) && !holdsDefinitions(ctx, d.root.Join(folder)): // as a backup of a Shared one does
		return root, errs.Unsupported("database %s has the engine %s: %w", name, create.Engine.Name, ErrForeignDatabase)
	case d.inBackup || !slices.ContainsFunc(create.Settings, func(s parse.Setting) bool { return s.Name == "disk" }):
		return d.metadataRoot(ctx, w)
	}
	if id := uuidOf(definition); id != "" {
		folder = storeName(id)
	}
	if root, err = d.diskWith(ctx, disks.Choose(d.server, create.Settings, false), folder, w); err != nil {
		return root, fmt.Errorf("database %s: %w", name, err)
	}
	return root, nil
}

// diskWith returns the root of a policy's one disk, which is known by a folder.
func (d *dataDirectory) diskWith(ctx context.Context, policy disks.Policy, folder string, w *vfs.Watch) (vfs.Path, error) {
	finder := d.place.finder(d.root, d.server)
	holding := slices.DeleteFunc(finder.Roots(ctx, policy, w), func(root disks.Root) bool {
		_, err := w.Stat(ctx, root.Path.Join(folder))
		return err != nil
	})
	if err := finder.Check(ctx, policy, holding, false); err != nil || len(holding) == 0 {
		return d.root, err
	}
	if len(holding) > 1 && holding[0].Path == d.root && !policy.IsDataDirectory(d.server) {
		holding = holding[1:] // what it has there is from before the disk was set
	}
	if holding[0].Path == d.root && !policy.IsWrapped() {
		return d.root, nil
	}
	d.place.disks.TakeKeys(d.server, policy)
	return finder.Unwrap(ctx, holding[0], folder)
}
