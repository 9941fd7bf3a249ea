package fakestore

import (
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

// The paths that tell the protocols apart. All others are S3's.
const (
	googleRoot = "/storage/v1/b"
	azureRoot  = "/" + Account
	webRoot    = "/web"
)

// These are refusals too, but none that a test can ask for.
const (
	noObject Fault = -1 - iota
	noBucket
	wrongRegion
)

type protocol struct {
	serve    func(*Store, http.ResponseWriter, *http.Request)
	refusals map[Fault]refusal
}

type refusal struct {
	status int
	code   string
}

func protocolOf(r *http.Request) protocol {
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, googleRoot+"/"):
		return protocol{(*Store).serveGoogle, plainRefusals}
	case strings.HasPrefix(path, azureRoot+"/"):
		return protocol{(*Store).serveAzure, azureRefusals}
	case strings.HasPrefix(path, webRoot+"/"):
		return protocol{(*Store).serveWeb, plainRefusals}
	}
	return protocol{(*Store).serveS3, s3Refusals}
}

var (
	s3Refusals = map[Fault]refusal{
		Throttle: {503, "SlowDown"}, Fail: {500, "InternalError"}, Deny: {403, "AccessDenied"}, Expire: {400, "ExpiredToken"},
		Archive: {403, "InvalidObjectState"}, noObject: {404, "NoSuchKey"}, noBucket: {404, "NoSuchBucket"}, wrongRegion: {301, "PermanentRedirect"},
	}
	azureRefusals = map[Fault]refusal{
		Throttle: {503, "ServerBusy"}, Fail: {500, "InternalError"}, Deny: {403, "AuthorizationPermissionMismatch"}, Expire: {403, "AuthenticationFailed"},
		Archive: {409, "BlobArchived"}, noObject: {404, "BlobNotFound"}, noBucket: {404, "ContainerNotFound"},
	}
	plainRefusals = map[Fault]refusal{
		Throttle: {status: 429}, Fail: {status: 500}, Deny: {status: 403}, Expire: {status: 401},
		Archive: {status: 403}, noObject: {status: 404}, noBucket: {status: 404},
	}
)

// refuse quotes the credentials, as real stores may.
func (p protocol) refuse(w http.ResponseWriter, fault Fault) {
	r := p.refusals[fault]
	w.Header().Set("Content-Type", "application/xml")
	w.Header().Set("X-Ms-Error-Code", r.code)
	w.WriteHeader(r.status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>for %s and %s</Message></Error>", r.code, KeyID, Secret)
}

// route answers a request for BUCKET/KEY, and reports false if it is for a listing instead.
func (s *Store) route(w http.ResponseWriter, r *http.Request, path string) (answered bool) {
	switch name, key, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); {
	case name != Bucket:
		protocolOf(r).refuse(w, noBucket)
	case key == "":
		return false
	case !s.send(w, r, key):
		protocolOf(r).refuse(w, noObject)
	}
	return true
}

func (s *Store) serveS3(w http.ResponseWriter, r *http.Request) {
	if signature := r.Header.Get("Authorization"); signature != "" && !strings.Contains(signature, "/"+Region+"/") {
		w.Header().Set("X-Amz-Bucket-Region", Region)
		protocolOf(r).refuse(w, wrongRegion)
		return
	}
	if s.route(w, r, r.URL.Path) {
		return
	}
	query := r.URL.Query()
	page, next := s.list(query.Get("prefix"), query.Get("delimiter"), query.Get("continuation-token"))
	text := fmt.Appendf(nil, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", next != "", html.EscapeString(next))
	for _, o := range page {
		if key := html.EscapeString(o.Key); o.Folder {
			text = fmt.Appendf(text, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", key)
		} else {
			text = fmt.Appendf(text, `<Contents><Key>%s</Key><Size>%d</Size><ETag>"%s"</ETag><LastModified>%s</LastModified></Contents>`,
				key, o.Size, o.Version, o.Modified.Format(time.RFC3339))
		}
	}
	w.Header().Set("Content-Type", "application/xml")
	_, _ = w.Write(append(text, "</ListBucketResult>"...))
}

func (s *Store) serveAzure(w http.ResponseWriter, r *http.Request) {
	if s.route(w, r, strings.TrimPrefix(r.URL.Path, azureRoot)) {
		return
	}
	query := r.URL.Query()
	page, next := s.list(query.Get("prefix"), query.Get("delimiter"), query.Get("marker"))
	text := []byte("<EnumerationResults><Blobs>")
	for _, o := range page {
		if key := html.EscapeString(o.Key); o.Folder {
			text = fmt.Appendf(text, "<BlobPrefix><Name>%s</Name></BlobPrefix>", key)
		} else {
			text = fmt.Appendf(text, "<Blob><Name>%s</Name><Properties><Content-Length>%d</Content-Length><Etag>%s</Etag><Last-Modified>%s</Last-Modified></Properties></Blob>",
				key, o.Size, o.Version, o.Modified.Format(http.TimeFormat))
		}
	}
	w.Header().Set("Content-Type", "application/xml")
	_, _ = w.Write(fmt.Appendf(text, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", html.EscapeString(next)))
}

func (s *Store) serveGoogle(w http.ResponseWriter, r *http.Request) {
	name, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, googleRoot), "/o")
	if s.route(w, r, name+key) {
		return
	}
	type item struct {
		Name       string    `json:"name"`
		Size       int64     `json:"size,string"`
		Generation string    `json:"generation"`
		Updated    time.Time `json:"updated"`
	}
	listing := struct {
		Kind     string   `json:"kind"`
		Next     string   `json:"nextPageToken,omitempty"`
		Prefixes []string `json:"prefixes,omitempty"`
		Items    []item   `json:"items,omitempty"`
	}{Kind: "storage#objects"}
	query := r.URL.Query()
	page, next := s.list(query.Get("prefix"), query.Get("delimiter"), query.Get("pageToken"))
	for _, o := range page {
		if o.Folder {
			listing.Prefixes = append(listing.Prefixes, o.Key)
		} else {
			listing.Items = append(listing.Items, item{o.Key, o.Size, o.Version, o.Modified})
		}
	}
	listing.Next = next
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(listing)
}

// serveWeb answers for a folder as nginx does without autoindex.
func (s *Store) serveWeb(w http.ResponseWriter, r *http.Request) {
	key := strings.TrimPrefix(r.URL.Path, webRoot+"/")
	switch info, err := fs.Stat(s.files, key); {
	case key == "" || strings.HasSuffix(key, "/"):
		protocolOf(r).refuse(w, Deny)
	case err == nil && info.IsDir():
		http.Redirect(w, r, r.URL.EscapedPath()+"/", http.StatusMovedPermanently)
	case !s.send(w, r, key):
		protocolOf(r).refuse(w, noObject)
	}
}
