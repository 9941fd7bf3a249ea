package plan

import "github.com/mergetree/mergetree/internal/planner/expr"

// A KeyFilter is a slot. Its join fills it with the values that the right side has in a key,
// before the left side runs. It may stay empty, and then passes every row.
type KeyFilter struct{ JoinKey }

// A KeyTest lets a scan drop the rows whose value of Column is not in a filter.
type KeyTest struct {
	Filter *KeyFilter
	Column *expr.Column // in the scan's output; of the key's type, or a narrower integer
}
