package mergetree

import (
	"fmt"
	"strconv"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// Store says how to reach the object stores that the URLs in a [Config] name. All of it is optional:
// without credentials, a client looks for its vendor's usual ones. Each comment begins with the
// field's DSN key.
type Store struct {
	// endpoint: the server behind s3://, gs:// or azblob://, if it is not the vendor's own.
	Endpoint string
	// anonymous: send no credentials, as for a public bucket.
	Anonymous bool
	// store_timeout: how long a store may be silent before the request is made again.
	// The default is 30s. The pauses between attempts scale with it.
	Timeout time.Duration

	// region: that of an S3 bucket. Amazon's are found without it.
	Region string
	// access_key_id, secret_access_key and session_token: for S3, or Google's HMAC keys.
	AccessKeyID, SecretAccessKey, SessionToken string

	// credentials_file: the JSON key of a Google service account.
	CredentialsFile string

	// account_name, with account_key or sas_token: for Azure.
	AccountName, AccountKey, SASToken string
}

// texts returns the fields that are text, by their DSN keys.
func (s *Store) texts() map[string]*string {
	return map[string]*string{
		"endpoint": &s.Endpoint, "region": &s.Region, "credentials_file": &s.CredentialsFile,
		"access_key_id": &s.AccessKeyID, "secret_access_key": &s.SecretAccessKey, "session_token": &s.SessionToken,
		"account_name": &s.AccountName, "account_key": &s.AccountKey, "sas_token": &s.SASToken,
	}
}

var storeKeys = []string{
	"endpoint", "anonymous", "store_timeout", "region", "access_key_id", "secret_access_key", "session_token",
	"credentials_file", "account_name", "account_key", "sas_token",
}

// set takes one of storeKeys.
func (s *Store) set(key, value string) (err error) {
	switch key {
	case "anonymous":
		s.Anonymous, err = strconv.ParseBool(value)
	case "store_timeout":
		s.Timeout, err = time.ParseDuration(value)
	default:
		*s.texts()[key] = value
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func (s Store) access() bucket.Access {
	return bucket.Access{
		Endpoint: s.Endpoint, Anonymous: s.Anonymous, Timeout: max(s.Timeout, 0), Region: s.Region, CredentialsFile: s.CredentialsFile,
		AccessKeyID: bucket.Secret(s.AccessKeyID), SecretAccessKey: bucket.Secret(s.SecretAccessKey), SessionToken: bucket.Secret(s.SessionToken),
		AccountName: s.AccountName, AccountKey: bucket.Secret(s.AccountKey), SASToken: bucket.Secret(s.SASToken),
	}
}
