package writer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergetree/mergetree/internal/testkit/golden"
	"github.com/mergetree/mergetree/internal/testkit/sqltest"
	"github.com/mergetree/mergetree/internal/writer"
)

// ClickHouse ran the same statements. Those that it refused must fail here, in whatever words.
// Queries see only the directory.
func TestStatementsDoWhatClickHousesDo(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.answers")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			answers, err := golden.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			d, err := writer.New()
			if err != nil {
				t.Fatal(err)
			}
			defer d.Close()
			db := sqltest.OpenFS(t, d.Files())
			for _, c := range answers.Cases {
				var output []byte
				verb, _, _ := strings.Cut(c.Query, " ")
				if verb == "SELECT" || verb == "SHOW" || verb == "USE" {
					output, _, err = db.Run(c.Query, "TSVWithNamesAndTypes")
				}
				if verb != "SELECT" && verb != "SHOW" {
					output, err = nil, d.Run(c.Query)
				}
				if err != nil && c.Answer.Error != "" && !strings.Contains(err.Error(), "internal error") {
					continue
				}
				if err := c.Compare(output, err); err != nil {
					t.Errorf("%s:%d: %s\n%v", path, c.Line, c.Query, err)
				}
			}
		})
	}
}
