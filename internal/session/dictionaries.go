package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/dictsource"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/internal/storage/dictionary"
	"github.com/mergetree/mergetree/internal/storage/place"
	"github.com/mergetree/mergetree/parse"
)

const (
	// dictionaryShare is the part of MaxMemory that dictionaries may keep between statements.
	dictionaryShare = 8
	// maxDictionaryChain bounds the dictionaries whose sources use each other.
	maxDictionaryChain = 16
)

// dictionaries finds the dictionaries and Join tables of one run. Each has a run of its own for its
// source, with the server's settings, since other sessions get the same rows.
type dictionaries struct {
	users []string // the dictionaries whose sources have led to this run

	mu      sync.Mutex
	found   map[place.Key]*dictionary.Dictionary
	sources []*run
}

// findDictionary binds the source, which shows whether rows that are kept still hold. It loads none.
func (r *run) findDictionary(database, name string) (*dictionary.Dictionary, error) {
	own, key := &r.dictionaries, place.Key{Database: database, Name: name}
	own.mu.Lock()
	defer own.mu.Unlock()
	if known := own.found[key]; known != nil {
		return known, nil
	}
	t, err := r.binder.Catalog.Table(r.binder.Context, database, name)
	if err == nil {
		err = t.Readable()
	}
	switch {
	case err != nil:
		return nil, err
	case t.Kind != catalog.Dictionary && t.Kind != catalog.Join:
		return nil, fmt.Errorf("%s is neither a dictionary nor a Join table", t)
	case slices.Contains(own.users, t.String()):
		return nil, errors.New("its source leads back to " + t.String())
	case len(own.users) == maxDictionaryChain:
		return nil, errs.Limit("the sources of dictionaries lead through more than %d others", maxDictionaryChain)
	}
	d, err := r.openDictionary(t)
	if err != nil {
		return nil, inDictionary(t, err)
	}
	if own.found == nil {
		own.found = map[place.Key]*dictionary.Dictionary{}
	}
	own.found[key] = d
	return d, nil
}

func inDictionary(t *catalog.Table, err error) error {
	if t.Kind == catalog.Join {
		return fmt.Errorf("table %s: %w", t, err)
	}
	return fmt.Errorf("dictionary %s: %w", t, err)
}

func (r *run) openDictionary(t *catalog.Table) (*dictionary.Dictionary, error) {
	source, err := r.newSourceRun(t)
	if err != nil {
		return nil, err
	}
	definition, err := dictsource.Define(source.binder, t)
	if err != nil {
		return nil, err
	}
	// A source that cannot be read fails only a query that needs its rows.
	node, unreadable := dictsource.Plan(source.binder, t, definition)
	version := new(bind.Reads)
	version.Add(t, source.binder.Reads())
	r.binder.Reads().Add(t, version)
	request := dictionary.Request[*bind.Reads]{
		Name: t.String(), Version: version, MaxAge: dictsource.MaxAge(t, version), Budget: source.budget,
		Load: func() (*dictionary.Data, error) { return source.load(definition, node) },
	}
	load := func() (data *dictionary.Data, err error) {
		if err = unreadable; err == nil {
			err = errs.Guard(func() (err error) {
				data, err = r.session.instance.dictionaries.Get(source.binder.Context, request)
				return err
			})
		}
		if err != nil {
			return nil, inDictionary(t, err)
		}
		return data, nil
	}
	return &dictionary.Dictionary{Definition: definition, Rows: version.Rows(), Load: sync.OnceValues(load)}, nil
}

func (r *run) newSourceRun(t *catalog.Table) (*run, error) {
	s := r.session.instance.serverSession(r.binder.Context)
	s.database = dictsource.Database(t)
	s.settings.MaxThreads = 1 // the order of the rows decides among those with one key
	s.settings.MaxMemoryUsage = r.env.Settings.MaxMemoryUsage
	source, err := s.newQuietRun(r.binder.Context, Statement{Parsed: &parse.Parsed{Settings: dictsource.Settings(t)}})
	if err != nil {
		return nil, err
	}
	source.query.HoldEarly = r.query.HoldEarly
	source.dictionaries.users = append(slices.Clone(r.dictionaries.users), t.String())
	r.dictionaries.sources = append(r.dictionaries.sources, source)
	return source, nil
}

// load runs the plan of a dictionary's source.
func (r *run) load(definition *dictionary.Definition, node plan.Node) (*dictionary.Data, error) {
	node, err := r.optimize(node)
	if err != nil {
		return nil, err
	}
	builder := dictionary.NewBuilder(definition, r.budget)
	err = r.query.Run(node, func(w *engine.Worker, batch vector.Batch) error { return builder.Add(w.Arena, batch) })
	if err = cmp.Or(err, r.checkZone()); err != nil {
		return nil, err
	}
	return builder.Finish()
}
