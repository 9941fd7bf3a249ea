package place

import (
	"cmp"
	"context"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/part"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

const functionPrefix = "function_"

// Function returns the body of the SQL function of that name, or nil if the server has none.
func (p *Place) Function(ctx context.Context, name string) (*parse.Lambda, error) {
	const maxName = 240 // with its prefix and suffix, of a file
	folder, err := p.functionFolder(ctx)
	if name = part.Escape(name); folder == (vfs.Path{}) || len(name) > maxName {
		return nil, err
	}
	file := folder.Join(functionPrefix + name + sqlSuffix)
	text, err := readDefinition(ctx, file)
	if vfs.IsMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	body, err := parse.FunctionBody(text)
	if err != nil {
		return nil, errs.Corrupt("file %s: %w", file, err)
	}
	return body, nil
}

// Functions returns the names of the SQL functions.
func (p *Place) Functions(ctx context.Context) (names []string, err error) {
	folder, err := p.functionFolder(ctx)
	if folder == (vfs.Path{}) {
		return nil, err
	}
	entries, err := folder.List(ctx)
	if vfs.IsMissing(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry.Name, functionPrefix); ok && strings.HasSuffix(name, sqlSuffix) {
			names = append(names, part.Unescape(strings.TrimSuffix(name, sqlSuffix)))
		}
	}
	return names, err
}

// functionFolder returns the zero Path if the place is no data directory.
func (p *Place) functionFolder(ctx context.Context) (vfs.Path, error) {
	layout, err := p.detect(ctx, new(vfs.Watch))
	if err != nil {
		return vfs.Path{}, err
	}
	home := layout.home()
	if d, ok := firstOf(layout).(*dataDirectory); ok && d.byTool {
		home = d.root
	} else if home == (vfs.Path{}) {
		return home, nil
	}
	// A folder outside the data directory is not a part of the copy.
	server, folder := p.Server(ctx), "user_defined"
	root := strings.TrimSuffix(cmp.Or(server.Path, "/var/lib/clickhouse"), "/") + "/"
	if inside, ok := strings.CutPrefix(strings.TrimSuffix(server.UserDefinedPath, "/"), root); ok && vfs.IsLocal(inside) {
		folder = inside
	}
	return home.Join(folder), nil
}
