package session

import (
	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function"
)

// assumeUTC takes a server whose zone is unknown to be in UTC, and watches whether the query relies on that.
func assumeUTC(env *function.Env) {
	if env.Settings.WriterZone != nil {
		return
	}
	if env.AssumedZone = calendar.UTC.Watch(); env.Settings.SessionZone == calendar.Unstated {
		env.Settings.SessionZone = env.AssumedZone
	}
}

// checkZone fails if the query has relied on UTC, and one of its tables was written in another zone.
// Most uses of the zone are known once the query is bound. Those of a missing column's default or of
// a Dynamic value show only as it runs, so this is called again before each batch is handed over.
func (r *run) checkZone() error {
	if r.zoneChecked || !r.env.AssumedZone.Used() {
		return nil
	}
	r.zoneChecked = true
	return errs.Guard(func() error {
		for _, table := range r.binder.Tables() {
			if err := index.CheckUTC(r.binder.Context, table); err != nil {
				return err
			}
		}
		return nil
	})
}
