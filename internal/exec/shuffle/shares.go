package shuffle

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A Share is all rows with certain keys.
type Share struct {
	Rows  int
	Bytes int64 // an estimate

	first, end int // its buckets
}

// Shares follows the last Add, in the leader. It divides the rows into shares of at most the given size,
// but for those that their keys make larger.
func (s *Shuffler) Shares(rows int, bytes int64) ([]Share, error) {
	locals, helpers := slices.Collect(s.locals.All()), 0
	for _, l := range locals {
		if l.recent.Rows > vector.BatchRows {
			helpers++
		}
	}
	err := s.team.Each(helpers, len(locals), func(w *workers.Worker, i int) error {
		s.seal(w, locals[i])
		locals[i].recent, locals[i].buckets = nil, nil
		locals[i].recentAccount.Close()
		return nil
	})
	var shares []Share
	for bucket := range buckets {
		next := s.bucket(locals, bucket)
		if last := len(shares) - 1; last >= 0 && shares[last].Rows+next.Rows <= rows && shares[last].Bytes+next.Bytes <= bytes {
			shares[last] = Share{shares[last].Rows + next.Rows, shares[last].Bytes + next.Bytes, shares[last].first, next.end}
		} else if next.Rows > 0 {
			shares = append(shares, next)
		}
	}
	return shares, err
}

func (s *Shuffler) bucket(locals []*local, bucket int) Share {
	share := Share{first: bucket, end: bucket + 1}
	for _, l := range locals {
		for _, c := range l.chunks {
			from, to := c.span(bucket, bucket+1)
			share.Rows, share.Bytes = share.Rows+to-from, share.Bytes+int64((to-from)*c.rowBytes)
		}
	}
	return share
}

// Read gives out the rows of a share, in batches of any size. Different workers may call it at the same time.
func (s *Shuffler) Read(w *workers.Worker, share Share, out workers.Sink) error {
	for l := range s.locals.All() {
		for _, c := range l.chunks {
			if err := s.readChunk(w, c, share, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Shuffler) readChunk(w *workers.Worker, c *chunk, share Share, out workers.Sink) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	from, to := c.span(share.first, share.end)
	switch err := w.Stopped(); {
	case err != nil || from == to:
		return err
	case c.rows != nil:
		return out(w, c.rows.Batch().Slice(w.Arena, from, to))
	}
	start := c.offsets[share.first]
	extent := spill.Extent{Offset: start, Size: int(c.offsets[share.end] - start)}
	data, err := s.file.Read(vector.Alloc[byte](w.Arena, extent.Size), extent)
	if err != nil {
		return err
	}
	rows := s.newRows(nil) // no larger than a chunk
	for bucket := share.first; bucket < share.end; bucket++ {
		if piece := data[c.offsets[bucket]-start : c.offsets[bucket+1]-start]; len(piece) > 0 {
			spill.ReadBatch(rows, piece)
		}
	}
	return out(w, rows.Batch())
}
