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
	config.Path, pairs = splitDSN(dsn)
	if key := strayKey(config.Path); key != "" { // whose value would be shown, or sent, as part of the path
		return Config{}, fmt.Errorf("DSN: the key %s is out of place; write PATH?key=value&key=value, and in a value write ? as %%3F", key)
	}
	if strings.HasPrefix(config.Path, "file:") {
		if config.Path, err = pathOfURL(config.Path); err != nil {
			return Config{}, err
		}
	}
	if err := config.setAll(pairs); err != nil {
		return Config{}, fmt.Errorf("DSN: %w", err)
	}
	_, err = config.options()
	return config, err
}

// setAll takes each key=value. Its errors quote no secret, nor a piece of one.
func (c *Config) setAll(pairs []string) error {
	var previous string
	for _, pair := range pairs {
		key, escaped, _ := strings.Cut(pair, "=")
		if isSecretKey(previous) && !isKey(key) {
			return fmt.Errorf("an unknown key follows %s; if it is part of the value, write & as %%26", previous)
		}
		value, err := url.PathUnescape(escaped) // which leaves the + of Etc/GMT+3 alone
		if err != nil && !slices.Contains(connectionKeys, key) {
			return fmt.Errorf("%s has an invalid URL escape; write %% as %%25", key)
		}
		switch err := c.set(key, value); {
		case err != nil && !isKey(key) && bucket.IsURL(c.Path) && strings.HasPrefix(c.Path, "http"):
			return fmt.Errorf("%w; if the server needs it, end the URL with a second question mark", err)
		case err != nil:
			return err
		}
		previous = key
	}
	return nil
}

// strayKey returns a key that a misplaced ? has left in the path, or the key of a secret that an & has.
// Other keys after an & can be part of a name, such as that of a subtest's temporary directory.
func strayKey(path string) string {
	for i, r := range path {
		key, _, found := strings.Cut(path[i:], "=")
		if found && (r == '?' || r == '&' && isSecretKey(key)) && isKey(key[1:]) {
			return key[1:]
		}
	}
	return ""
}

// splitDSN returns the path, and each key=value.
func splitDSN(dsn string) (path string, pairs []string) {
	i := strings.LastIndexByte(dsn, '?')
	if i >= 0 && i == len(dsn)-1 && bucket.IsURL(dsn) {
		return dsn[:i], nil
	}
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
	key, _, _ = strings.Cut(key, ".") // as in disk.cold
	return slices.Contains(slices.Concat(dsnKeys, storeKeys, connectionKeys), key) || settings.Known(key)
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
