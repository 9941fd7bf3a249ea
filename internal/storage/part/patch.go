package part

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/errs"
)

const sourcesFile = "source_parts.dat"

// A PatchSource is a part whose rows a patch changes, and the versions of those changes.
type PatchSource struct {
	Info
	MinVersion, MaxVersion int64
}

// PatchSources returns the parts that a patch part was written against.
func (p *Part) PatchSources(ctx context.Context) ([]PatchSource, error) {
	return Cached(ctx, p, Key{Kind: "patch sources"}, func() ([]PatchSource, int64, error) {
		data, err := p.ReadFile(ctx, sourcesFile)
		if err != nil {
			return nil, 0, err
		}
		sources, err := parseSources(data)
		return sources, 128 * int64(len(sources)), p.Blame(sourcesFile, err)
	})
}

// parseSources reads source_parts.dat: a zero byte and a 64-bit count, then for each part its name
// and two 64-bit versions.
func parseSources(data []byte) ([]PatchSource, error) {
	c := cursor{rest: data}
	if version := c.uint8(); version != 0 {
		return nil, errs.Unsupported("version %d of patch parts", version)
	}
	var sources []PatchSource
	for n := c.uint64(); n > 0 && !c.failed; n-- {
		name := c.string()
		info, ok := ParseName(name, false)
		if !ok {
			return nil, errs.Corrupt("%.80q is not the name of a part", name)
		}
		sources = append(sources, PatchSource{info, int64(c.uint64()), int64(c.uint64())})
	}
	return sources, c.finish()
}
