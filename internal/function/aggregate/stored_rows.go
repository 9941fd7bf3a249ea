package aggregate

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A RowForm is a stored form that amounts to some rows, which need only be added again.
type RowForm struct {
	Types []*types.Type
	// Read appends one state's rows to a builder for each type.
	Read  func(r *wire.Reader, rows []vector.Builder)
	Write func(dst []byte, states States, group uint32) []byte
	Skip  func(r *wire.Reader)
}

// StoredAs gives f a stored form, if one is needed.
func (b *Binding) StoredAs(f *Func, form RowForm) *Func {
	if !b.Stored {
		return f
	}
	f = f.Around(func(account *memory.Account, inner States) States {
		s := &replayed{Wrapper: Wrapper{inner}, account: account, form: &form}
		for _, t := range form.Types {
			s.rows = append(s.rows, vector.NewIn(account, t))
		}
		return s
	})
	f.Skip = form.Skip
	return f
}

// replayed collects the rows of stored states, and adds them as one batch.
type replayed struct {
	Wrapper
	account *memory.Account
	form    *RowForm
	rows    []vector.Builder
	groups  []uint32
}

// A flusher has to be told when a run of mergeState calls has ended well.
type flusher interface{ Flush(a *vector.Arena) error }

// Flush ends a run of MergeState calls.
func Flush(a *vector.Arena, states States) error {
	if states, ok := states.(flusher); ok {
		return states.Flush(a)
	}
	return nil
}

func (w *Wrapper) Flush(a *vector.Arena) error { return Flush(a, w.States) }

func (s *replayed) AppendState(dst []byte, group uint32) []byte {
	return s.form.Write(dst, s.States, group)
}

func (s *replayed) MergeState(r *wire.Reader, group uint32) {
	s.form.Read(r, s.rows)
	r.Require(s.rows[0].Len() == s.rows[len(s.rows)-1].Len(), "only one of two values is there")
	added := s.rows[0].Len() - len(s.groups)
	s.groups = memory.Grow(s.account, s.groups, added)
	for range added {
		s.groups = append(s.groups, group)
	}
}

func (s *replayed) Flush(a *vector.Arena) error {
	in := &Input{Arena: a, Rows: len(s.groups), Groups: s.groups}
	for _, rows := range s.rows {
		in.Args = append(in.Args, rows)
	}
	err := AddAny(s.States, in)
	for _, rows := range s.rows {
		rows.Reset()
	}
	s.groups = s.groups[:0]
	return err
}

// A Holder has one value, or none, for each group.
type Holder interface {
	Has(group uint32) bool
	Get(a *vector.Arena, groups []uint32) vector.Vector
}

// OptionalForm stores the value of each of the holders that make up some states.
func OptionalForm(list []*types.Type, holders func(States) []Holder) RowForm {
	forms := make([]wire.Optional, len(list))
	for i, t := range list {
		forms[i] = wire.OptionalOf(t)
	}
	return RowForm{
		Types: list,
		Read: func(r *wire.Reader, rows []vector.Builder) {
			for i, form := range forms {
				form.Read(r, rows[i])
			}
		},
		Write: func(dst []byte, states States, group uint32) []byte {
			for i, h := range holders(states) {
				dst = forms[i].Append(dst, h.Get(nil, []uint32{group}), h.Has(group))
			}
			return dst
		},
		Skip: func(r *wire.Reader) {
			for _, form := range forms {
				form.Read(r, nil)
			}
		},
	}
}

// OneHolder serves OptionalForm for states that are a Holder themselves.
func OneHolder(states States) []Holder { return []Holder{states.(Holder)} }

// A Lister has a list of values for each group.
type Lister interface {
	Lists(a *vector.Arena, groups []uint32) *vector.Array
}

// ListForm stores a lister as a count and the values.
func ListForm(t *types.Type, item wire.Form) RowForm {
	return RowForm{
		Types: []*types.Type{t},
		Read:  func(r *wire.Reader, rows []vector.Builder) { item.ReadList(r, rows[0]) },
		Write: func(dst []byte, states States, group uint32) []byte {
			return item.AppendList(dst, states.(Lister).Lists(nil, []uint32{group}).Elems)
		},
		Skip: item.SkipList,
	}
}

// ReadEntries reads a list of tuples into a builder for each field.
func ReadEntries(entry wire.Form) func(*wire.Reader, []vector.Builder) {
	return func(r *wire.Reader, rows []vector.Builder) {
		entries := &vector.Tuple{}
		for _, column := range rows {
			entries.Fields = append(entries.Fields, column)
		}
		entry.ReadList(r, entries)
	}
}

// Skipping returns the form with a skip that reads into builders of its own.
func (form RowForm) Skipping() RowForm {
	form.Skip = func(r *wire.Reader) {
		rows := make([]vector.Builder, len(form.Types))
		for i, t := range form.Types {
			rows[i] = vector.New(t)
		}
		form.Read(r, rows)
	}
	return form
}

// StoredAsItems gives f, whose states are a lister of its argument, the form of ClickHouse's lists or sets.
func (b *Binding) StoredAsItems(f *Func, inSet bool) *Func {
	if t := b.Args[0]; wire.IsPackable(t) {
		return b.StoredAs(f, ListForm(t, wire.Item(t, inSet)))
	}
	return f
}
