package clickhouse

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const (
	// libraryVariable names the environment variable that gives the path of libchdb.so.
	libraryVariable = "MERGETREE_CLICKHOUSE_LIB"

	packageVersion = "26.7.3-stable.1"
)

var npmPackages = map[string]string{
	"linux/amd64":  "@chdb/lib-linux-x64-gnu",
	"linux/arm64":  "@chdb/lib-linux-arm64-gnu",
	"darwin/amd64": "@chdb/lib-darwin-x64",
	"darwin/arm64": "@chdb/lib-darwin-arm64",
}

// libraryPath finds libchdb.so, and installs it in the user's cache if it is missing.
func libraryPath() (string, error) {
	if path := os.Getenv(libraryVariable); path != "" {
		return path, nil
	}
	name, ok := npmPackages[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("chDB has no build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	home := filepath.Join(cache, "mergetree", "chdb-"+packageVersion)
	path := filepath.Join(home, "node_modules", name, "libchdb.so")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := install(name+"@"+packageVersion, home); err != nil {
		// Another process may have finished the same installation first.
		if _, statErr := os.Stat(path); statErr != nil {
			return "", fmt.Errorf("installing %s (%s can name a copy instead): %w", name, libraryVariable, err)
		}
	}
	return path, nil
}

// install works beside home and renames, so that nobody sees half a library.
func install(spec, home string) error {
	if err := os.MkdirAll(filepath.Dir(home), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(home), "install-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	npm := exec.Command("npm", "install", "--no-save", "--no-audit", "--ignore-scripts", "--prefix", staging, spec)
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Rename(staging, home)
}
