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

// Function returns the body of the SQL function of that name, or nil if the server has none.
func (p *Place) Function(ctx context.Context, name string) (*parse.Lambda, error) {
	const maxName = 240 // with its prefix and suffix, of a file
	layout, err := p.detect(ctx, new(vfs.Watch))
	if name = part.Escape(name); err != nil || len(name) > maxName {
		return nil, err
	}
	home := layout.home()
	if d, ok := firstOf(layout).(*dataDirectory); ok && d.byTool {
		home = d.root
	} else if home == (vfs.Path{}) {
		return nil, nil
	}
	// A folder outside the data directory is not a part of the copy.
	server, folder := p.Server(ctx), "user_defined"
	root := strings.TrimSuffix(cmp.Or(server.Path, "/var/lib/clickhouse"), "/") + "/"
	if inside, ok := strings.CutPrefix(strings.TrimSuffix(server.UserDefinedPath, "/"), root); ok && vfs.IsLocal(inside) {
		folder = inside
	}
	file := home.Join(folder + "/function_" + name + sqlSuffix)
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
