// Package rowstore keeps rows to be read again, in memory or, once that is short, on disk.
package rowstore

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/spill"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// A Store takes rows from several workers, and then gives them out any number of times.
type Store struct {
	team    *workers.Team
	columns []*types.Type
	locals  workers.Local[local]
	file    spill.File
}

// local is one worker's rows, in the order of their arrival.
type local struct {
	spilled []spill.Extent
	chunks  []*vector.Tuple
	rows    int
	account memory.Account
}

// leastSpill is the least that is worth moving out of memory.
const leastSpill = 256 << 10

// New returns an empty store, which must be closed.
func New(team *workers.Team, columns []*types.Type, tempDir spill.Dir) *Store {
	create := func() *local { return &local{account: memory.Account{Budget: team.Budget}} }
	return &Store{team: team, columns: columns, locals: workers.NewLocal(team, create), file: spill.File{Dir: tempDir}}
}

func (s *Store) newChunk(account *memory.Account) *vector.Tuple {
	return vector.NewIn(account, types.Tuple(s.columns...)).(*vector.Tuple)
}

// Add copies a batch. Different workers may call it at the same time.
func (s *Store) Add(w *workers.Worker, batch vector.Batch) error {
	l := s.locals.Of(w)
	if n := len(l.chunks); n == 0 || l.chunks[n-1].Rows+batch.Rows > vector.BatchRows {
		if err := s.relieve(w, l); err != nil {
			return err
		}
		l.chunks = append(l.chunks, s.newChunk(&l.account))
	}
	l.chunks[len(l.chunks)-1].Append(&vector.Tuple{Fields: batch.Columns, Rows: batch.Rows})
	l.rows += batch.Rows
	return nil
}

// relieve moves a worker's chunks to the file if memory is short.
func (s *Store) relieve(w *workers.Worker, l *local) error {
	if !s.team.Budget.Tight() || len(l.chunks) == 0 || len(l.chunks)*l.chunks[0].Bytes() < leastSpill {
		return nil
	}
	var data []byte
	for _, chunk := range l.chunks {
		data = spill.AppendBatch(w.Arena, data[:0], chunk.Batch())
		extent, err := s.file.Write(data)
		if err != nil {
			return err
		}
		l.spilled = append(l.spilled, extent)
	}
	l.chunks = nil
	l.account.Close()
	return nil
}

// Len returns the number of rows.
func (s *Store) Len() (rows int) {
	for l := range s.locals.All() {
		rows += l.rows
	}
	return rows
}

// Each gives all rows to out: from the leader and in their order, or from as many workers as pay.
func (s *Store) Each(inOrder bool, out workers.Sink) error {
	var tasks []func(*workers.Worker) error
	for l := range s.locals.All() {
		for _, extent := range l.spilled {
			tasks = append(tasks, func(w *workers.Worker) error { return s.readBack(w, extent, out) })
		}
		for _, chunk := range l.chunks {
			tasks = append(tasks, func(w *workers.Worker) error { return out(w, chunk.Batch()) })
		}
	}
	helpers := s.team.Size()
	if inOrder || s.Len() <= vector.BatchRows {
		helpers = 1
	}
	return s.team.Each(helpers, len(tasks), func(w *workers.Worker, i int) error { return tasks[i](w) })
}

func (s *Store) readBack(w *workers.Worker, extent spill.Extent, out workers.Sink) error {
	data, err := s.file.Read(vector.Alloc[byte](w.Arena, extent.Size), extent)
	if err != nil {
		return err
	}
	account := memory.Account{Budget: s.team.Budget}
	defer account.Close()
	chunk := s.newChunk(&account)
	spill.ReadBatch(chunk, data)
	return out(w, chunk.Batch())
}

// Close gives back the memory and the file of a store, which may be nil.
func (s *Store) Close() {
	if s == nil {
		return
	}
	for l := range s.locals.All() {
		l.account.Close()
	}
	s.file.Close()
}
