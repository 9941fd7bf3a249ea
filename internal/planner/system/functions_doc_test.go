package system_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const (
	functionsPath = "../../../docs/functions.md"
	introduction  = `# Functions

Generated from the registry by ` + "`go test ./internal/planner/system -update`; `system.functions`" + ` has the same list.
Arguments and result types are ClickHouse's. [sql.md](sql.md) lists the known differences.
`
	functionRows = `
SELECT concat('\n## ', categories, '\n\n| Function | Description |\n|---|---|\n', arrayStringConcat(arraySort(groupArray(line)), '\n'))
FROM (
	SELECT categories, concat('| ', arrayStringConcat(arraySort(groupArray(names)), '<br>'), ' | ', replaceAll(description, '|', '\\|'), ' |') AS line
	FROM (
		SELECT categories, description, arrayStringConcat(arrayMap(n -> concat('` + "`', n, '`" + `'), groupArray(name)), ', ') AS names
		FROM system.functions GROUP BY categories, description, if(alias_to = '', name, alias_to))
	GROUP BY categories, description)
GROUP BY categories ORDER BY categories SETTINGS max_threads = 1`
)

func TestFunctionListIsCurrent(t *testing.T) {
	want := introduction + sqltest.Open(t, "").Text(functionRows) + "\n"
	if *update {
		if err := os.WriteFile(functionsPath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(functionsPath)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/functions.md is out of date (%v); run go test ./internal/planner/system -update", err)
	}
}
