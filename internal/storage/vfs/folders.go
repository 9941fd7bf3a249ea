package vfs

import (
	"context"
	"strings"
)

// IsJunk reports what file managers, archivers and file systems add to folders.
func (e Entry) IsJunk() bool {
	return strings.HasPrefix(e.Name, ".") || e.Name == "lost+found" || e.Name == "__MACOSX"
}

// Folders returns the directories in p, which need not exist, less the litter.
func (p Path) Folders(ctx context.Context) ([]Path, error) {
	entries, err := p.List(ctx)
	if err != nil && !IsMissing(err) && !p.IsFile(ctx) {
		return nil, err
	}
	return p.FoldersAmong(ctx, entries), nil
}

// FoldersAmong is Folders for a directory that has been listed.
func (p Path) FoldersAmong(ctx context.Context, entries []Entry) []Path {
	var folders []Path
	for _, entry := range entries {
		if path := p.Join(entry.Name); !entry.IsJunk() && (entry.Dir || entry.Link && path.IsDir(ctx)) {
			folders = append(folders, path)
		}
	}
	return folders
}
