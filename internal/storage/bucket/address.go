package bucket

import (
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"
)

// A Scheme names a kind of store, and the package under store/ that reads it.
type Scheme string

// The kinds of store.
const (
	S3    Scheme = "s3"
	GCS   Scheme = "gs"
	Azure Scheme = "azblob"
	HTTPS Scheme = "https" // and plain HTTP
)

// A Secret is text that package fmt does not show.
type Secret string

// Hidden stands in the place of a secret.
const Hidden = "[HIDDEN]"

// Format implements [fmt.Formatter].
func (s Secret) Format(f fmt.State, _ rune) {
	if s != "" {
		_, _ = io.WriteString(f, Hidden)
	}
}

// Access says how to reach a store. Where it has no credentials, a client looks for its usual ones.
// Each kind of store has fields of its own, so that none is sent another's.
type Access struct {
	Endpoint  string // a URL; empty for the vendor's own
	Anonymous bool
	Timeout   time.Duration // how long a store may be silent; 0 means the default

	Region          string // S3
	AccessKeyID     Secret // S3
	SecretAccessKey Secret // S3
	SessionToken    Secret // S3

	CredentialsFile string // GCS

	AccountName string // Azure
	AccountKey  Secret // Azure
	SASToken    Secret // Azure
}

// An Address is all that is needed to open a bucket. Addresses are comparable.
type Address struct {
	Scheme Scheme
	Name   string // of the bucket or container; empty for HTTPS, where the endpoint is the bucket
	Access

	VirtualHosted bool   // S3: the bucket's name goes before the endpoint's host, not after it
	UserInfo      Secret // HTTPS: user:password, escaped
	Query         Secret // HTTPS: goes with every request
}

// Describe spells a key for a message, without credentials. "" and "." stand for the whole bucket.
func (a Address) Describe(key string) string {
	root := string(a.Scheme) + "://" + a.Name
	if a.Scheme == HTTPS {
		root = a.Endpoint
	}
	if key == "" || key == "." {
		return root
	}
	return root + "/" + key
}

func (a Address) String() string { return a.Describe("") }

// normalEndpoint checks an endpoint as people write it, with or without a scheme and a last slash.
func normalEndpoint(endpoint string) (string, error) {
	if endpoint == "" {
		return "", nil
	}
	if !strings.Contains(endpoint, "://") {
		endpoint = "https://" + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsAny(endpoint, "@?#") {
		return "", errEndpoint
	}
	return strings.TrimRight(u.String(), "/"), nil
}
