// Package migrations_test runs the real migration tools against a fixture.
package migrations_test

import (
	"database/sql"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database/clickhouse"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/pressly/goose/v3"

	"github.com/mergetree/mergetree/mergetreetest"
)

// steps are migrations, each with the columns and rows that there are after it.
var steps = []struct{ up, down, state string }{
	{state: "[] []"},
	{
		"CREATE TABLE users (id UInt64, name String) ENGINE = MergeTree ORDER BY id;\nINSERT INTO users VALUES (1, 'ann');",
		"DROP TABLE users;",
		"['users.id','users.name'] [('users',1)]",
	},
	{
		"ALTER TABLE users ADD COLUMN age UInt8 DEFAULT 30;\nALTER TABLE users RENAME COLUMN name TO login;",
		"ALTER TABLE users RENAME COLUMN login TO name;\nALTER TABLE users DROP COLUMN age;",
		"['users.age','users.id','users.login'] [('users',1)]",
	},
	{
		"SET flatten_nested = 0;\nCREATE TABLE visits (n Nested(page String)) ENGINE = MergeTree ORDER BY ();\nINSERT INTO users (id) VALUES (2);",
		"DROP TABLE visits;\nDELETE FROM users WHERE id = 2;\nOPTIMIZE TABLE users FINAL;",
		"['users.age','users.id','users.login','visits.n'] [('users',2)]",
	},
}

func folders() (golangMigrate, gooseForm fstest.MapFS) {
	golangMigrate, gooseForm = fstest.MapFS{}, fstest.MapFS{}
	for i, step := range steps[1:] {
		name := fmt.Sprintf("%d_step", i+1)
		golangMigrate[name+".up.sql"] = &fstest.MapFile{Data: []byte(step.up)}
		golangMigrate[name+".down.sql"] = &fstest.MapFile{Data: []byte(step.down)}
		gooseForm[name+".sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + step.up + "\n-- +goose Down\n" + step.down)}
	}
	return golangMigrate, gooseForm
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectStep(t *testing.T, db *sql.DB, step int) {
	t.Helper()
	const ours = "database = currentDatabase() AND table IN ('users', 'visits')"
	var state string
	check(t, db.QueryRow(`SELECT concat(
		(SELECT toString(arraySort(groupArray(table || '.' || name))) FROM system.columns WHERE `+ours+`), ' ',
		(SELECT toString(groupArray((table, n))) FROM (SELECT table, sum(rows) AS n FROM system.parts WHERE active AND `+ours+` GROUP BY table)))`,
	).Scan(&state))
	if state != steps[step].state {
		t.Errorf("at step %d there is %s, want %s", step, state, steps[step].state)
	}
}

// walk goes all the way up, down one step at a time, and up again.
func walk(t *testing.T, db *sql.DB, up, down func() error, version func() int) {
	last := len(steps) - 1
	expect := func(step int) {
		expectStep(t, db, step)
		if got := version(); got != step {
			t.Errorf("at step %d the version is %d", step, got)
		}
	}
	check(t, up())
	for step := last; step > 0; step-- {
		expect(step)
		check(t, down())
	}
	expect(0)
	check(t, up())
	expect(last)
}

func TestGolangMigrate(t *testing.T) {
	folder, _ := folders()
	for name, config := range map[string]clickhouse.Config{
		"TinyLog":    {},
		"Replicated": {ClusterName: "main", MigrationsTableEngine: "ReplicatedMergeTree"},
	} {
		t.Run(name, func(t *testing.T) {
			db := mergetreetest.Open(t, "")
			source, err := iofs.New(folder, ".")
			check(t, err)
			config.MultiStatementEnabled = true
			target, err := clickhouse.WithInstance(db, &config)
			check(t, err)
			m, err := migrate.NewWithInstance("iofs", source, "clickhouse", target)
			check(t, err)
			walk(t, db, m.Up, func() error { return m.Steps(-1) }, func() int {
				version, dirty, err := target.Version()
				if check(t, err); dirty {
					t.Error("the version is dirty")
				}
				return max(version, 0)
			})
			check(t, m.Drop())
			expectStep(t, db, 0)
		})
	}
}

func TestGoose(t *testing.T) {
	_, folder := folders()
	db, ctx := mergetreetest.Open(t, ""), t.Context()
	provider, err := goose.NewProvider(goose.DialectClickHouse, db, folder)
	check(t, err)
	up := func() error {
		_, err := provider.Up(ctx)
		return err
	}
	down := func() error {
		_, err := provider.Down(ctx)
		return err
	}
	walk(t, db, up, down, func() int {
		version, err := provider.GetDBVersion(ctx)
		check(t, err)
		return int(version)
	})
}

func TestGoosesFunctions(t *testing.T) {
	_, folder := folders()
	db := mergetreetest.Open(t, "")
	goose.SetBaseFS(folder)
	goose.SetLogger(goose.NopLogger())
	check(t, goose.SetDialect("clickhouse"))
	walk(t, db, func() error { return goose.Up(db, ".") }, func() error { return goose.Down(db, ".") }, func() int {
		version, err := goose.GetDBVersion(db)
		check(t, err)
		return int(version)
	})
}

func TestTheOptionEndsWhereTheToolsDo(t *testing.T) {
	golangMigrate, gooseForm := folders()
	for _, folder := range []fstest.MapFS{golangMigrate, gooseForm} {
		expectStep(t, mergetreetest.Open(t, "", mergetreetest.Migrations(folder)), len(steps)-1)
	}
}
