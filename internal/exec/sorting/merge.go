package sorting

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A chunk aims at these sizes, so that it is sorted in cache, but looks at least leastWindow
// rows ahead in each run, so that cutting it stays cheaper than sorting it.
const (
	chunkRows   = 1 << 15
	chunkBytes  = 2 << 20
	leastWindow = 64
)

// A run is sorted rows: those of rows from next on, and then those in blocks.
type run struct {
	rows     *vector.Tuple
	next     int
	blocks   []spill.Extent
	rowBytes int
	account  *memory.Account // of rows that were read back from disk
}

// A chunk is the next rows of several runs, which all come before any row left in them.
type chunk struct {
	pieces           []piece
	gathered, sorted *vector.Tuple
	result           vector.Batch
	account          memory.Account
}

type piece struct {
	rows     *vector.Tuple
	from, to int
}

// A merger merges runs without comparing row by row: it cuts chunks off their fronts with
// binary searches, and radix-sorts each chunk, several at once.
type merger struct {
	*Sorter
	runs   []*run
	window int
	data   []byte
	// retired holds the rows that refill has replaced, to which the chunks in hand may refer.
	retired []*memory.Account
}

// merge gives the rows of runs to emit in w. More than one helper is for the leader only.
func (s *Sorter) merge(w *workers.Worker, helpers int, runs []*run, emit func(*workers.Worker, vector.Batch) error) error {
	if len(runs) == 1 && len(runs[0].blocks) == 0 {
		return emitSlices(w, runs[0].rows.Batch(), emit)
	}
	m, rowBytes := &merger{Sorter: s, runs: slices.Clone(runs)}, 1
	for _, r := range runs {
		rowBytes = max(rowBytes, r.rowBytes)
	}
	room := s.team.Budget.Room()
	rows := min(chunkRows, int(min(chunkBytes, room/32))/rowBytes)
	m.window = max(rows/max(len(runs), 1), min(leastWindow, blockBytes/rowBytes+1))
	chunks := make([]chunk, max(1, min(int64(helpers), room/(16*chunkBytes))))
	defer func() {
		for _, r := range runs {
			m.retire(r)
		}
		m.closeRetired()
		for i := range chunks {
			chunks[i].account.Close()
		}
	}()
	for left := s.limit; left > 0; {
		ready, err := m.prepare(w, chunks)
		if err != nil || len(ready) == 0 {
			return err
		}
		for i := range ready {
			rows := ready[i].result
			if rows.Rows > left {
				rows = rows.Slice(nil, 0, left)
			}
			if err := emitSlices(w, rows, emit); err != nil {
				return err
			}
			left -= rows.Rows
		}
	}
	return nil
}

// prepare cuts and sorts as many of the chunks as there are rows for.
func (m *merger) prepare(w *workers.Worker, chunks []chunk) ([]chunk, error) {
	m.closeRetired()
	total := 0
	for i := range chunks {
		rows, err := m.cut(&chunks[i])
		if err != nil {
			return nil, err
		}
		if total += rows; rows == 0 {
			chunks = chunks[:i]
			break
		}
	}
	if len(chunks) > 1 && total > vector.BatchRows {
		return chunks, m.team.Each(len(chunks), len(chunks), func(w *workers.Worker, i int) error { return m.sort(w, &chunks[i]) })
	}
	for i := range chunks {
		if err := m.sort(w, &chunks[i]); err != nil {
			return nil, err
		}
	}
	return chunks, nil
}

func (m *merger) retire(r *run) {
	if r.account != nil {
		m.retired = append(m.retired, r.account)
	}
}

func (m *merger) closeRetired() {
	for _, account := range m.retired {
		account.Close()
	}
	m.retired = m.retired[:0]
}

// cut takes from each run the rows up to the earliest that ends any run's window, and returns
// their number. Of equal rows, those of earlier runs come first.
func (m *merger) cut(c *chunk) (rows int, err error) {
	m.runs = slices.DeleteFunc(m.runs, func(r *run) bool { return r.next == r.rows.Rows && len(r.blocks) == 0 })
	var bound []vector.Vector
	var boundRun, boundRow int
	for i, r := range m.runs {
		if err := m.refill(r); err != nil {
			return 0, err
		}
		last := min(r.next+m.window, r.rows.Rows) - 1
		goesOn := last < r.rows.Rows-1 || len(r.blocks) > 0
		if goesOn && (bound == nil || m.order.Compare(r.rows.Fields, last, bound, boundRow) < 0) {
			bound, boundRun, boundRow = r.rows.Fields, i, last
		}
	}
	c.pieces = c.pieces[:0]
	for i, r := range m.runs {
		count := min(m.window, r.rows.Rows-r.next)
		if bound != nil && i != boundRun {
			beyond := func(k int) bool {
				order := m.order.Compare(r.rows.Fields, r.next+k, bound, boundRow)
				return order > 0 || order == 0 && i > boundRun
			}
			if beyond(0) {
				continue
			}
			count = sort.Search(count, beyond)
		}
		c.pieces = append(c.pieces, piece{r.rows, r.next, r.next + count})
		r.next, rows = r.next+count, rows+count
	}
	return rows, nil
}

// refill reads blocks until a run has a full window in memory. The rows go to a new builder,
// because chunks that are not sorted yet may refer to the old one.
func (m *merger) refill(r *run) (err error) {
	if len(r.blocks) == 0 || r.rows.Rows-r.next >= m.window {
		return nil
	}
	m.retire(r)
	r.account = &memory.Account{Budget: m.team.Budget}
	rows := newRows(r.account, m.columns)
	rows.Append(r.rows.Slice(nil, r.next, r.rows.Rows))
	for ; len(r.blocks) > 0 && rows.Rows < m.window; r.blocks = r.blocks[1:] {
		if m.data, err = m.file.Read(m.data, r.blocks[0]); err != nil {
			return err
		}
		spill.ReadBatch(rows, m.data)
	}
	r.rows, r.next = rows, 0
	return r.account.Resize(rows.Bytes())
}

func (m *merger) sort(w *workers.Worker, c *chunk) error {
	if p := c.pieces[0]; len(c.pieces) == 1 {
		c.result = p.rows.Batch().Slice(nil, p.from, p.to)
		return nil
	}
	defer w.Arena.Rewind(w.Arena.Mark())
	if c.gathered == nil {
		c.account.Budget = w.Budget
		c.gathered, c.sorted = newRows(&c.account, m.columns), newRows(&c.account, m.columns)
	}
	c.gathered.Reset()
	for _, p := range c.pieces {
		c.gathered.Append(p.rows.Slice(w.Arena, p.from, p.to))
	}
	rows, err := m.order.Permutation(w, c.gathered.Batch(), m.limit)
	if err != nil {
		return err
	}
	c.sorted.Reset()
	c.sorted.AppendRows(c.gathered, rows)
	c.result = c.sorted.Batch()
	return nil
}
