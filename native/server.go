package native

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/session"
)

const (
	serverName = "mergetree"
	// revision is the version of the protocol that the server speaks: the first with parameters.
	revision = int(proto.FeatureParameters)
)

// A server answers the requests of one connection. One goroutine uses it at a time.
type server struct {
	conn     *sql.Conn
	session  *session.Session // conn's, which nothing else uses while conn is held
	requests *proto.Reader

	addendumDue bool          // the client follows the greetings with one more string
	result      *result       // of the query that is running, if one is
	batch       session.Batch // whose blocks are to come, if any are
}

func newServer(ctx context.Context, db *sql.DB, requests io.Reader) (*server, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	s := &server{conn: conn, requests: proto.NewReader(requests)}
	err = conn.Raw(func(raw any) error {
		ours, ok := raw.(interface{ Session() *session.Session })
		if !ok {
			return errors.New("native.OpenDB needs a database that the mergetree driver opened")
		}
		s.session = ours.Session()
		s.session.Reset(ctx)
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return s, nil
}

// close stops the running query, and gives the connection back. It may be called again.
func (s *server) close() {
	if s.result != nil {
		s.result.rows.Close()
		s.result = nil
	}
	// A fixture's pool would keep what USE and SET did. Both calls fail only if conn is closed already.
	_ = s.conn.Raw(func(any) error {
		s.session.Reset(context.Background())
		return nil
	})
	_ = s.conn.Close()
}

// reply returns the next packets for the client.
func (s *server) reply(ctx context.Context) (packets []byte, err error) {
	err = errs.Guard(func() (err error) {
		if s.batch != nil {
			packets, err = s.finishBatch(ctx)
			return err
		}
		if s.result == nil {
			packets, err = s.answerRequest(ctx)
			return err
		}
		var last bool
		if packets, last, err = s.result.next(); last {
			s.result = nil
		}
		return err
	})
	return packets, err
}

func (s *server) answerRequest(ctx context.Context) ([]byte, error) {
	if s.addendumDue {
		s.addendumDue = false
		if _, err := s.requests.Str(); err != nil {
			return nil, err
		}
	}
	code, err := s.requests.UVarInt()
	if err != nil {
		return nil, err
	}
	switch proto.ClientCode(code) {
	case proto.ClientCodeHello:
		return s.greet(ctx)
	case proto.ClientCodePing:
		return []byte{byte(proto.ServerCodePong)}, s.conn.PingContext(ctx)
	case proto.ClientCodeQuery:
		return s.startQuery(ctx)
	}
	return nil, errs.Unsupported("the packet %v of the native protocol", proto.ClientCode(code))
}

func (s *server) greet(ctx context.Context) ([]byte, error) {
	var theirs proto.ClientHello
	if err := theirs.Decode(s.requests); err != nil {
		return nil, err
	}
	if theirs.Database != "" {
		if _, err := s.conn.ExecContext(ctx, "USE "+lex.BackQuote(theirs.Database)); err != nil {
			return nil, err
		}
	}
	ours := proto.ServerHello{Name: serverName, DisplayName: serverName, Revision: revision}
	var version string
	if err := s.conn.QueryRowContext(ctx, "SELECT version(), timezone()").Scan(&version, &ours.Timezone); err != nil {
		return nil, err
	}
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &ours.Major, &ours.Minor, &ours.Patch); err != nil {
		return nil, fmt.Errorf("the version %s: %w", version, err)
	}
	var packet proto.Buffer
	ours.EncodeAware(&packet, revision)
	s.addendumDue = true
	return packet.Buf, nil
}

// startQuery returns the header of the result: a block with no rows.
func (s *server) startQuery(ctx context.Context) ([]byte, error) {
	request, err := readQuery(s.requests)
	if err != nil {
		return nil, err
	}
	statement, err := request.statement(s.session)
	if err != nil {
		return nil, err
	}
	if isBatch(statement.Statement) {
		return s.startBatch(ctx, statement)
	}
	if s.result, err = start(ctx, s.session, statement, request.jsonAsText); err != nil {
		return nil, err
	}
	return emptyPacket(s.result.rows.Header)
}
