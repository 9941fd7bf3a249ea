package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/storage/bucket"
)

// maxSkipped bounds what is downloaded in vain for one range, from a server that ignores ranges.
const maxSkipped = 8 << 20

// An answer is a body, and where in which object it stands.
type answer struct {
	object bucket.Object
	body   io.ReadCloser
	at     int64
}

func readAnswer(key string, response *http.Response) (answer, error) {
	header := response.Header
	a := answer{body: response.Body, object: bucket.Object{Key: key, Size: response.ContentLength}}
	if isFolder(response) {
		a.object = bucket.Object{Key: key, Folder: true}
		return a, nil
	}
	// Some servers say that a .tar.gz is an encoded tar, and send the file's own bytes.
	encoding := cmp.Or(header.Get("X-Goog-Stored-Content-Encoding"), header.Get("Content-Encoding"))
	isOwn := strings.HasSuffix(key, "gz") && header.Get("Content-Encoding") == "gzip"
	if slices.Contains([]string{"gzip", "br", "zstd", "deflate"}, encoding) && !isOwn {
		return a, errs.Unsupported("it is served with Content-Encoding: %s, which has no ranges; store it as it is", encoding)
	}
	if response.StatusCode == http.StatusPartialContent {
		var last int64
		if _, err := fmt.Sscanf(header.Get("Content-Range"), "bytes %d-%d/%d", &a.at, &last, &a.object.Size); err != nil || a.at < 0 {
			a.object.Size = -1
		}
	}
	if a.object.Size < 0 {
		return a, errors.New("the server does not say how large it is")
	}
	a.object.Modified, _ = http.ParseTime(header.Get("Last-Modified")) // or unknown
	a.object.Version = cmp.Or(header.Get("X-Goog-Generation"), bareTag(header.Get("ETag")), header.Get("Last-Modified"))
	return a, nil
}

// isFolder knows the folders of Azure's hierarchical accounts, and a web server's page about one.
func isFolder(response *http.Response) bool {
	return response.Header.Get("X-Ms-Meta-Hdi_isfolder") == "true" ||
		response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
}

// bareTag drops the quotes of an ETag, which listings may lack.
func bareTag(tag string) string { return strings.Trim(tag, `"`) }

// check makes sure that the body leads to the byte at off.
func (a answer) check(off int64) error {
	switch {
	case a.object.Folder:
		return ErrFolder
	case off >= a.object.Size:
		return nil
	case a.at > off:
		return fmt.Errorf("the server was asked for bytes from %d, and sent those from %d", off, a.at)
	case off-a.at > maxSkipped:
		return errs.Unsupported("the server ignores the header Range; use one that does not, or download the files")
	}
	return nil
}
