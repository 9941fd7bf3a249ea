// Package native gives a mergetree database to code that uses clickhouse-go's own [driver.Conn].
//
//	conn, err := native.Open("/var/lib/clickhouse?database=logs")
//	err = conn.Select(ctx, &events, "SELECT * FROM events WHERE id = @id", clickhouse.Named("id", 7))
//
// The connection is clickhouse-go's. It speaks ClickHouse's native protocol to mergetree in memory,
// with no socket, so it binds arguments and scans values exactly as it does for a server.
//
// This is a module of its own, so that the driver's other users do not inherit clickhouse-go.
package native

import (
	"context"
	"database/sql"
	"errors"
	"net"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	_ "github.com/mergetree/mergetree" // the driver
)

// Open takes the DSN of the mergetree driver. The data is first looked at by a query or by Ping.
func Open(dsn string) (driver.Conn, error) {
	db, err := sql.Open("mergetree", dsn)
	if err != nil {
		return nil, err
	}
	conn, err := OpenDB(db, nil)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return owner{conn, db}, nil
}

// OpenDB uses a database that the mergetree driver has opened, such as a fixture of package
// mergetreetest. Closing the connection leaves db open.
//
// The options may be nil. Their Auth.Database, Settings, MaxOpenConns, MaxIdleConns and
// BlockBufferSize count; the rest, such as addresses and credentials, are ignored.
func OpenDB(db *sql.DB, options *clickhouse.Options) (driver.Conn, error) {
	if options == nil {
		options = &clickhouse.Options{}
	}
	return clickhouse.Open(&clickhouse.Options{
		Addr:            []string{serverName},
		DialContext:     func(ctx context.Context, _ string) (net.Conn, error) { return dial(ctx, db) },
		Auth:            clickhouse.Auth{Database: options.Auth.Database},
		Settings:        options.Settings,
		MaxOpenConns:    options.MaxOpenConns,
		MaxIdleConns:    options.MaxIdleConns,
		BlockBufferSize: options.BlockBufferSize,
	})
}

// An owner is a connection that closes its database too.
type owner struct {
	driver.Conn
	db *sql.DB
}

func (o owner) Close() error { return errors.Join(o.Conn.Close(), o.db.Close()) }
