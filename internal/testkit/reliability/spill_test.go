package reliability

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/testkit/fixture"
)

var (
	unusableTemp = flag.String("unusable-temp", "", "a full or read-only directory to spill to")
	gigabytes    = flag.Bool("gigabytes", false, "group and sort 2 GB within 256 MB")
)

// spilling queries hold 100 bytes for each row, and give every number below their count once.
var spilling = map[string]string{
	"group by": "SELECT toUInt64(s) * count() FROM %s GROUP BY s",
	"distinct": "SELECT toUInt64(s) FROM (SELECT DISTINCT s FROM %s)",
	"order by": "SELECT toUInt64(s) FROM %s ORDER BY s",
}

const fewRows = 120_000

func spill(db *sql.DB, name string, n int) error {
	input := fmt.Sprintf("(SELECT leftPad(toString(number * 7919 %% %d), 100, '0') AS s FROM numbers(%[1]d))", n)
	rows, err := db.Query(fmt.Sprintf(spilling[name], input))
	if err != nil {
		return err
	}
	defer rows.Close()
	seen, count := make([]uint8, n/8+1), 0
	for i := uint64(0); rows.Next(); count++ {
		if err := rows.Scan(&i); err != nil {
			return err
		}
		if i >= uint64(n) || seen[i/8]>>(i%8)&1 != 0 || name == "order by" && i != uint64(count) {
			return fmt.Errorf("row %d is %d", count, i)
		}
		seen[i/8] |= 1 << (i % 8)
	}
	if rows.Err() == nil && count != n {
		return fmt.Errorf("%d rows of %d", count, n)
	}
	return rows.Err()
}

func openLimited(t *testing.T, data, temp, limit string) *sql.DB {
	return open(t, mergetree.Config{Path: data, TempDir: temp, Settings: map[string]string{"max_memory_usage": limit}})
}

func TestSpillingLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	db := openLimited(t, fixture.Dir(t, partsFixture), temp, "16000000")
	for name := range spilling {
		if err := spill(db, name, fewRows); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 || holds(temp) {
		t.Errorf("files are left or open: %v, %v", left, err)
	}
}

func TestAnUnusableTemporaryDirectoryIsNamed(t *testing.T) {
	data := fixture.Dir(t, partsFixture)
	dirs := []string{filepath.Join(t.TempDir(), "missing"), data}
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(filepath.Join(data, "store"), link) == nil {
		dirs = append(dirs, link)
	}
	if *unusableTemp != "" {
		dirs = append(dirs, *unusableTemp)
	}
	for _, temp := range dirs {
		db := openLimited(t, data, temp, "16000000")
		expect(t, db, "SELECT count() FROM wide", "200")
		for name := range spilling {
			if err := spill(db, name, fewRows); err == nil || !strings.Contains(err.Error(), "temporary directory "+temp) {
				t.Errorf("%s in %s: got %v", name, temp, err)
			}
		}
	}
}

func TestGigabytesFitInTheLimit(t *testing.T) {
	if !*gigabytes || anonymousBytes() == 0 {
		t.Skip("needs -gigabytes, and Linux")
	}
	for name := range spilling {
		t.Run(name, func(t *testing.T) {
			debug.FreeOSMemory()
			db, done, peak := openLimited(t, fixture.Dir(t, partsFixture), t.TempDir(), "256000000"), make(chan error), 0
			go func() { done <- spill(db, name, 20_000_000) }()
			for {
				select {
				case <-time.After(5 * time.Millisecond):
					peak = max(peak, anonymousBytes())
				case err := <-done:
					if t.Logf("%d MB of anonymous memory", peak/1e6); err != nil || peak > 320e6 {
						t.Errorf("want no error and at most 320 MB; got %v", err)
					}
					return
				}
			}
		})
	}
}
