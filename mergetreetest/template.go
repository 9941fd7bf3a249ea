package mergetreetest

import (
	"database/sql"
	"sync"
	"testing"

	"github.com/mergetree/mergetree/internal/writer"
)

// A Template is a fixture that is made once, and of which each test gets a copy:
//
//	var schema = mergetreetest.NewTemplate("", mergetreetest.Migrations(os.DirFS("../migrations")))
//
//	func TestSignUp(t *testing.T) {
//		t.Parallel()
//		db := schema.Open(t)
//	}
//
// It keeps its files in memory, so it needs no closing.
type Template struct {
	original func() (*writer.Directory, error)
}

// NewTemplate takes what Open takes. The first test that uses the template runs the script and the
// options, and if they fail, so does every such test.
func NewTemplate(script string, options ...Option) *Template {
	return &Template{sync.OnceValues(func() (*writer.Directory, error) {
		d, err := build(writer.New, afterScript(script, options))
		if err == nil {
			d.Close()
		}
		return d, err
	})}
}

// Open returns a copy of the template, to which it has applied the options.
func (tp *Template) Open(t testing.TB, options ...Option) *sql.DB {
	t.Helper()
	return connect(t, tp.copy, options)
}

// Dir is Open, but writes a data directory and returns its path.
func (tp *Template) Dir(t testing.TB, options ...Option) string {
	t.Helper()
	return save(t, tp.copy, options)
}

func (tp *Template) copy() (*writer.Directory, error) {
	original, err := tp.original()
	if err != nil {
		return nil, err
	}
	return original.Copy()
}
