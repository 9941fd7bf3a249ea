package clickhouse

import (
	"os"
	"runtime"
	"sync"
)

// A library holds the functions of chDB's C interface.
type library struct {
	connect       func(argc int32, argv **byte) *uintptr
	closeConn     func(conn *uintptr)
	query         func(conn uintptr, sql string, sqlSize uintptr, format string, formatSize uintptr) uintptr
	resultError   func(result uintptr) string
	resultBuffer  func(result uintptr) *byte
	resultLength  func(result uintptr) uintptr
	destroyResult func(result uintptr)

	calls chan func()
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	path, err := libraryPath()
	if err != nil {
		return nil, err
	}
	// ClickHouse takes the server's time zone from the environment.
	if err := os.Setenv("TZ", "UTC"); err != nil {
		return nil, err
	}
	lib := &library{calls: make(chan func())}
	go lib.serve()
	lib.do(func() { err = lib.bind(path) })
	return lib, err
})

// serve makes every call from one thread, because ClickHouse keeps state in thread-local storage.
func (lib *library) serve() {
	runtime.LockOSThread()
	for call := range lib.calls {
		call()
	}
}

// do runs call on the library's thread and waits for it.
func (lib *library) do(call func()) {
	done := make(chan struct{})
	lib.calls <- func() {
		defer close(done)
		call()
	}
	<-done
}
