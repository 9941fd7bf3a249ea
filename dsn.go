package mergetree

import (
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// ParseDSN reads PATH[?key=value&...]. PATH may also be a file: URL, or the URL of an object store.
//
// A plain PATH is taken as written: it ends at the last question mark that a key and an equals
// sign follow. Values, and the path of a URL, may use %XX. In a presigned or SAS URL, the keys that
// are not the driver's stay with the URL.
func ParseDSN(dsn string) (config Config, err error) {
	var pairs []string
	if config.Path, pairs = splitDSN(dsn); strings.HasPrefix(config.Path, "file:") {
		if config.Path, err = pathOfURL(config.Path); err != nil {
			return Config{}, err
		}
	}
	var previous string
	for _, pair := range pairs {
		key, escaped, _ := strings.Cut(pair, "=")
		if isSecretKey(previous) && !isKey(key) {
			return Config{}, fmt.Errorf("DSN: an unknown key follows %s; if it is part of the value, write & as %%26", previous)
		}
		switch value, err := url.PathUnescape(escaped); { // which leaves the + of Etc/GMT+3 alone
		case err == nil || slices.Contains(connectionKeys, key):
			if err := config.set(key, value); err != nil {
				return Config{}, fmt.Errorf("DSN: %w", err)
			}
		default: // the value may be a secret
			return Config{}, fmt.Errorf("DSN: %s has an invalid URL escape; write %% as %%25", key)
		}
		previous = key
	}
	_, err = config.options()
	return config, err
}

// splitDSN returns the path, and each key=value.
func splitDSN(dsn string) (path string, pairs []string) {
	i := strings.LastIndexByte(dsn, '?')
	if i < 0 || !startsWithKey(dsn[i+1:]) || bucket.IsURL(dsn) && strings.HasSuffix(strings.TrimSpace(dsn), "')") {
		return dsn, nil
	}
	path, query := dsn[:i], dsn[i+1:]
	signed := bucket.IsURL(path) && bucket.IsSigned(query)
	separator := "?"
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		if key, _, _ := strings.Cut(pair, "="); signed && !isKey(key) {
			path, separator = path+separator+pair, "&"
		} else {
			pairs = append(pairs, pair)
		}
	}
	return path, pairs
}

func startsWithKey(query string) bool {
	key, _, found := strings.Cut(query, "=")
	return found && key != "" && !strings.ContainsAny(key, `/\ `)
}

func isKey(key string) bool {
	return strings.Contains(key, ".") || settings.Known(key) || slices.Contains(slices.Concat(dsnKeys, storeKeys, connectionKeys), key)
}

func isSecretKey(key string) bool {
	return strings.HasSuffix(key, "_key") || strings.HasSuffix(key, "_token") || strings.HasSuffix(key, "password")
}

func pathOfURL(text string) (string, error) {
	path := strings.TrimPrefix(text, "file:")
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		if path = strings.TrimPrefix(rest, "localhost"); !strings.HasPrefix(path, "/") {
			return "", fmt.Errorf("%s names another host; write file:///absolute/path or file:relative/path", text)
		}
	}
	if len(path) > 2 && path[0] == '/' && path[2] == ':' && runtime.GOOS == "windows" {
		path = path[1:]
	}
	return url.PathUnescape(path)
}
