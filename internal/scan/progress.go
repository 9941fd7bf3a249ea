package scan

import "github.com/mergetree/mergetree/index"

// Expect tells whoever watches the query that the selected granules are about to be read.
func (r *Request) Expect(parts []index.SelectedPart) {
	if r.Progress == nil {
		return
	}
	for _, p := range parts {
		granules, err := p.Granules(r.Team.Context())
		if err != nil {
			continue // its reader will say so
		}
		for _, selected := range p.Ranges {
			r.Progress.Expect(int64(granules.Rows(selected.Begin, selected.End)))
		}
	}
}

// advance tells whoever watches the query that some granules are done with.
func (c *partColumns) advance(from, to int) {
	var bytes int64
	for _, reader := range c.readers {
		bytes += reader.BytesRead()
	}
	c.job.Progress.Advance(int64(c.granules.Rows(from, to)), bytes-c.bytesReported)
	c.bytesReported = bytes
}
