package mergetreetest_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

// A standIn is the testing.TB of examples, and of tests that expect to be failed.
type standIn struct {
	testing.TB
	cleanups []func()
}

// A failure is the panic with which a standIn stops.
type failure string

func newExampleT() *standIn { return &standIn{} }

func (*standIn) Helper()                           {}
func (*standIn) Fatalf(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }
func (s *standIn) Cleanup(cleanup func())          { s.cleanups = append(s.cleanups, cleanup) }

func (s *standIn) TempDir() string {
	dir, err := os.MkdirTemp("", "mergetreetest")
	if err != nil {
		s.Fatalf("%v", err)
	}
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (s *standIn) finish() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

// failureOf returns the message with which use fails its test, or "".
func failureOf(use func(testing.TB)) (message string) {
	s := &standIn{}
	defer s.finish()
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			message = string(stop)
		default:
			panic(stop)
		}
	}()
	use(s)
	return ""
}
