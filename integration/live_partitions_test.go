package integration

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

const (
	setParts = 5
	// setRows is what one set of parts holds, all of one version.
	setRows = setParts * 10
)

// A partitionRace repeats statements that change several parts at once. Partition 1 of the
// table t holds whole sets only, and so many as one of sets says.
type partitionRace struct {
	name       string
	statements []string
	sets       []int
}

const (
	fromOld = "ALTER TABLE default.t ATTACH PARTITION 1 FROM default.old"
	fromNew = "ALTER TABLE default.t ATTACH PARTITION 1 FROM default.new"
)

var (
	replaceInTurn = []string{"ALTER TABLE default.t REPLACE PARTITION 1 FROM default.new", "ALTER TABLE default.t REPLACE PARTITION 1 FROM default.old"}
	moveAndBack   = []string{ // the empty parts that a move leaves would move too, and double each time
		"ALTER TABLE default.t MOVE PARTITION 1 TO TABLE default.other", "TRUNCATE TABLE default.t",
		"ALTER TABLE default.other MOVE PARTITION 1 TO TABLE default.t", "TRUNCATE TABLE default.other",
	}

	partitionRaces = []partitionRace{
		{"replace", replaceInTurn, []int{1}},
		{"replace among inserts", slices.Insert(slices.Clone(replaceInTurn), 1, "INSERT INTO default.t VALUES (2, 0, 0)"), []int{1}},
		{"move", moveAndBack, []int{0, 1}},
		{"attach and drop", []string{fromOld, "ALTER TABLE default.t DROP PARTITION 1", fromNew, "TRUNCATE TABLE default.t", fromOld}, []int{0, 1, 2}},
	}
)

func TestPartitionsChangeAtOnceBesideAServer(t *testing.T) {
	for _, race := range partitionRaces {
		t.Run(race.name, func(t *testing.T) {
			w, db, _ := startServer(t)
			for _, statement := range partitionSetUp() {
				if err := w.exec("%s", statement); err != nil {
					t.Fatal(err)
				}
			}
			ctx, stop := context.WithTimeout(t.Context(), *liveTime/time.Duration(len(partitionRaces)))
			defer stop()
			var reader sync.WaitGroup
			reader.Go(func() {
				defer stop()
				reads := 0
				for ; ctx.Err() == nil; reads++ {
					if err := race.check(db); err != nil {
						t.Error(err)
						return
					}
				}
				t.Logf("%d queries", reads)
			})
			changes := 0
			for ; ctx.Err() == nil; changes++ {
				if err := w.exec("%s", race.statements[changes%len(race.statements)]); err != nil {
					t.Error(err)
					stop()
				}
			}
			reader.Wait()
			t.Logf("%d changes", changes)
		})
	}
}

func partitionSetUp() []string {
	statements := []string{`CREATE TABLE default.t (p UInt8, version UInt8, n UInt32) ENGINE = MergeTree PARTITION BY p ORDER BY n
		SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1, old_parts_lifetime = 0, merge_tree_clear_old_parts_interval_seconds = 0,
		cleanup_delay_period = 1, max_cleanup_delay_period = 1, cleanup_delay_period_random_add = 0,
		parts_to_delay_insert = 1000000, parts_to_throw_insert = 1000000`,
		"CREATE TABLE default.other AS default.t"}
	for version, table := range []string{"old", "new"} {
		statements = append(statements, "CREATE TABLE default."+table+" AS default.t")
		for range setParts {
			statements = append(statements, fmt.Sprintf("INSERT INTO default.%s SELECT 1, %d, number FROM numbers(%d)", table, version, setRows/setParts))
		}
	}
	return append(statements, fromOld)
}

func (r partitionRace) check(db *sql.DB) error {
	var rows, versions int
	var parts string
	err := db.QueryRow("SELECT count(), uniqExact(version), toString(groupUniqArray(_part)) FROM t WHERE p = 1").Scan(&rows, &versions, &parts)
	if err == nil && (rows%setRows != 0 || !slices.Contains(r.sets, rows/setRows) || versions > 1) {
		err = fmt.Errorf("%d rows of %d versions, in %s", rows, versions, parts)
	}
	return err
}
