package native

import (
	"bytes"
	"context"
	"database/sql"
	"net"
	"sync"
	"time"
)

// A pipe is the client's end of a connection. It needs no goroutine: the client writes a whole request
// before it reads, so each Read has the server make its next packet. A failed query fails that Read
// in place of sending an exception, which keeps the kind of the error for errors.Is.
type pipe struct {
	requests lockedBuffer
	ctx      context.Context // of every query; it ends when the pipe is closed
	cancel   context.CancelFunc

	reading sync.Mutex
	server  *server
	unread  []byte
}

func dial(ctx context.Context, db *sql.DB) (net.Conn, error) {
	p := &pipe{}
	var err error
	if p.server, err = newServer(ctx, db, &p.requests); err != nil {
		return nil, err
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p, nil
}

func (p *pipe) Write(data []byte) (int, error) { return p.requests.Write(data) }

func (p *pipe) Read(dst []byte) (n int, err error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	if p.ctx.Err() != nil {
		return 0, net.ErrClosed
	}
	if len(p.unread) == 0 {
		if p.unread, err = p.server.reply(p.ctx); err != nil {
			p.server.close() // the client drops a connection that fails, and does not always close it
			return 0, err
		}
	}
	n = copy(dst, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// Close is also how the client cancels a query, while another goroutine waits in Read.
func (p *pipe) Close() error {
	p.cancel()
	p.reading.Lock()
	defer p.reading.Unlock()
	p.server.close()
	return nil
}

// Deadlines guard against a silent peer, and there is none. The client watches its context by itself.

func (*pipe) SetDeadline(time.Time) error      { return nil }
func (*pipe) SetReadDeadline(time.Time) error  { return nil }
func (*pipe) SetWriteDeadline(time.Time) error { return nil }

func (*pipe) LocalAddr() net.Addr  { return address{} }
func (*pipe) RemoteAddr() net.Addr { return address{} }

type address struct{}

func (address) Network() string { return "memory" }
func (address) String() string  { return serverName }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) Read(dst []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Read(dst)
}
