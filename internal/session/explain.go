package session

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan/explain"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/optimize/estimate"
	"github.com/mergetree/mergetree/parse"
)

// explain passes over options such as indexes = 1, since it always shows everything.
func (r *run) explain(statement *parse.Explain) (*bind.Query, error) {
	syntax, ok := statement.Statement.(parse.Query)
	if !ok || statement.Kind != "PLAN" && statement.Kind != "ANALYZE" {
		return nil, errs.Unsupported("EXPLAIN of anything but the plan of a SELECT")
	}
	query, err := r.binder.Query(syntax)
	if err != nil {
		return nil, err
	}
	node, err := r.optimize(query.Node)
	if err != nil {
		return nil, err
	}
	facts := explain.Facts{Indexes: r.query.Indexes, Estimate: estimate.New(r.query.Statistics(), estimate.Scans{}).Rows}
	if statement.Kind == "ANALYZE" {
		if facts.Work, err = r.query.Analyze(node); err != nil {
			return nil, err
		}
	}
	lines, err := explain.Plan(node, facts)
	if fetched := vfs.AccessOf(r.binder.Context); statement.Kind == "ANALYZE" && fetched.Requests.Load() > 0 {
		lines = append(lines, fmt.Sprintf("Fetched %d bytes in %d requests", fetched.Bytes.Load(), fetched.Requests.Load()))
	}
	return r.binder.Result([]string{"explain"}, []*types.Type{types.String}, vector.OfStrings(lines...)), err
}
