// Package https lets the driver read https:// and http:// URLs from a server that honours the
// header Range. That includes presigned URLs. Import it for that effect:
//
//	import _ "github.com/mergetree/mergetree/store/https"
//
// A web server lists no folders, so the URL names an archive or the folder of a BACKUP.
package https

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/store/internal/client"
)

func init() { bucket.Register(bucket.HTTPS, open) }

type api struct {
	connection *client.Connection
	root       url.URL
}

func open(_ context.Context, a bucket.Address) (bucket.Bucket, error) {
	root, err := url.Parse(a.Endpoint)
	if err != nil {
		return nil, err
	}
	root.RawQuery = string(a.Query)
	if a.UserInfo != "" {
		user, err := url.Parse("//" + string(a.UserInfo) + "@host")
		if err != nil {
			return nil, errors.New("the URL's user or password is malformed")
		}
		root.User = user.User
	}
	connection := client.Connect(a.Timeout)
	connection.Redirect = redirect
	return client.New(connection, &api{connection, *root}), nil
}

// redirect lets a server send us on, as those that hand downloads to a CDN do.
func redirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	first := earlier[0]
	next.Header.Del("Referer") // it has the query
	if next.URL.Host != first.URL.Host {
		next.Header.Del("Authorization")
	}
	switch {
	case next.URL.Path == earlier[len(earlier)-1].URL.Path+"/":
		return client.ErrFolder
	case len(earlier) > maxRedirects:
		return errors.New("the server redirects without end")
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("the server redirects from https to an address that is not encrypted")
	}
	return nil
}

func (*api) Page(context.Context, string, string) (client.Page, error) {
	return client.Page{}, fmt.Errorf("%w: a web server lists no folders; name an archive or the folder of a BACKUP", errors.ErrUnsupported)
}

func (s *api) Get(ctx context.Context, key string, r client.Range) (response *http.Response, err error) {
	target := s.root
	target.Path, target.RawPath = s.root.Path+"/"+key, s.root.EscapedPath()+"/"+escape(key)
	request, err := client.NewRequest(ctx, target.String(), r)
	if err != nil {
		return nil, err
	}
	err = s.connection.Retry(ctx, func() (err error) {
		response, err = s.connection.Fetch(request)
		return err
	})
	if refusal, ok := errors.AsType[*client.StatusError](err); ok {
		refusal.Hint = s.hint(refusal.Status)
	}
	return response, err
}

func (s *api) hint(status int) string {
	switch {
	case status != http.StatusBadRequest && status != http.StatusUnauthorized && status != http.StatusForbidden:
		return ""
	case bucket.IsSigned(s.root.RawQuery):
		return "a presigned URL expires, and is good for one object, such as an archive"
	case status == http.StatusUnauthorized:
		return "check the user and password, as in https://USER:PASSWORD@HOST/PATH"
	}
	return "if this is an S3 store, write s3://BUCKET/PATH?endpoint=" + s.root.Scheme + "://" + s.root.Host
}

// escape spells a key as presigned URLs do. Object stores would take a bare + for a space.
func escape(key string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
}
