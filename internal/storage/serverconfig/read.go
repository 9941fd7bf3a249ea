package serverconfig

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/storage/vfs"
)

// Folder is where in its data directory a server records its configuration.
const Folder = "preprocessed_configs"

const maxFile = 16 << 20

// A server writes these files in place. One that is cut short and younger than writeWindow is
// waited for.
const (
	writeWindow = 250 * time.Millisecond
	writePoll   = 10 * time.Millisecond
)

// Read returns the configuration that is recorded in a data directory. It adds to w every path
// that the result depends on.
func Read(ctx context.Context, dataDir vfs.Path, w *vfs.Watch) *Config {
	f := folder{dataDir.Join(Folder), w}
	if !f.dir.IsDir(ctx) {
		_, _ = w.Stat(ctx, f.dir) // one call of stat then shows that there is still no record
		return &Config{}
	}
	main := f.find(ctx, "config.xml", "path", "timezone", "storage_configuration", "merge_tree")
	return newConfig(main, f.find(ctx, "users.xml", "profiles"))
}

type folder struct {
	dir   vfs.Path
	watch *vfs.Watch
}

// find returns the file of the usual name. The files are named after their sources, so failing
// that it returns the first which has one of the elements.
func (f folder) find(ctx context.Context, usual string, elements ...string) *element {
	if root, exists := f.read(ctx, usual); exists {
		return root
	}
	_, _ = f.watch.Stat(ctx, f.dir) // notices a new file
	entries, _ := f.dir.List(ctx)   // a folder that cannot be listed records nothing
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name, ".xml") {
			continue
		}
		if root, _ := f.read(ctx, entry.Name); slices.ContainsFunc(elements, root.has) {
			return root
		}
	}
	return &element{}
}

// read returns those children of a file's root that are whole.
func (f folder) read(ctx context.Context, name string) (root *element, exists bool) {
	file := f.dir.Join(name)
	for deadline := time.Now().Add(writeWindow); ; time.Sleep(writePoll) {
		root = &element{}
		info, err := f.watch.Stat(ctx, file)
		var text []byte
		if err == nil {
			text, err = file.ReadFile(ctx, maxFile)
		}
		if err != nil {
			return root, !vfs.IsMissing(err)
		}
		if xml.Unmarshal(text, root) == nil || time.Since(info.Stamp.Modified()).Abs() > writeWindow || time.Now().After(deadline) {
			return root, true
		}
	}
}
