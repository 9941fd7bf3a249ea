package session

import (
	"context"
	"time"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/planner/system"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/optimize"
	"github.com/mergetree/mergetree/parse"
)

// A run is one attempt at one statement.
type run struct {
	session *Session
	env     *function.Env
	binder  *bind.Binder
	budget  *memory.Budget
	query   *engine.Query
	cancel  context.CancelFunc // of the binder's context; may be nil

	dictionaries dictionaries
	zoneChecked  bool
}

func (s *Session) newRun(ctx context.Context, statement Statement) (*run, error) {
	r, err := s.newQuietRun(ctx, statement)
	if err == nil {
		r.query.Progress = progress.Start(ctx, &vfs.AccessOf(ctx).Fetches)
	}
	return r, err
}

// newQuietRun returns a run that reports no progress.
func (s *Session) newQuietRun(ctx context.Context, statement Statement) (_ *run, err error) {
	if s.refusal != nil {
		return nil, s.refusal
	}
	instance, options := s.instance, s.settings
	env := &function.Env{Settings: &options, Database: s.database, Now: time.Now(), Functions: builtin.Registry()}
	if env.Database == "" {
		if env.Database, err = instance.catalog.DefaultDatabase(ctx); err != nil {
			return nil, err
		}
	}
	env.Macros = instance.catalog.Server(ctx).Macros
	r := &run{session: s, env: env}
	r.binder = &bind.Binder{
		Context: ctx, Env: env, Catalog: instance.catalog, Run: r.collect, Argument: statement.Argument,
		Files: bind.Files{Open: statement.OpenFile, Calls: statement.TableFunctions},
	}
	r.binder.Generated = system.Tables{Binder: r.binder}.Find
	env.Budget = memory.NewBudget(instance.budget, "max_memory_usage", options.MaxMemoryUsage)
	defer env.Budget.Close() // it serves only to evaluate the settings
	// Limits and threads are the whole statement's, so its outermost SETTINGS come first.
	for _, list := range [][]parse.Setting{bind.OutermostSettings(statement.Statement), statement.Settings} {
		if err := r.binder.Set(&options, list); err != nil {
			return nil, err
		}
	}
	options.PrepareSalvage()
	assumeUTC(env)
	r.budget = memory.NewBudget(instance.budget, "max_memory_usage", options.MaxMemoryUsage)
	r.query = instance.engine.NewQuery(ctx, env, r.budget, instance.temporary)
	r.binder.Statistics = r.query.Statistics()
	env.Dictionary = r.findDictionary
	if env.Budget = r.budget; options.MaxExecutionTime > 0 {
		r.binder.Context, r.cancel = r.query.Context()
	}
	return r, nil
}

func (r *run) optimize(node plan.Node) (plan.Node, error) {
	return optimize.Plan(r.binder.Context, r.env, r.query.Statistics(), node)
}

// collect runs a plan whose rows are needed before the statement's own can start.
func (r *run) collect(node plan.Node) ([]vector.Batch, error) {
	node, err := r.optimize(node)
	if err != nil {
		return nil, err
	}
	return r.query.Collect(node)
}

func (r *run) finish() stats.Stats {
	r.query.Progress.Stop()
	if r.cancel != nil {
		r.cancel()
	}
	for _, source := range r.dictionaries.sources {
		source.finish()
	}
	r.budget.Close()
	return r.query.Stats()
}
