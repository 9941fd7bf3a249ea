package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func report(dir string, runs int, chart string, onlyExports bool) (err error) {
	fmt.Printf("%s, %d cores, kernels at level %s.\n", runtime.Version(), runtime.NumCPU(), simd.Current())
	// First, since only one ClickHouse at a time can have the directory open.
	if err := reportMemory(dir, onlyExports); err != nil {
		return err
	}
	c := &contest{dir: dir, runs: runs}
	if c.db, err = openOurs(dir); err != nil {
		return err
	}
	defer c.db.Close()
	if c.server, err = openTheirs(dir); err != nil {
		return err
	}
	defer c.server.Close()
	if err := c.reportExports(); err != nil || onlyExports {
		return err
	}
	ratios, err := c.reportTimes(queries)
	if err == nil && chart != "" {
		err = writeChart(chart, ratios)
	}
	for _, section := range []func() error{c.reportJoins, c.reportScaling, c.reportLookUps} {
		if err == nil {
			err = section()
		}
	}
	return err
}

func heading(columns ...string) {
	fmt.Printf("\n| %s |\n|---%s|\n", strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)-1))
}

func (c *contest) reportTimes(queries []query) (ratios []float64, err error) {
	heading("Query", "mergetree, ms", "ClickHouse, ms", "Ratio")
	for _, q := range queries {
		best, err := c.race(true, entry{c.ours, q.sql}, entry{c.theirs, q.sql})
		if err != nil {
			return nil, err
		}
		ratios = append(ratios, ratio(best[0], best[1]))
		fmt.Printf("| %s | %.1f | %.1f | %.2f |\n", q.name, milliseconds(best[0]), milliseconds(best[1]), ratio(best[0], best[1]))
	}
	fmt.Printf("| **geometric mean** | | | **%.2f** |\n", geometricMean(ratios))
	return ratios, nil
}

// onTenth turns a query to the table of one million rows in one part.
func onTenth(query string) string { return strings.ReplaceAll(query, "requests", "tenth") }

// A trial is a query on some number of threads.
type trial struct {
	threads int
	query   string
}

// scale returns our best time in each trial. It confines the garbage collector too, which would otherwise
// work on a spare core. That empties the runtime's pools, so the trials take turns in blocks of runs.
func (c *contest) scale(trials ...trial) ([]time.Duration, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	block, best := contest{db: c.db, runs: 3}, make([]time.Duration, len(trials))
	for turn := range (c.runs + 1) / 2 {
		for i, t := range trials {
			runtime.GOMAXPROCS(t.threads)
			times, err := block.race(false, entry{c.ours, fmt.Sprintf("%s SETTINGS max_threads = %d", t.query, t.threads)})
			if err != nil {
				return nil, err
			}
			if turn == 0 || times[0] < best[i] {
				best[i] = times[0]
			}
		}
	}
	return best, nil
}

func (c *contest) reportScaling() error {
	heading("Query", "One thread over two", "10M rows over 1M")
	for _, q := range queries {
		if !q.parallel && !q.scan {
			continue
		}
		best, err := c.scale(trial{1, q.sql}, trial{2, q.sql}, trial{2, onTenth(q.sql)})
		if err != nil {
			return err
		}
		growth := ""
		if q.scan {
			growth = fmt.Sprintf("%.1f", ratio(best[1], best[2]))
		}
		fmt.Printf("| %s | %.2f | %s |\n", q.name, ratio(best[0], best[1]), growth)
	}
	return nil
}

func (c *contest) reportLookUps() error {
	inOne, err := c.preparedLookUp("tenth")
	if err != nil {
		return err
	}
	inFour, err := c.preparedLookUp("requests")
	if err != nil {
		return err
	}
	const needle = "SELECT url FROM requests WHERE request_id = cityHash64(toUInt64(4242424))"
	scanned, err := c.race(false, entry{c.ours, needle})
	if err != nil {
		return err
	}
	if _, err := c.db.Exec("CREATE TEMPORARY INDEX by_request ON requests (request_id)"); err != nil {
		return err
	}
	indexed, err := c.race(false, entry{c.ours, needle})
	if err != nil {
		return err
	}
	first, err := c.firstLookUp()
	if err != nil {
		return err
	}
	heading("Look-up", "Time")
	fmt.Printf("| by primary key, the first after sql.Open, in 10M rows in four parts | %.1f ms |\n", milliseconds(first))
	fmt.Printf("| by primary key, prepared, in 1M rows in one part | %d µs |\n", inOne.Microseconds())
	fmt.Printf("| the same in 10M rows in four parts | %d µs |\n", inFour.Microseconds())
	fmt.Printf("| by another column, scanning | %.1f ms |\n", milliseconds(scanned[0]))
	fmt.Printf("| the same with a temporary index | %.2f ms, %.0f times faster |\n", milliseconds(indexed[0]), ratio(scanned[0], indexed[0]))
	return nil
}

// firstLookUp returns the median time from opening the directory to the first row, with no metadata cached.
func (c *contest) firstLookUp() (time.Duration, error) {
	times := make([]time.Duration, c.runs)
	for i := range times {
		start := time.Now()
		db, err := openOurs(c.dir)
		if err != nil {
			return 0, err
		}
		_, err = (&contest{db: db}).ours("SELECT status FROM requests WHERE tenant = 42 AND at = '2025-03-10 12:00:00'")
		times[i] = time.Since(start)
		if err := errors.Join(err, db.Close()); err != nil {
			return 0, err
		}
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

// preparedLookUp returns the median time over random keys.
func (c *contest) preparedLookUp(table string) (time.Duration, error) {
	rows, err := c.db.Query("SELECT tenant, at FROM " + table + " ORDER BY request_id LIMIT 5000")
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	statement, err := c.db.Prepare("SELECT status FROM " + table + " WHERE tenant = ? AND at = ?")
	if err != nil {
		return 0, err
	}
	defer statement.Close()
	var times []time.Duration
	for rows.Next() {
		var tenant uint32
		var at time.Time
		var status uint16
		if err := rows.Scan(&tenant, &at); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := statement.QueryRow(tenant, at).Scan(&status); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], rows.Err()
}
