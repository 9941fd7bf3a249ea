package mergetree

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/base/lock"
	"github.com/mergetree/mergetree/internal/session"
)

func init() { sql.Register("mergetree", Driver{}) }

// Driver is the driver that is registered as "mergetree".
type Driver struct{}

var (
	_ driver.DriverContext = Driver{}
	_ io.Closer            = (*connector)(nil)
)

// OpenConnector checks a DSN. The data is first looked at by a query or by Ping.
func (Driver) OpenConnector(dsn string) (driver.Connector, error) {
	config, err := ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	return NewConnector(config)
}

// Open returns a connection that shares no caches or workers with others. sql.Open does not use it.
func (d Driver) Open(dsn string) (driver.Conn, error) {
	own, err := d.OpenConnector(dsn)
	if err != nil {
		return nil, err
	}
	c, err := own.Connect(context.Background())
	if err == nil {
		c.(*conn).owner = own.(*connector)
	}
	return c, err
}

// NewConnector returns a connector for sql.OpenDB. Its connections share their caches,
// workers and memory budget, which closing the sql.DB releases.
func NewConnector(config Config) (driver.Connector, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	return &connector{options: options, widenIntegers: config.WidenIntegers || config.Dialect == "mysql"}, nil
}

type connector struct {
	options       session.Options
	widenIntegers bool

	mu     lock.Mutex
	source *session.Instance // nil until it has been opened
	closed bool
}

func (*connector) Driver() driver.Driver { return Driver{} }

func (c *connector) Connect(ctx context.Context) (_ driver.Conn, err error) {
	if err := c.mu.Lock(ctx); err != nil {
		return nil, err
	}
	defer c.mu.Unlock()
	switch {
	case c.closed:
		err = errors.New("the connector is closed")
	case ctx.Err() != nil:
		err = ctx.Err()
	case c.source == nil:
		c.source, err = session.Open(ctx, c.options)
	}
	if err != nil {
		return nil, err
	}
	return &conn{session: c.source.NewSession(ctx), widenIntegers: c.widenIntegers}, nil
}

func (c *connector) Close() error {
	c.mu.MustLock()
	defer c.mu.Unlock()
	if c.closed = true; c.source != nil {
		c.source.Close()
	}
	return nil
}
