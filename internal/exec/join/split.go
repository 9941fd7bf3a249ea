package join

import (
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
)

const (
	fanOutBits = 7
	fanOut     = 1 << fanOutBits
	// A worker's rows for one share are written once they take between these bytes, as memory allows.
	leastPieceBytes, mostPieceBytes = 4 << 10, 64 << 10
)

// A share is the rows of one side, on disk, whose keys hash alike.
type share struct {
	pieces []piece
	size   size
}

// A piece is some batches in a file, each after its length.
type piece struct {
	spill.Extent
	rows int
}

func (p piece) size() size { return size{p.rows, p.Size} }

// A splitter deals the rows of one side to shares. Those from one worker keep their order.
type splitter struct {
	disk    *disk
	keys    *expr.Program
	level   int // how often the rows have been split before
	writers workers.Local[writer]
	shares  []share // once flushed
}

// A writer is one worker's part of a splitter.
type writer struct {
	account    memory.Account
	pieceBytes int
	buffers    [fanOut][]byte
	rows       [fanOut]int
	pieces     [fanOut][]piece
}

func (d *disk) newSplitter(keys *expr.Program, level int) *splitter {
	return &splitter{disk: d, keys: keys, level: level, writers: workers.NewLocal(d.team, func() *writer {
		affordable := d.allowance(0) / int64(4*fanOut*d.team.Size())
		return &writer{account: memory.Account{Budget: d.team.Budget}, pieceBytes: int(min(max(affordable, leastPieceBytes), mostPieceBytes))}
	})}
}

func (s *splitter) add(w *workers.Worker, batch vector.Batch) error {
	a, out := w.Arena, s.writers.Of(w)
	defer a.Rewind(a.Mark())
	keys, err := s.disk.keysOf(a, s.keys, batch)
	if err != nil {
		return err
	}
	rows, ends := s.order(a, keys)
	start := uint32(0)
	for i, end := range ends {
		if end == start {
			continue
		}
		out.append(a, i, batch.Take(a, rows[start:end]))
		if start = end; len(out.buffers[i]) >= out.pieceBytes || out.rows[i] >= vector.BatchRows {
			if err := out.write(&s.disk.file, i); err != nil {
				return err
			}
		}
	}
	bytes := 0
	for _, buffer := range out.buffers {
		bytes += cap(buffer)
	}
	return out.account.Resize(bytes)
}

// order returns the rows by share, and where those of each share end.
func (s *splitter) order(a *vector.Arena, keys keyBatch) (rows []uint32, ends [fanOut]uint32) {
	shares := vector.Alloc[uint64](a, keys.rows)
	keys.hash(a, shares, nil)
	for _, row := range vector.Select(a, keys.unmatchable) { // any share will do, but not all in one
		shares[row] = mix(uint64(row))
	}
	for i, hash := range shares {
		shares[i] = hash >> (s.level * fanOutBits & 63) % fanOut
		ends[shares[i]%fanOut]++
	}
	total := uint32(0)
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	rows = vector.Alloc[uint32](a, keys.rows)
	for row, share := range shares {
		rows[ends[share%fanOut]] = uint32(row)
		ends[share%fanOut]++
	}
	return rows, ends
}

func (w *writer) append(a *vector.Arena, share int, batch vector.Batch) {
	if w.buffers[share] == nil {
		w.buffers[share] = make([]byte, 0, w.pieceBytes*5/4)
	}
	start := len(w.buffers[share])
	data := spill.AppendBatch(a, binary.LittleEndian.AppendUint64(w.buffers[share], 0), batch)
	binary.LittleEndian.PutUint64(data[start:], uint64(len(data)-start-8))
	w.buffers[share], w.rows[share] = data, w.rows[share]+batch.Rows
}

func (w *writer) write(file *spill.File, share int) error {
	extent, err := file.Write(w.buffers[share])
	w.pieces[share] = append(w.pieces[share], piece{extent, w.rows[share]})
	if w.buffers[share], w.rows[share] = w.buffers[share][:0], 0; cap(w.buffers[share]) > 2*w.pieceBytes {
		w.buffers[share] = nil
	}
	return err
}

// flush follows the last add, and sets shares.
func (s *splitter) flush() error {
	defer s.close()
	s.shares = make([]share, fanOut)
	for w := range s.writers.All() {
		for i := range s.shares {
			if w.rows[i] > 0 {
				if err := w.write(&s.disk.file, i); err != nil {
					return err
				}
			}
			for _, p := range w.pieces[i] {
				s.shares[i] = share{append(s.shares[i].pieces, p), s.shares[i].size.plus(p.size())}
			}
		}
	}
	return nil
}

func (s *splitter) close() {
	for w := range s.writers.All() {
		w.account.Close()
		*w = writer{}
	}
}

// read calls use, in up to n workers, with the rows and the number of each piece.
func (d *disk) read(n int, list []*types.Type, pieces []piece, use func(w *workers.Worker, i int, batch vector.Batch) error) error {
	tuple := types.Tuple(list...)
	buffers := workers.NewLocal(d.team, func() *vector.Tuple { return vector.New(tuple).(*vector.Tuple) })
	return d.team.Each(n, len(pieces), func(w *workers.Worker, i int) error {
		data, err := d.file.Read(vector.Alloc[byte](w.Arena, pieces[i].Size), pieces[i].Extent)
		if err != nil {
			return err
		}
		rows := buffers.Of(w)
		for rows.Reset(); len(data) > 0; {
			end := 8 + binary.LittleEndian.Uint64(data)
			spill.ReadBatch(rows, data[8:end])
			data = data[end:]
		}
		return use(w, i, rows.Batch())
	})
}
