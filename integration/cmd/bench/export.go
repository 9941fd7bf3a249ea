package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mergetree/mergetree/internal/result/output"
	"github.com/mergetree/mergetree/internal/session"
)

// exports are written to a Parquet file, with each side's default settings.
var exports = []query{{name: "1M rows", sql: "SELECT * FROM tenth"}, {name: "10M rows", sql: "SELECT * FROM requests"}}

func (c *contest) exportPath(engine string) string {
	return filepath.Join(filepath.Dir(c.dir), "export-"+engine+".parquet")
}

// exportOurs writes as the command does, which also waits for the disk. It counts no rows.
func (c *contest) exportOurs(query string) (int, error) {
	ctx := context.Background()
	conn, err := c.db.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	file, err := os.Create(c.exportPath("mergetree"))
	if err != nil {
		return 0, err
	}
	err = conn.Raw(func(conn any) error {
		in := conn.(interface{ Session() *session.Session }).Session()
		parsed, err := in.Parse(query)
		if err == nil {
			_, err = in.Show(ctx, session.Statement{Parsed: parsed}, func(h session.Header) (session.Writer, error) {
				return output.Format("Parquet").NewWriter(nil, file, h.Names, h.Types, h.Options)
			})
		}
		return err
	})
	return 0, errors.Join(err, file.Sync(), file.Close())
}

func (c *contest) exportTheirs(query string) (int, error) {
	_, err := c.server.Query(fmt.Sprintf("INSERT INTO FUNCTION file('%s', Parquet) SETTINGS engine_file_truncate_on_insert = 1 %s",
		c.exportPath("clickhouse"), query), "Null")
	return 0, err
}

func reportExportMemory(dir string) error {
	heading("Export to Parquet", "mergetree, MiB", "ClickHouse, MiB")
	for _, q := range exports {
		p, err := peaksOf(dir, q, "-export")
		if err != nil {
			return err
		}
		p.print()
	}
	return nil
}

func (c *contest) reportExports() error {
	heading("Export to Parquet", "mergetree, ms", "ClickHouse, ms", "Ratio", "Ratio of the files' sizes")
	for _, q := range exports {
		best, err := c.race(false, entry{c.exportOurs, q.sql}, entry{c.exportTheirs, q.sql})
		if err != nil {
			return err
		}
		var sizes [2]float64
		for i, path := range []string{c.exportPath("mergetree"), c.exportPath("clickhouse")} {
			info, err := os.Stat(path)
			if err := errors.Join(err, os.Remove(path)); err != nil {
				return err
			}
			sizes[i] = float64(info.Size())
		}
		fmt.Printf("| %s | %.0f | %.0f | %.2f | %.2f |\n", q.name, milliseconds(best[0]), milliseconds(best[1]), ratio(best[0], best[1]), sizes[0]/sizes[1])
	}
	return nil
}
