package final

import (
	"errors"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
	"github.com/mergetree/mergetree/parse"
)

func TestRulesThatAreRefused(t *testing.T) {
	for family, want := range map[catalog.Family]error{
		catalog.Graphite: errs.ErrUnsupported,
		catalog.Summing:  errs.ErrUnsupported,
	} {
		table := &catalog.Table{Settings: map[string]string{"allow_tuple_element_aggregation": "1"}}
		table.Columns = []*catalog.Column{{ColumnDef: parse.ColumnDef{Name: "pair", Type: "Tuple(Int8, Int8)"}}}
		m := &merge{Request: scan.Request{Scan: &plan.Scan{Table: &plan.Table{Table: table}}}}
		if _, err := m.newRule(catalog.Engine{Family: family}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", family, err, want)
		}
	}
}
