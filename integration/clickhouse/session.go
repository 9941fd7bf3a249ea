// Package clickhouse runs real ClickHouse 26.7 in this process, without cgo, as the reference
// for formats and answers. The engine is chDB's libchdb.so: the file that the variable
// MERGETREE_CLICKHOUSE_LIB names, or else one that npm installs in the user's cache on first use.
//
// The server's time zone is UTC. A process can have one directory open at a time.
package clickhouse

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"unsafe"
)

var (
	errBusy   = errors.New("ClickHouse has another directory open in this process")
	errClosed = errors.New("the ClickHouse session is closed")

	busy atomic.Bool
)

// An Error is ClickHouse's refusal of a statement.
type Error struct {
	Code    string // such as UNKNOWN_TABLE; empty if the message names none
	Message string
}

func (e *Error) Error() string { return e.Message }

var errorCode = regexp.MustCompile(`\. \(([A-Z][A-Z0-9_]+)\)`)

func newError(message string) *Error {
	e := &Error{Message: message}
	if codes := errorCode.FindAllStringSubmatch(message, -1); codes != nil {
		e.Code = codes[len(codes)-1][1]
	}
	return e
}

// A Session is an open data directory. Its methods are safe for concurrent use and run in turn.
type Session struct {
	lib  *library
	conn *uintptr // used on the library's thread only
}

// Open starts ClickHouse on dir, which it creates, writes to and may merge parts in.
// The options are those of clickhouse-local, such as --config-file=PATH or --max_threads=1.
func Open(dir string, options ...string) (*Session, error) {
	lib, err := loadLibrary()
	if err != nil {
		return nil, fmt.Errorf("loading ClickHouse: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	var argv []*byte
	for _, arg := range append([]string{"clickhouse", "--path=" + dir}, options...) {
		argv = append(argv, &append([]byte(arg), 0)[0])
	}
	if !busy.CompareAndSwap(false, true) {
		return nil, errBusy
	}
	s := &Session{lib: lib}
	lib.do(func() { s.conn = lib.connect(int32(len(argv)), &argv[0]) })
	if s.conn == nil {
		busy.Store(false)
		return nil, fmt.Errorf("ClickHouse could not open %s", dir)
	}
	return s, nil
}

// Query runs one or more statements and returns their output in the named format.
// If ClickHouse refuses one, the error is an *Error.
func (s *Session) Query(sql, format string) (output []byte, err error) {
	s.lib.do(func() {
		if s.conn == nil {
			err = errClosed
		} else if output, err = s.query(sql, format); err != nil {
			// chDB keeps what a failed query had written and hands it to the next one.
			_, _ = s.query("SELECT 1", "TSV")
		}
	})
	return output, err
}

func (s *Session) query(sql, format string) ([]byte, error) {
	result := s.lib.query(*s.conn, sql, uintptr(len(sql)), format, uintptr(len(format)))
	defer s.lib.destroyResult(result)
	if message := s.lib.resultError(result); message != "" {
		return nil, newError(message)
	}
	return bytes.Clone(unsafe.Slice(s.lib.resultBuffer(result), s.lib.resultLength(result))), nil
}

// Close shuts ClickHouse down, which deletes outdated parts. A second Close does nothing.
func (s *Session) Close() {
	s.lib.do(func() {
		if s.conn != nil {
			s.lib.closeConn(s.conn)
			s.conn = nil
			busy.Store(false)
		}
	})
}
