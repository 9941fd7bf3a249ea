// Command bench times mergetree beside real ClickHouse on the same files, and prints the
// figures of docs/performance.md. It makes its data on first use.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mergetree/mergetree/integration/clickhouse"
)

//go:embed data.sql
var dataScript string

//go:embed star.sql
var starScript string

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir()
	dir := flag.String("data", filepath.Join(cache, "mergetree", "bench"), "where the data is kept")
	runs := flag.Int("runs", 7, "how often each side runs a query; its best run counts")
	chart := flag.String("chart", "", "write a chart of the ratios to this SVG file")
	export := flag.Bool("export", false, "measure only the export to Parquet")
	child := flag.String("peak-of", "", "for bench itself: print the memory that mergetree or clickhouse needs for the query in the argument")
	flag.Parse()
	var err error
	if *child != "" {
		err = printPeak(*child, *dir, flag.Arg(0), *export)
	} else if err = makeData(*dir); err == nil {
		err = report(*dir, *runs, *chart, *export)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func makeData(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	log.Printf("making the data in %s", dir)
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.MkdirAll(partial, 0o755)); err != nil {
		return err
	}
	server, err := clickhouse.Open(partial)
	if err != nil {
		return err
	}
	for table, rows := range map[string]int{"requests": 10_000_000, "tenth": 1_000_000} {
		if err == nil {
			_, err = server.Query(strings.NewReplacer("{table}", table, "{rows}", fmt.Sprint(rows)).Replace(dataScript), "Null")
		}
	}
	if err == nil {
		_, err = server.Query(starScript, "Null")
	}
	if server.Close(); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}
