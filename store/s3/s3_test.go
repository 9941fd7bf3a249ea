package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
)

// withRole opens a fake store with credentials that come from a function, as those of a role do.
func withRole(t *testing.T, role aws.CredentialsProviderFunc) (*fakestore.Store, bucket.Bucket) {
	fake := fakestore.New(t, fstest.MapFS{"key": {Data: []byte{1}}})
	a := fake.Address(bucket.S3)
	a.AccessKeyID, a.SecretAccessKey = "", ""
	return fake, newBucket(a, aws.Config{Region: a.Region, Credentials: aws.NewCredentialsCache(role)})
}

func TestExpiredCredentialsAreRenewed(t *testing.T) {
	var issued int
	fake, b := withRole(t, func(context.Context) (aws.Credentials, error) {
		issued++
		return aws.Credentials{
			AccessKeyID: fmt.Sprint("id", issued), SecretAccessKey: "secret", SessionToken: fmt.Sprint(issued), CanExpire: true, Expires: time.Now().Add(time.Hour),
		}, nil
	})
	fake.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
		if r.Header.Get("X-Amz-Security-Token") == "1" {
			return fakestore.Expire
		}
		return fakestore.None
	})
	if o, err := b.Stat(t.Context(), "key"); err != nil || o.Size != 1 || issued != 2 {
		t.Errorf("got %+v and %v with token %d", o, err, issued)
	}
}

func TestMissingCredentialsAreExplained(t *testing.T) {
	_, b := withRole(t, func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, errors.New("no role") })
	if _, err := b.Stat(t.Context(), "key"); err == nil || !strings.HasPrefix(err.Error(), "no AWS credentials; give access_key_id") {
		t.Errorf("got %v", err)
	}
}
