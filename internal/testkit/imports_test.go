package testkit

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/mergetree/mergetree"

// importOrder lists the module's folders. Each imports only from itself and from those before it.
var importOrder = []string{
	"internal/base", "internal/kernel", "internal/data", "parse", "serialization", "internal/storage", "store",
	"internal/function", "internal/input", "internal/planner", "optimize", "internal/exec", "readpool", "index", "internal/scan",
	"engine", "internal/result", "internal/session", ".", "mergetreearrow", "internal/writer", "cmd", "mergetreetest", "internal/testkit",
}

// rank returns the place in importOrder of the folder that holds dir, or -1.
func rank(dir string) int {
	return slices.IndexFunc(importOrder, func(folder string) bool {
		return dir == folder || strings.HasPrefix(dir, folder+"/")
	})
}

func TestImportOrder(t *testing.T) {
	root := os.DirFS("../..")
	seen := make([]bool, len(importOrder))
	for _, name := range sourceFiles(t, root) {
		own := rank(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is in none of the folders of importOrder", name)
			continue
		}
		seen[own] = true
		for _, dir := range importedDirs(t, root, name) {
			if used := rank(dir); used > own {
				t.Errorf("%s imports %s, but %s comes after %s", name, dir, importOrder[used], importOrder[own])
			}
		}
	}
	if missing := slices.Index(seen, false); missing >= 0 {
		t.Errorf("%s has no source files", importOrder[missing])
	}
}

// sourceFiles lists the module's Go files other than tests, whatever their build constraints.
func sourceFiles(t *testing.T, root fs.FS) (names []string) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && isOutsideModule(root, name):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// isOutsideModule reports whether the go command leaves dir out of "./...".
func isOutsideModule(root fs.FS, dir string) bool {
	if name := path.Base(dir); name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_' {
		return true
	}
	_, err := fs.Stat(root, path.Join(dir, "go.mod"))
	return err == nil
}

// importedDirs returns the directories of the module's own packages that a file imports.
func importedDirs(t *testing.T, root fs.FS, name string) (dirs []string) {
	t.Helper()
	text, err := fs.ReadFile(root, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		if dir, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`)+"/", module+"/"); ok {
			dirs = append(dirs, path.Clean(dir))
		}
	}
	return dirs
}
