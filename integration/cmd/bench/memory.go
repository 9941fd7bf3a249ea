package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// peaks are the KiB that each side needs for a query, in a new process.
type peaks struct {
	name         string
	ours, theirs int
}

func peaksOf(dir string, q query, flags ...string) (p peaks, err error) {
	p.name = q.name
	if p.ours, err = peakOf("mergetree", dir, q.sql, flags); err == nil {
		p.theirs, err = peakOf("clickhouse", dir, q.sql, flags)
	}
	return p, err
}

func (p peaks) print() { fmt.Printf("| %s | %d | %d |\n", p.name, p.ours>>10, p.theirs>>10) }

// reportMemory shows the exports, and the three queries for which either side needs most.
func reportMemory(dir string, onlyExports bool) error {
	if _, err := anonymousKiB(); err != nil {
		fmt.Println("Memory is measured only on Linux.")
		return nil
	}
	if err := reportExportMemory(dir); err != nil || onlyExports {
		return err
	}
	var all []peaks
	for _, q := range queries {
		p, err := peaksOf(dir, q)
		if err != nil {
			return err
		}
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b peaks) int { return cmp.Compare(max(b.ours, b.theirs), max(a.ours, a.theirs)) })
	heading("Query", "mergetree, MiB", "ClickHouse, MiB")
	for _, p := range all[:3] {
		p.print()
	}
	return nil
}

func peakOf(engine, dir, query string, flags []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	command := exec.Command(self, append(flags, "-peak-of", engine, "-data", dir, query)...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}

// printPeak prints by how many KiB a query raises the process's anonymous memory, once the engine is open.
func printPeak(engine, dir, query string, export bool) (err error) {
	c := contest{dir: dir}
	run, theirs := c.ours, c.theirs
	if export {
		run, theirs = c.exportOurs, c.exportTheirs
	}
	if engine == "clickhouse" {
		run = theirs
		if c.server, err = openTheirs(dir); err == nil {
			defer c.server.Close()
		}
	} else {
		c.db, err = openOurs(dir)
	}
	if err != nil {
		return err
	}
	idle, _ := anonymousKiB()
	done := make(chan error)
	go func() {
		_, err := run(query)
		done <- err
	}()
	for peak := idle; ; {
		now, _ := anonymousKiB()
		peak = max(peak, now)
		select {
		case err := <-done:
			fmt.Println(peak - idle)
			return err
		case <-time.After(time.Millisecond):
		}
	}
}

func anonymousKiB() (kib int, err error) {
	status, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, rest, _ := strings.Cut(string(status), "RssAnon:")
		_, err = fmt.Sscan(rest, &kib)
	}
	return kib, err
}
