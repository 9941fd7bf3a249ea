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

// reportMemory shows the three queries for which either side needs most. Each runs in a new process.
func reportMemory(dir string) error {
	if _, err := anonymousKiB(); err != nil {
		fmt.Println("Memory is measured only on Linux.")
		return nil
	}
	type peaks struct {
		name         string
		ours, theirs int
	}
	var all []peaks
	for _, q := range queries {
		ours, err := peakOf("mergetree", dir, q.sql)
		if err != nil {
			return err
		}
		theirs, err := peakOf("clickhouse", dir, q.sql)
		if err != nil {
			return err
		}
		all = append(all, peaks{q.name, ours, theirs})
	}
	slices.SortFunc(all, func(a, b peaks) int { return cmp.Compare(max(b.ours, b.theirs), max(a.ours, a.theirs)) })
	heading("Query", "mergetree, MiB", "ClickHouse, MiB")
	for _, p := range all[:3] {
		fmt.Printf("| %s | %d | %d |\n", p.name, p.ours>>10, p.theirs>>10)
	}
	return nil
}

func peakOf(engine, dir, query string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	command := exec.Command(self, "-peak-of", engine, "-data", dir, query)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}

// printPeak prints by how many KiB a query raises the process's anonymous memory, once the engine is open.
func printPeak(engine, dir, query string) (err error) {
	var c contest
	run := c.ours
	if engine == "clickhouse" {
		run = c.theirs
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
