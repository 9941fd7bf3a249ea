package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

const (
	defaultTimeout = 30 * time.Second
	// Attempts is how often a request is made before its failure counts.
	Attempts = 8
	// maxIdle is above the fetches that queries have in flight, so that none waits for a new handshake.
	maxIdle = 256
)

// A Connection carries the requests of one bucket.
type Connection struct {
	Transport *http.Transport
	// Redirect is the CheckRedirect of an [http.Client]. By default none is followed.
	Redirect func(*http.Request, []*http.Request) error
	timeout  time.Duration
}

// Connect returns a Connection whose requests fail once the store has been silent for timeout.
func Connect(timeout time.Duration) *Connection {
	timeout = cmp.Or(timeout, defaultTimeout)
	dialer := net.Dialer{Timeout: timeout}
	return &Connection{
		timeout:  timeout,
		Redirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// A dialer of our own also leaves HTTP/2 off, which would put all fetches on one TCP connection.
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: maxIdle,
			DisableCompression:  true, // ranges count the stored bytes
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dialer.DialContext(ctx, network, address)
				if err != nil {
					return nil, err
				}
				return watchedConn{conn, timeout}, nil
			},
		},
	}
}

// Do sends a request once. The vendors' clients send theirs through it too.
func (c *Connection) Do(request *http.Request) (*http.Response, error) {
	return (&http.Client{Transport: c.Transport, CheckRedirect: c.Redirect}).Do(request)
}

// Fetch sends a request once, and turns a status other than 200 and 206 into a [StatusError].
func (c *Connection) Fetch(request *http.Request) (*http.Response, error) {
	response, err := c.Do(request)
	if err == nil && response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		discard(response.Body)
		return nil, &StatusError{Status: response.StatusCode}
	}
	return response, err
}

// MinPause is the longest wait after a first failure. It doubles up to MaxPause.
func (c *Connection) MinPause() time.Duration { return c.timeout / 300 }

// MaxPause is the longest wait between two attempts.
func (c *Connection) MaxPause() time.Duration { return c.timeout / 6 }

// Pause returns the wait after so many failures, which varies so that fetches do not return at once.
func (c *Connection) Pause(failures int) time.Duration {
	longest := min(c.MinPause()<<(failures-1), c.MaxPause())
	return longest - rand.N(longest/2+1)
}

func (c *Connection) wait(ctx context.Context, failures int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(c.Pause(failures)):
		return nil
	}
}

// Retry repeats an attempt whose failure may pass. It is for the stores that have no client to do so.
func (c *Connection) Retry(ctx context.Context, attempt func() error) error {
	for failures := 1; ; failures++ {
		err := attempt()
		if err == nil || failures == Attempts || !MayPass(err) {
			return err
		}
		if err := c.wait(ctx, failures); err != nil {
			return err
		}
	}
}

// A watchedConn bounds each silence, and not a whole request, which may be long and healthy.
type watchedConn struct {
	net.Conn
	timeout time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// Write also moves the deadline of the Read that has waited since the connection fell idle.
func (c watchedConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
