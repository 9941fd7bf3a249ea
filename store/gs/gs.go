// Package gs lets the driver read gs:// URLs, from Google Cloud Storage. Import it for that effect:
//
//	import _ "github.com/mergetree/mergetree/store/gs"
//
// Unless the DSN names a key file, it uses the Application Default Credentials. HMAC keys are for
// package s3.
//
// The credentials are Google's library. The two requests of the JSON API are made here, since
// cloud.google.com/go/storage brings gRPC, and adds 34 MB and 9 ms of start-up to a program.
package gs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/store/internal/client"
)

func init() { bucket.Register(bucket.GCS, open) }

type api struct {
	connection  *client.Connection
	objects     string            // the URL of the bucket's objects
	credentials *auth.Credentials // nil if anonymous
}

func open(_ context.Context, a bucket.Address) (_ bucket.Bucket, err error) {
	s := &api{
		connection: client.Connect(a.Timeout),
		objects:    cmp.Or(a.Endpoint, "https://storage.googleapis.com") + "/storage/v1/b/" + a.Name + "/o",
	}
	options := &credentials.DetectOptions{
		Scopes:              []string{"https://www.googleapis.com/auth/devstorage.read_only"},
		Client:              &http.Client{Transport: s.connection.Transport},
		Logger:              slog.New(slog.DiscardHandler),
		DisableAsyncRefresh: true, // whose goroutine would outlive Close
	}
	switch {
	case a.Anonymous:
	case a.CredentialsFile != "":
		s.credentials, err = credentials.NewCredentialsFromFile(credentials.ServiceAccount, a.CredentialsFile, options)
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			err = unread.Err // the name may be a key that was pasted in its place
		}
	default:
		s.credentials, err = credentials.DetectDefault(options)
	}
	if err != nil {
		return nil, fmt.Errorf("no Google credentials for %s (%s); give a service account's credentials_file, or anonymous=1 for a public bucket", a, err.Error())
	}
	return client.New(s.connection, s), nil
}

type listing struct {
	Kind          string
	NextPageToken string
	Prefixes      []string
	Items         []struct {
		Name, Generation string
		Size             int64 `json:",string"`
		Updated          time.Time
	}
}

func (s *api) Page(ctx context.Context, prefix, token string) (client.Page, error) {
	query := url.Values{"prefix": {prefix}, "delimiter": {"/"}, "fields": {"kind,nextPageToken,prefixes,items(name,generation,size,updated)"}}
	if token != "" {
		query.Set("pageToken", token)
	}
	var listed listing
	err := s.connection.Retry(ctx, func() error {
		response, err := s.fetch(ctx, s.objects+"?"+query.Encode(), client.Range{})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return json.NewDecoder(response.Body).Decode(&listed)
	})
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed || err == nil && listed.Kind != "storage#objects" {
		err = client.ErrNoListing
	}
	page := client.Page{Next: listed.NextPageToken}
	for _, item := range listed.Items {
		page.Objects = append(page.Objects, bucket.Object{Key: item.Name, Size: item.Size, Version: item.Generation, Modified: item.Updated})
	}
	for _, folder := range listed.Prefixes {
		page.Objects = append(page.Objects, bucket.Object{Key: folder})
	}
	return page, err
}

func (s *api) Get(ctx context.Context, key string, r client.Range) (response *http.Response, err error) {
	err = s.connection.Retry(ctx, func() (err error) {
		response, err = s.fetch(ctx, s.objects+"/"+url.PathEscape(key)+"?alt=media", r)
		return err
	})
	return response, err
}

func (s *api) fetch(ctx context.Context, url string, r client.Range) (*http.Response, error) {
	request, err := client.NewRequest(ctx, url, r)
	if err != nil {
		return nil, err
	}
	if s.credentials != nil {
		token, err := s.credentials.Token(ctx)
		if refusal, ok := errors.AsType[*auth.Error](err); ok && refusal.Response != nil {
			return nil, &client.StatusError{Status: refusal.Response.StatusCode, NoBucket: true, Hint: "the credentials got no token, and may have expired"}
		}
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token.Value)
	}
	response, err := s.connection.Fetch(request)
	if refusal, ok := errors.AsType[*client.StatusError](err); ok {
		refusal.Hint = hints[refusal.Status]
	}
	return response, err
}

var hints = map[int]string{
	http.StatusUnauthorized: "the credentials are missing or have expired",
	http.StatusForbidden:    "reading needs the permissions storage.objects.get and storage.objects.list",
	http.StatusNotFound:     "there is no such bucket or object",
}
