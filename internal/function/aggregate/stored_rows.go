package aggregate

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A rowForm is a stored form that amounts to some rows, which need only be added again.
type rowForm struct {
	types []*types.Type
	// read appends one state's rows to a builder for each type.
	read  func(r *wire.Reader, rows []vector.Builder)
	write func(dst []byte, states States, group uint32) []byte
	skip  func(r *wire.Reader)
}

// storedAs gives f a stored form, if one is needed.
func (b *binding) storedAs(f *Func, form rowForm) *Func {
	if !b.stored {
		return f
	}
	f = f.around(func(account *memory.Account, inner States) States {
		s := &replayed{wrapper: wrapper{inner}, account: account, form: &form}
		for _, t := range form.types {
			s.rows = append(s.rows, vector.NewIn(account, t))
		}
		return s
	})
	f.skip = form.skip
	return f
}

// replayed collects the rows of stored states, and adds them as one batch.
type replayed struct {
	wrapper
	account *memory.Account
	form    *rowForm
	rows    []vector.Builder
	groups  []uint32
}

// A flusher has to be told when a run of mergeState calls has ended well.
type flusher interface{ flush(a *vector.Arena) error }

func flush(a *vector.Arena, states States) error {
	if states, ok := states.(flusher); ok {
		return states.flush(a)
	}
	return nil
}

func (w *wrapper) flush(a *vector.Arena) error { return flush(a, w.States) }

func (s *replayed) appendState(dst []byte, group uint32) []byte {
	return s.form.write(dst, s.States, group)
}

func (s *replayed) mergeState(r *wire.Reader, group uint32) {
	s.form.read(r, s.rows)
	r.Require(s.rows[0].Len() == s.rows[len(s.rows)-1].Len(), "only one of two values is there")
	added := s.rows[0].Len() - len(s.groups)
	s.groups = memory.Grow(s.account, s.groups, added)
	for range added {
		s.groups = append(s.groups, group)
	}
}

func (s *replayed) flush(a *vector.Arena) error {
	in := &Input{Arena: a, Rows: len(s.groups), Groups: s.groups}
	for _, rows := range s.rows {
		in.Args = append(in.Args, rows)
	}
	err := addAny(s.States, in)
	for _, rows := range s.rows {
		rows.Reset()
	}
	s.groups = s.groups[:0]
	return err
}

// A holder has one value, or none, for each group.
type holder interface {
	has(group uint32) bool
	get(a *vector.Arena, groups []uint32) vector.Vector
}

// optionalForm stores the value of each of the holders that make up some states.
func optionalForm(list []*types.Type, holders func(States) []holder) rowForm {
	forms := make([]wire.Optional, len(list))
	for i, t := range list {
		forms[i] = wire.OptionalOf(t)
	}
	return rowForm{
		types: list,
		read: func(r *wire.Reader, rows []vector.Builder) {
			for i, form := range forms {
				form.Read(r, rows[i])
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			for i, h := range holders(states) {
				dst = forms[i].Append(dst, h.get(nil, []uint32{group}), h.has(group))
			}
			return dst
		},
		skip: func(r *wire.Reader) {
			for _, form := range forms {
				form.Read(r, nil)
			}
		},
	}
}

func oneHolder(states States) []holder { return []holder{states.(holder)} }

// A lister has a list of values for each group.
type lister interface {
	lists(a *vector.Arena, groups []uint32) *vector.Array
}

// listForm stores a lister as a count and the values.
func listForm(t *types.Type, item wire.Form) rowForm {
	return rowForm{
		types: []*types.Type{t},
		read:  func(r *wire.Reader, rows []vector.Builder) { item.ReadList(r, rows[0]) },
		write: func(dst []byte, states States, group uint32) []byte {
			return item.AppendList(dst, states.(lister).lists(nil, []uint32{group}).Elems)
		},
		skip: item.SkipList,
	}
}

// readEntries reads a list of tuples into a builder for each field.
func readEntries(entry wire.Form) func(*wire.Reader, []vector.Builder) {
	return func(r *wire.Reader, rows []vector.Builder) {
		entries := &vector.Tuple{}
		for _, column := range rows {
			entries.Fields = append(entries.Fields, column)
		}
		entry.ReadList(r, entries)
	}
}

// skipping returns the form with a skip that reads into builders of its own.
func (form rowForm) skipping() rowForm {
	form.skip = func(r *wire.Reader) {
		rows := make([]vector.Builder, len(form.types))
		for i, t := range form.types {
			rows[i] = vector.New(t)
		}
		form.read(r, rows)
	}
	return form
}
