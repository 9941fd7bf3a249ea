package integration_test

import (
	"flag"
	"os"
	"testing"

	"github.com/mergetree/mergetree/integration/clickhouse"
	"github.com/mergetree/mergetree/internal/testkit/joingraph"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/mergetreetest"
)

var graphs = flag.Uint64("graphs", 100, "how many random join graphs to put to ClickHouse")

func TestJoinGraphsAgainstClickHouse(t *testing.T) {
	db := sqltest.OpenFS(t, os.DirFS(mergetreetest.Dir(t, joingraph.Script())))
	server, err := clickhouse.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if _, err := server.Query(joingraph.Script(), "Null"); err != nil {
		t.Fatal(err)
	}
	refused := uint64(0)
	for seed := range *graphs {
		query := joingraph.New(seed)
		want, err := server.Query(query.Written(), "TSV")
		if err != nil {
			refused++
			continue
		}
		if got, _, err := db.Run(query.Written(), "TSV"); err != nil || string(got) != string(want) {
			t.Errorf("seed %d: %s\ngot %q, %v\nwant %q", seed, query.Written(), got, err, want)
		}
	}
	if refused > *graphs/4 {
		t.Errorf("ClickHouse refused %d of %d queries", refused, *graphs)
	}
}
