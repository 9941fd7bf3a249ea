package integration_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/mergetree/mergetree/integration/clickhouse"
)

var updateNames = flag.Bool("update", false, "rewrite the lists of ClickHouse's names")

func TestListsOfNamesAreClickHouses(t *testing.T) {
	server, err := clickhouse.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	for path, query := range map[string]string{
		"../internal/function/clickhouse_functions.tsv": `
			SELECT f.name, multiIf(f.is_aggregate, 'Aggregate Functions', original.categories != '', original.categories, f.categories != '', f.categories, 'Other'), f.case_insensitive
			FROM system.functions AS f LEFT JOIN system.functions AS original ON f.alias_to = original.name
			WHERE f.name != 'chdb' ORDER BY f.name`,
		"../internal/base/settings/clickhouse_settings.tsv": `
			SELECT name, type, if(default LIKE '%auto(%' OR name = 'max_download_threads', 'auto', default), alias_for, is_obsolete
			FROM system.settings WHERE NOT match(name, 'chdb|pandas|python') ORDER BY name`,
		"../internal/function/misc/error_codes.tsv": `
			SELECT number, errorCodeToName(number) AS name FROM numbers(10000) WHERE name != '' ORDER BY number`,
	} {
		want, err := server.Query(query, "TSV")
		if err == nil && *updateNames {
			err = os.WriteFile(path, want, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v); run this test with -update", path, err)
		}
	}
}
