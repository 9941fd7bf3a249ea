package distribution

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// release is the same by every route, so that under -trimpath the module is compiled once.
var release = module.Version{Path: "github.com/mergetree/mergetree", Version: "v0.1.0"}

const lateOrders = "1000"

// A shell runs commands in one directory, with some variables set.
type shell struct {
	dir string
	env []string
}

func (s shell) in(dir string) shell      { return shell{dir, s.env} }
func (s shell) with(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

func (s shell) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Stderr = s.dir, &stderr
	command.Env = append(command.Environ(), s.env...)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// newProxy lays the checkout out as a Go proxy does, and returns that folder and the zip in it.
func newProxy(t *testing.T, checkout string) (dir, archive string) {
	t.Helper()
	var zipped bytes.Buffer
	must(t, zip.CreateFromDir(&zipped, release, checkout))
	goMod, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	must(t, err)
	dir = t.TempDir()
	versions := filepath.Join(dir, release.Path, "@v")
	must(t, os.MkdirAll(versions, 0o755))
	for name, content := range map[string][]byte{
		"list":                    []byte(release.Version + "\n"),
		release.Version + ".info": []byte(`{"Version": "` + release.Version + `"}`),
		release.Version + ".mod":  goMod,
		release.Version + ".zip":  zipped.Bytes(),
	} {
		must(t, os.WriteFile(filepath.Join(versions, name), content, 0o644))
	}
	return dir, filepath.Join(versions, release.Version+".zip")
}

// newRepository commits and tags what a module zip holds.
func newRepository(t *testing.T, s shell, archive string) (dir string) {
	t.Helper()
	s = s.in(t.TempDir())
	must(t, zip.Unzip(s.dir, release, archive))
	s.run(t, "git", "init", "--initial-branch=main")
	s.run(t, "git", "add", "--force", ".")
	s.run(t, "git", "-c", "user.name=test", "-c", "user.email=", "commit", "--message=Release")
	s.run(t, "git", "tag", release.Version)
	return s.dir
}

// newProgram makes a module outside the checkout that depends on the release.
func newProgram(t *testing.T, s shell) shell {
	t.Helper()
	s = s.in(t.TempDir())
	must(t, os.CopyFS(s.dir, os.DirFS("testdata/program")))
	s.run(t, "go", "mod", "init", "program")
	s.run(t, "go", "get", release.String())
	return s
}

func TestDistribution(t *testing.T) {
	root, err := filepath.Abs("../..")
	must(t, err)
	checkout, shop := shell{dir: root}, filepath.Join(root, "testdata", "shop")
	runProgram := func(t *testing.T, program shell) {
		if got := program.run(t, "go", "run", ".", shop); got != lateOrders {
			t.Errorf("the program printed %q, want %s", got, lateOrders)
		}
	}
	installCommand := func(t *testing.T, s shell, target string) {
		bin := t.TempDir()
		s.with("GOBIN="+bin).run(t, "go", "install", target)
		got := s.run(t, filepath.Join(bin, "mergetree"), "query", "--format", "TSV", shop, "SELECT count() FROM orders WHERE id > 11000")
		if got != lateOrders {
			t.Errorf("the command printed %q, want %s", got, lateOrders)
		}
	}

	// This alone may use the configured proxy. From here on the user's module cache serves the
	// dependencies, and a cache of our own keeps the made-up release out of it.
	checkout.run(t, "go", "mod", "download")
	dependencies := fileURL(filepath.Join(checkout.run(t, "go", "env", "GOMODCACHE"), "cache", "download"))
	cache := t.TempDir()
	outside := shell{dir: t.TempDir()}.with(
		"GOMODCACHE="+cache, "GOPROXY="+dependencies, "GOSUMDB=off", "GONOPROXY=none", "GOWORK=off", "CGO_ENABLED=0",
		"GOFLAGS=-trimpath -modcacherw -ldflags=-w '-gcflags=all=-N -l -dwarf=false'",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
	)
	forgetRelease := func(t *testing.T) {
		must(t, os.RemoveAll(filepath.Join(cache, release.String())))
		must(t, os.RemoveAll(filepath.Join(cache, "cache", "download", release.Path)))
	}
	proxy, archive := newProxy(t, root)
	viaProxy := outside.with("GOPROXY=" + fileURL(proxy) + "," + dependencies)

	t.Run("module zip", func(t *testing.T) { runProgram(t, newProgram(t, viaProxy)) })
	t.Run("vendored", func(t *testing.T) {
		program := newProgram(t, viaProxy)
		program.run(t, "go", "mod", "vendor")
		runProgram(t, program.with("GOPROXY=off", "GOMODCACHE="+t.TempDir()))
	})
	t.Run("git URL", func(t *testing.T) {
		forgetRelease(t)
		viaGit := outside.with("GONOPROXY="+release.Path, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url."+fileURL(newRepository(t, outside, archive))+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+release.Path)
		runProgram(t, newProgram(t, viaGit))
		installCommand(t, viaGit, release.Path+"/cmd/mergetree@"+release.Version)
	})
	t.Run("command from the checkout", func(t *testing.T) { installCommand(t, checkout, "./cmd/mergetree") })
}
