package main

import (
	"context"
	"fmt"
	"time"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/cmd/mergetree/internal/terminal"
)

const (
	// patience is how long work may take before its progress is shown.
	patience = 300 * time.Millisecond
	barWidth = 20
)

// withProgress has statements keep the line of status, which the caller must remove.
func (a *app) withProgress(ctx context.Context, label string) context.Context {
	if !a.Err.IsTerminal() {
		return ctx
	}
	start := time.Now()
	return mergetree.WithProgress(ctx, func(p mergetree.Progress) {
		if elapsed := time.Since(start); elapsed > patience {
			a.Status(label + progressLine(p, elapsed))
		}
	})
}

func (a *app) openWithProgress(ctx context.Context, dsn string) (*database, error) {
	defer a.Status("")
	return open(a.withProgress(ctx, "opening: "), dsn)
}

func progressLine(p mergetree.Progress, elapsed time.Duration) string {
	bytes := size(p.Bytes) + " read"
	if p.BytesFetched > 0 {
		bytes = size(p.BytesFetched) + " fetched"
	}
	line := fmt.Sprintf("%s rows, %s, %.1f s", quantity(p.Rows), bytes, elapsed.Seconds())
	if p.Rows >= p.TotalRows { // the end is not known, or what is left is not reading
		return line
	}
	share := float64(p.Rows) / float64(p.TotalRows)
	return fmt.Sprintf("▕%s▏ %2d%%  %s", terminal.Bar(share, barWidth), int(100*share), line)
}

func quantity(n int64) string {
	return scaled(n, 1000, "", " thousand", " million", " billion", " trillion")
}

func size(n int64) string { return scaled(n, 1024, " B", " KiB", " MiB", " GiB", " TiB") }

func scaled(n int64, base float64, units ...string) string {
	x, decimals := float64(n), 0
	for ; x >= base && len(units) > 1; units = units[1:] {
		x, decimals = x/base, 1
	}
	return fmt.Sprintf("%.*f%s", decimals, x, units[0])
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
