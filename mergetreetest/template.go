package mergetreetest

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/mergetree/mergetree/internal/base/lex"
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
	image func() (*image, error)
}

// NewTemplate takes what Open takes. The first test that uses the template runs the script and the
// options, and if they fail, so does every such test.
func NewTemplate(script string, options ...Option) *Template {
	return &Template{sync.OnceValues(func() (*image, error) { return buildImage(script, options) })}
}

// Open returns a copy of the template, to which it has applied the options.
func (tp *Template) Open(t testing.TB, options ...Option) *sql.DB {
	t.Helper()
	return connect(t, tp.copy(t, options))
}

// Dir is Open, but returns the data directory.
func (tp *Template) Dir(t testing.TB, options ...Option) string {
	t.Helper()
	return tp.copy(t, options).close()
}

func (tp *Template) copy(t testing.TB, options []Option) fixture {
	t.Helper()
	image, err := tp.image()
	check(t, err)
	f := fixture{path: t.TempDir()}
	check(t, image.restore(f.path))
	f.directory, err = writer.Open(f.path)
	check(t, err)
	check(t, f.fill(image.use, options))
	return f
}

// An image is a data directory in memory.
type image struct {
	use     string  // the last USE, or ""
	entries []entry // each after its parent
}

type entry struct {
	path     string
	kind     fs.FileMode
	contents []byte // of a link, its target
}

func buildImage(script string, options []Option) (_ *image, err error) {
	path, err := os.MkdirTemp("", "mergetreetest")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(path)) }()
	f, err := create(path, script, options)
	if err != nil {
		return nil, err
	}
	im := &image{}
	if used := f.directory.Used(); used != "" {
		im.use = "USE " + lex.BackQuote(used)
	}
	return im, im.load(os.DirFS(f.close()))
}

func (im *image) load(root fs.FS) error {
	return fs.WalkDir(root, ".", func(path string, found fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		e := entry{path: filepath.FromSlash(path), kind: found.Type()}
		switch e.kind {
		case fs.ModeDir:
		case fs.ModeSymlink:
			var target string
			target, err = fs.ReadLink(root, path)
			e.contents = []byte(target)
		default:
			e.contents, err = fs.ReadFile(root, path)
		}
		im.entries = append(im.entries, e)
		return err
	})
}

func (im *image) restore(root string) (err error) {
	for _, e := range im.entries {
		switch path := filepath.Join(root, e.path); e.kind {
		case fs.ModeDir:
			err = os.Mkdir(path, 0o755)
		case fs.ModeSymlink:
			err = os.Symlink(string(e.contents), path)
		default:
			err = os.WriteFile(path, e.contents, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
