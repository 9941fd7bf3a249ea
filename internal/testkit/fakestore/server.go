// Package fakestore serves an [fs.FS] on loopback as an object store, with delays and faults on demand.
// It speaks as much of S3, Google's JSON API, Azure and plain HTTP as the clients under store/ use.
package fakestore

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// A Fault is what befalls one request.
type Fault int

// The faults. A client must outlast those up to ShortRange if they pass.
const (
	None        Fault = iota
	Throttle          // 503, or Google's 429
	Fail              // 500
	Hangup            // the connection closes without an answer
	Silence           // no answer comes
	Cut               // the connection closes after half of the body
	Stall             // half of the body comes, and then nothing
	IgnoreRange       // the whole object comes
	ShortRange        // half of the range comes, and the header says so
	WrongRange        // the range begins a byte late, and the header says so
	Deny              // 403
	Expire            // the credentials have expired
	Archive           // the object is in an archive tier
	Encode            // the answer says that it is in gzip
	WebPage           // a proxy's page comes, with status 200
	Blank             // nothing comes, with status 200
)

// A Server answers on loopback until its test ends, which fails if a client tries to write.
type Server struct {
	URL string

	t       testing.TB
	handler http.Handler

	mu       sync.Mutex
	delay    time.Duration
	faults   func(n int, r *http.Request) Fault
	requests int
	bytes    int64
	opened   int
}

// Wrap serves any handler with delays and faults, such as a proxy for a real store.
func Wrap(t testing.TB, handler http.Handler) *Server {
	s := &Server{t: t, handler: handler}
	server := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if state == http.StateNew {
			s.opened++
		}
	}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// SetDelay makes each request wait.
func (s *Server) SetDelay(delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = delay
}

// SetFaults lets choose say what befalls each request, and counts them from 0 again. It is called
// for one request at a time.
func (s *Server) SetFaults(choose func(n int, r *http.Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.requests, s.bytes = choose, 0, 0
}

// First returns a choice for [Server.SetFaults] of one fault for the first requests.
func First(requests int, fault Fault) func(int, *http.Request) Fault {
	return func(n int, _ *http.Request) Fault {
		if n < requests {
			return fault
		}
		return None
	}
}

// Counts returns the requests, the bytes of their answers, and the connections that were opened.
func (s *Server) Counts() (requests int, bytes int64, connections int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests, s.bytes, s.opened
}

func (s *Server) next(r *http.Request) (fault Fault, delay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.faults != nil {
		fault = s.faults(s.requests, r)
	}
	s.requests++
	return fault, s.delay
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		s.t.Errorf("the store was sent %s %s", r.Method, r.URL.Path)
	}
	fault, delay := s.next(r)
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
		return
	}
	answer := httptest.NewRecorder()
	s.answer(answer, r, fault)
	body := answer.Body.Bytes()
	maps.Copy(w.Header(), answer.Header())
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(answer.Code)
	if fault == Cut || fault == Stall {
		body = body[:len(body)/2]
	}
	s.mu.Lock()
	s.bytes += int64(len(body))
	s.mu.Unlock()
	_, _ = w.Write(body) // the client may have left
	if fault == Stall {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, fault Fault) {
	var first, last int64
	_, err := fmt.Sscanf(cmp.Or(r.Header.Get("X-Ms-Range"), r.Header.Get("Range")), "bytes=%d-%d", &first, &last)
	setRange := func(first, last int64) {
		if r.Header.Del("X-Ms-Range"); err == nil {
			r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, last))
		}
	}
	switch setRange(first, last); fault {
	case Throttle, Fail, Deny, Expire, Archive:
		protocolOf(r).refuse(w, fault)
		return
	case Silence:
		<-r.Context().Done()
		fallthrough
	case Hangup:
		panic(http.ErrAbortHandler)
	case WebPage:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body>Please sign in</body></html>")
		return
	case Blank:
		return
	case IgnoreRange:
		r.Header.Del("Range")
	case ShortRange:
		setRange(first, (first+last)/2)
	case WrongRange:
		setRange(first+1, last+1)
	case Encode:
		defer w.Header().Set("Content-Encoding", "gzip")
	}
	s.handler.ServeHTTP(w, r)
}
