package system_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const (
	functionsPath = "../../../docs/functions.md"
	introduction  = `# Functions

Generated from the registry by ` + "`go test ./internal/planner/system -update`; `system.functions`" + ` has the same list.
What ClickHouse has besides is [at the end](#missing). Arguments and result types are ClickHouse's. [sql.md](sql.md) lists the known differences.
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

// syntax holds the functions that the planner treats as syntax, and so are in no registry.
var syntax = []string{
	"arrayJoin", "exists", "grouping", "rowNumberInAllBlocks", "in", "notIn", "globalIn", "globalNotIn", "nullIn", "notNullIn", "globalNullIn", "globalNotNullIn",
}

// missing lists the functions of ClickHouse that are not among ours, without those that only its planner calls.
func missing(ours []string) string {
	byCategory := map[string][]string{}
	for known := range function.AllKnown {
		isKnown := func(name string) bool {
			return name == known.Name || known.AnyCase && strings.EqualFold(name, known.Name)
		}
		if !slices.ContainsFunc(ours, isKnown) && !strings.HasPrefix(known.Name, "__") {
			byCategory[known.Category] = append(byCategory[known.Category], "`"+known.Name+"`")
		}
	}
	var section strings.Builder
	section.WriteString("\n## Missing\n\nEach of these is `ErrUnsupported`. Many need a server, a network or a model file. The categories are ClickHouse's.\n\n")
	section.WriteString("| Category | Functions |\n|---|---|\n")
	for _, category := range slices.Sorted(maps.Keys(byCategory)) {
		fmt.Fprintf(&section, "| %s | %s |\n", category, strings.Join(byCategory[category], ", "))
	}
	return section.String()
}

func TestFunctionListIsCurrent(t *testing.T) {
	db := sqltest.Open(t, "")
	ours := append(strings.Fields(db.Text("SELECT name FROM system.functions")), syntax...)
	want := introduction + db.Text(functionRows) + "\n" + missing(ours)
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
