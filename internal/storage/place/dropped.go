package place

import (
	"context"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// droppedFolder has a file <database>.<table>.<uuid>.sql for each table that UNDROP could still bring back.
const droppedFolder = "metadata_dropped"

// A DroppedTable is one whose files a server has yet to remove.
type DroppedTable struct {
	Key
	UUID       string
	File       string // relative to the data directory
	Definition string // empty if the file cannot be read
}

// DroppedTables lists those of a data directory.
func (p *Place) DroppedTables(ctx context.Context) ([]DroppedTable, error) {
	var w vfs.Watch
	layout, err := p.detect(ctx, &w)
	d, ok := layout.(*dataDirectory)
	if err != nil || !ok {
		return nil, err
	}
	root, err := d.metadataRoot(ctx, &w)
	if err != nil {
		return nil, err
	}
	entries, err := root.Join(droppedFolder).List(ctx)
	if err != nil && !vfs.IsMissing(err) {
		return nil, err
	}
	var dropped []DroppedTable
	for _, entry := range entries {
		name, isSQL := strings.CutSuffix(entry.Name, sqlSuffix)
		if fields := strings.Split(name, "."); isSQL && len(fields) == 3 && isUUID(fields[2]) {
			file := droppedFolder + "/" + entry.Name
			definition, _ := readDefinition(ctx, root.Join(file))
			dropped = append(dropped, DroppedTable{Key{part.Unescape(fields[0]), part.Unescape(fields[1])}, fields[2], file, definition})
		}
	}
	return dropped, nil
}
