package mergetreetest_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mergetree/mergetree/mergetreetest"
)

// folderOf takes names and contents by turns.
func folderOf(files ...string) fstest.MapFS {
	folder := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		folder[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return folder
}

const stepsTable = "CREATE TABLE steps (n UInt8, s String) ENGINE = MergeTree ORDER BY n"

func TestMigrationsRunUpwardsByNumber(t *testing.T) {
	t.Setenv("STEP", "second")
	for form, folder := range map[string]fstest.MapFS{
		"golang-migrate": folderOf(
			"2_create.up.sql", stepsTable+";\nINSERT INTO steps VALUES (1, 'first')", "2_create.down.sql", "DROP TABLE steps",
			"10_fill.up.sql", "\uFEFFINSERT INTO steps SELECT max(n) + 1, 'second; $STEP' FROM steps\r\n", "11_empty.up.sql", "",
			"README.md", "no SQL", "schema.sql", "no migration", "embed.go", "package migrations"),
		"goose": folderOf(
			"002_create.sql", "-- steps\n-- +goose NO TRANSACTION\n-- +goose Up\n-- +goose StatementBegin\n"+stepsTable+
				"\n-- +goose StatementEnd\nINSERT INTO steps VALUES (1, 'first');\n-- +goose Down\nDROP TABLE steps;",
			"10_fill.sql", "--+goose up\r\n-- +goose ENVSUB ON\r\nINSERT INTO steps SELECT max(n) + ${UNSET:-1}, '${STEP}; $$STEP' FROM steps;\r\n"),
	} {
		t.Run(form, func(t *testing.T) {
			expectRows(t, mergetreetest.Open(t, "", mergetreetest.Migrations(folder)), "SELECT * FROM steps ORDER BY n", "[(1,'first'),(2,'second; $STEP')]")
		})
	}
}

func TestMigrationsNameWhatIsWrong(t *testing.T) {
	for want, folder := range map[string]fstest.MapFS{
		"01_b.up.sql and 1_a.up.sql are both migration 1": folderOf("1_a.up.sql", "", "01_b.up.sql", ""),
		"2_b.sql: line 4: INSERT INTO stops":              folderOf("1_a.up.sql", stepsTable, "2_b.sql", "\n-- +goose Up\n\nINSERT INTO stops VALUES (1);"),
		"1_a.sql: line 1: goose's":                        folderOf("1_a.sql", stepsTable),
		`1_a.sql: line 2: the annotation "Dwon"`:          folderOf("1_a.sql", "-- +goose Up\n-- +goose Dwon"),
		"1_a.sql: a StatementBegin has no":                folderOf("1_a.sql", "-- +goose Up\n-- +goose StatementBegin"),
		"1-a.up.sql: its name does not begin":             folderOf("1-a.up.sql", stepsTable),
		"2_b.go: a migration in Go":                       folderOf("1_a.up.sql", stepsTable, "2_b.go", ""),
		"if they are in migrations":                       folderOf("migrations/1_a.up.sql", stepsTable),
	} {
		if got := failureOf(func(t testing.TB) { mergetreetest.Open(t, "", mergetreetest.Migrations(folder)) }); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
