package formats

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// testDuckDB has each side spell the same values in the same way.
func (p *pair) testDuckDB(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not in PATH; .ci/run installs it")
	}
	path := save(t, p.ours(t, selecting(append(p.columnsBut(notInParquet), "n")...), "Parquet"))
	duck := func(query string) []byte {
		out, err := exec.CommandContext(t.Context(), "duckdb", "-no-init", "-list", "-noheader", "-separator", "\t", "-nullvalue", `\N`,
			"-c", "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false",
			"-c", fmt.Sprintf("CREATE TABLE t AS FROM read_parquet('%s')", path), "-c", query).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", query, err, out)
		}
		return out
	}
	var forDuck, forClickHouse []string
	for _, spellings := range [][2]string{
		{"bool", "bool"}, {"u64", "u64"}, {"i8", "i8"}, {"uuid", "uuid"}, {"e16", "e16"}, {"day32", "day32"}, {`"time"`, "time"},
		{"d9", "toDecimalString(d9, 2)"}, {"d18", "toDecimalString(d18, 4)"}, {"d38", "toDecimalString(d38, 10)"},
		{"epoch_ms(maybe_at)", "toUnixTimestamp64Milli(maybe_at)"}, {"epoch_ms(tokyo)", "toUInt32(tokyo) * 1000"},
		{"cardinality(map)", "length(map)"}, {"map['0']", "map['0']"}, {"map['1']", "map['1']"}, {"len(maps[n]['k'])", "length(maps[n]['k'])"},
		{"lists[2][1]", "lists[2][1]"}, {"maybe_pair.b", "maybe_pair.b"}, {"hex(s)", "hex(s)"}, {"hex(raw)", "hex(raw)"},
	} {
		forDuck, forClickHouse = append(forDuck, spellings[0]), append(forClickHouse, spellings[1])
	}
	compare(t, "the rows", duck(selecting(forDuck...)), p.theirs(t, selecting(forClickHouse...), "TSV"))
	want := strings.Join([]string{"DECIMAL(9,2)", "DECIMAL(38,10)", "MAP(VARCHAR, UTINYINT)", "TIMESTAMP WITH TIME ZONE", "VARCHAR", "BLOB\n"}, "\t")
	compare(t, "the types", duck("SELECT typeof(d9), typeof(d38), typeof(map), typeof(maybe_at), typeof(s), typeof(raw) FROM t LIMIT 1"), []byte(want))
}
