package fakestore

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// The one bucket, and what opens it. Signatures are not checked.
const (
	Bucket  = "backups"
	Region  = "eu-north-1"
	Account = "account"
	KeyID   = "AKIAFAKEKEYID"
	Secret  = "c2VjcmV0L2tleSt2YWx1ZQ=="
)

// A Store is a Server of one bucket.
type Store struct {
	*Server
	// PageSize bounds a page of a listing. Set it before the first request.
	PageSize int
	files    fs.FS
}

// New serves the files as the objects of a bucket. An object's version follows its size and time.
func New(t testing.TB, files fs.FS) *Store {
	s := &Store{files: files, PageSize: 1000}
	s.Server = Wrap(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { protocolOf(r).serve(s, w, r) }))
	return s
}

// DSN returns the DSN of a key, with an endpoint and credentials, so that no client looks for others.
// Its pauses between attempts are short.
func (s *Store) DSN(scheme bucket.Scheme, key string) string {
	short := fmt.Sprintf("%s://%s/%s?store_timeout=5s&endpoint=%s", scheme, Bucket, key, s.URL)
	switch scheme {
	case bucket.S3:
		return short + "&region=" + Region + "&access_key_id=" + KeyID + "&secret_access_key=" + Secret
	case bucket.GCS:
		return short + "&anonymous=1"
	case bucket.Azure:
		return short + azureRoot + "&account_name=" + Account + "&account_key=" + Secret
	}
	return s.URL + webRoot + "/" + key + "?store_timeout=5s"
}

// Address returns the same for [bucket.Open].
func (s *Store) Address(scheme bucket.Scheme) bucket.Address {
	a := bucket.Address{Scheme: scheme, Name: Bucket, Access: bucket.Access{Endpoint: s.URL, Timeout: 5 * time.Second}}
	switch scheme {
	case bucket.S3:
		a.Region, a.AccessKeyID, a.SecretAccessKey = Region, KeyID, Secret
	case bucket.GCS:
		a.Anonymous = true
	case bucket.Azure:
		a.Endpoint, a.AccountName, a.AccountKey = s.URL+azureRoot, Account, Secret
	case bucket.HTTPS:
		a.Name, a.Endpoint = "", s.URL+webRoot
	}
	return a
}

func describe(key string, info fs.FileInfo) bucket.Object {
	return bucket.Object{Key: key, Size: info.Size(), Modified: info.ModTime().UTC(), Version: fmt.Sprint(uint64(info.ModTime().UnixNano() + info.Size()))}
}

// send answers with the range of an object that r asks for, and reports whether there is such an object.
func (s *Store) send(w http.ResponseWriter, r *http.Request, key string) bool {
	info, err := fs.Stat(s.files, key)
	if err != nil || info.IsDir() {
		return false
	}
	file, err := s.files.Open(key)
	if err != nil {
		return false
	}
	defer file.Close()
	content, seekable := file.(io.ReadSeeker)
	if !seekable {
		data, err := io.ReadAll(file)
		if err != nil {
			s.t.Error(err)
		}
		content = bytes.NewReader(data)
	}
	if info.Size() == 0 && r.Header.Get("Range") != "" { // as stores do, and ServeContent does not
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		return true
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("ETag", `"`+describe(key, info).Version+`"`)
	http.ServeContent(w, r, "", info.ModTime(), content)
	return true
}

// list returns the page after the key token, and the token of the next.
func (s *Store) list(prefix, delimiter, token string) (page []bucket.Object, next string) {
	top := path.Dir(prefix + "x")
	_ = fs.WalkDir(s.files, top, func(key string, entry fs.DirEntry, err error) error { // a missing folder is an empty listing
		if err != nil || key == top && entry.IsDir() {
			return err
		}
		if entry.IsDir() && delimiter != "" {
			page = append(page, bucket.Object{Key: key + "/", Folder: true})
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			page = append(page, describe(key, info))
		}
		return nil
	})
	page = slices.DeleteFunc(page, func(o bucket.Object) bool { return o.Key <= token || !strings.HasPrefix(o.Key, prefix) })
	slices.SortFunc(page, func(a, b bucket.Object) int { return strings.Compare(a.Key, b.Key) })
	if len(page) > s.PageSize {
		return page[:s.PageSize], page[s.PageSize-1].Key
	}
	return page, ""
}
