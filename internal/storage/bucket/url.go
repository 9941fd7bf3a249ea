package bucket

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
)

// A URL may hold secrets anywhere once it is mistyped, so no error here quotes one.
var (
	errEndpoint = errors.New("the endpoint must be like https://host:port, without a password or a query")
	errURL      = errors.New("the URL is malformed; in a password, write / as %2F, ? as %3F, # as %23 and % as %25")
	errName     = errors.New("the URL has no valid bucket name; write s3://BUCKET/PATH, and give a host with the DSN key endpoint")
	errQuery    = errors.New("the URL has a query of its own, which only http, https and azblob take; within a DSN's value, write ? as %3F and & as %26")
)

var (
	urlStart   = regexp.MustCompile(`(?is)^\s*(?:([a-z][a-z0-9]+)://|(s3|azureblobstorage)\s*\(.*')`)
	bucketName = regexp.MustCompile(`^[\w$][\w.-]*$`)
)

// A Location is a key, or the prefix of a folder, in a bucket.
type Location struct {
	Address
	Key string // without slashes at its ends; empty for the whole bucket
}

func (l Location) String() string { return l.Describe(l.Key) }

// IsURL reports whether text is for [Parse], and not the path of a file.
func IsURL(text string) bool { return urlStart.MatchString(text) }

// Redact returns a path as it is, and a URL without its credentials.
func Redact(text string) string {
	if !IsURL(text) {
		return text
	}
	if l, err := Parse(text, Access{}); err == nil {
		return l.String()
	}
	return Hidden
}

// Parse reads a URL, or the destination of a BACKUP such as S3('url', 'key id', 'secret'). What the
// text itself says of endpoints and credentials comes before access.
func Parse(text string, access Access) (Location, error) {
	text = strings.TrimSpace(text)
	match := urlStart.FindStringSubmatch(text)
	if match == nil {
		return Location{}, errURL
	}
	if name := match[2]; name != "" {
		return parseDestination(strings.ToLower(name), text[len(name):], access)
	}
	scheme, rest := strings.ToLower(match[1]), text[len(match[0]):]
	switch scheme {
	case "s3", "s3a":
		return parseShort(S3, rest, access)
	case "gs", "gcs":
		return parseShort(GCS, rest, access)
	case "azblob", "az":
		return parseShort(Azure, rest, access)
	case "http", "https":
		return parseWeb(text, access)
	}
	return Location{}, errs.Unsupported("URLs that begin with %s://; those of s3, gs, azblob, https and http can be read", scheme)
}

// parseShort reads [ID:SECRET@]BUCKET/KEY. The key is taken as written, as the vendors' tools do.
func parseShort(scheme Scheme, text string, access Access) (Location, error) {
	text, query, _ := strings.Cut(text, "?")
	switch {
	case query != "" && scheme == Azure:
		access.SASToken = Secret(query)
	case query != "":
		return Location{}, errQuery
	}
	if id, password, rest, found := cutUserInfo(text); found {
		if text = rest; scheme == Azure {
			access.AccountName, access.AccountKey = id, Secret(password)
		} else {
			access = access.withS3Keys(id, password)
		}
	}
	name, key, _ := strings.Cut(text, "/")
	if scheme == GCS && access.AccessKeyID != "" { // Google takes HMAC keys only in S3's protocol
		scheme, access.Endpoint = S3, cmp.Or(access.Endpoint, "https://"+googleHost)
	}
	return locate(Address{Scheme: scheme, Name: name, Access: access}, key)
}

// cutUserInfo allows for the slashes in keys, which a bucket's name and a colon tell from a path.
func cutUserInfo(text string) (id, password, rest string, found bool) {
	id, rest, _ = strings.Cut(text, ":")
	at := strings.IndexByte(rest, '@')
	if at < 0 || strings.Contains(id, "/") {
		return "", "", "", false
	}
	name, _, _ := strings.Cut(rest[at:], "/")
	at += strings.LastIndexByte(name, '@')
	if password = rest[:at]; strings.Contains(password, "%") {
		if unescaped, err := url.PathUnescape(password); err == nil {
			password = unescaped
		}
	}
	return id, password, rest[at+1:], true
}

func (a Access) withS3Keys(id, secret string) Access {
	a.AccessKeyID, a.SecretAccessKey, a.SessionToken, a.Anonymous = Secret(id), Secret(secret), "", false
	return a
}

// locate checks an address, and tidies it and the key.
func locate(a Address, key string) (_ Location, err error) {
	if a.Scheme != HTTPS && !bucketName.MatchString(a.Name) {
		return Location{}, errName
	}
	if a.Scheme == S3 && (a.AccessKeyID == "") != (a.SecretAccessKey == "") {
		return Location{}, errors.New("access_key_id and secret_access_key must be given together")
	}
	if a.Endpoint, err = normalEndpoint(a.Endpoint); err != nil {
		return Location{}, err
	}
	if key = strings.Trim(key, "/"); key != "" && !fs.ValidPath(key) {
		return Location{}, fmt.Errorf(`the path in %s has "//", "." or "..", or is not UTF-8`, a)
	}
	return Location{a, key}, nil
}
