package store_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
)

func timeout(d time.Duration) func(*bucket.Address) {
	return func(a *bucket.Address) { a.Timeout = d }
}

func always(fault fakestore.Fault) func(int, *http.Request) fakestore.Fault {
	return fakestore.First(math.MaxInt, fault)
}

func TestPassingFaultsAreOutlasted(t *testing.T) {
	eachClient(t, timeout(100*time.Millisecond), func(t *testing.T, s subject) {
		for fault := fakestore.Throttle; fault <= fakestore.ShortRange; fault++ {
			times := 3
			if fault == fakestore.Silence || fault == fakestore.Stall {
				times = 1
			}
			s.fake.SetFaults(fakestore.First(times, fault))
			if got, err := s.read(t.Context(), dataKey, 1000, 80_000); err != nil || !bytes.Equal(got, data[1000:81_000]) {
				t.Errorf("fault %d: got %d bytes and %v", fault, len(got), err)
			}
			if s.scheme == bucket.HTTPS {
				continue
			}
			s.fake.SetFaults(func(n int, r *http.Request) fakestore.Fault { // on the second page
				if n == 0 {
					return fakestore.None
				}
				return fakestore.First(times, fault)(n-1, r)
			})
			if keys, err := s.keys(t.Context(), "db/"); err != nil || len(keys) != 3 {
				t.Errorf("fault %d: listed %q and %v", fault, keys, err)
			}
		}
	})
}

func TestLastingFaultsAreErrors(t *testing.T) {
	eachClient(t, timeout(500*time.Millisecond), func(t *testing.T, s subject) {
		for fault, words := range map[fakestore.Fault]string{
			fakestore.Fail:       "500 Internal Server Error",
			fakestore.Cut:        "cut its answer short", // once a single byte is left
			fakestore.WrongRange: "sent those from 11",
			fakestore.Deny:       "403 Forbidden",
			fakestore.Encode:     "Content-Encoding: gzip",
			fakestore.WebPage:    "a web page",
			fakestore.Expire:     map[bucket.Scheme]string{bucket.S3: "expired", bucket.GCS: "expired", bucket.Azure: "expired", bucket.HTTPS: "password"}[s.scheme],
			fakestore.Archive:    map[bucket.Scheme]string{bucket.S3: "restore it", bucket.Azure: "rehydrate it"}[s.scheme],
		} {
			s.fake.SetFaults(always(fault))
			_, err := s.read(t.Context(), dataKey, 10, 4)
			wantError(t, err, words)
		}
	})
}

func TestBadListingsAreNotEmptyOnes(t *testing.T) {
	eachClient(t, timeout(500*time.Millisecond), func(t *testing.T, s subject) {
		for _, fault := range []fakestore.Fault{fakestore.Cut, fakestore.Deny, fakestore.WebPage, fakestore.Blank} {
			s.fake.SetFaults(always(fault))
			_, err := s.keys(t.Context(), "db/")
			wantError(t, err, "")
		}
	})
}

func TestSilenceIsAnError(t *testing.T) {
	eachClient(t, timeout(10*time.Millisecond), func(t *testing.T, s subject) {
		s.fake.SetFaults(always(fakestore.Silence))
		_, err := s.read(t.Context(), dataKey, 0, 10)
		wantError(t, err, "store_timeout")
	})
}

func TestRefusalIsNotRepeated(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		s.fake.SetFaults(always(fakestore.Deny))
		_, err := s.Stat(t.Context(), "none")
		if requests, _, _ := s.fake.Counts(); requests != 1 || !errors.Is(err, fs.ErrPermission) {
			t.Errorf("got %v after %d requests", err, requests)
		}
	})
}

func TestIgnoredRangeIsRefusedFarIn(t *testing.T) {
	large := make([]byte, 9<<20)
	eachClient(t, nil, func(t *testing.T, s subject) {
		s.files["large"] = &fstest.MapFile{Data: large}
		s.fake.SetFaults(always(fakestore.IgnoreRange))
		_, err := s.read(t.Context(), "large", int64(len(large))-10, 10)
		wantError(t, err, "ignores the header Range")
	})
}

func TestResumingKeepsToOneVersion(t *testing.T) {
	eachClient(t, nil, func(t *testing.T, s subject) {
		for _, next := range []*fstest.MapFile{{Data: make([]byte, len(data)), ModTime: modified.Add(time.Hour)}, {Data: data[:10]}, nil} {
			s.fake.SetFaults(func(n int, _ *http.Request) fakestore.Fault {
				if n == 0 {
					s.files[dataKey] = &fstest.MapFile{Data: data, ModTime: modified}
					return fakestore.Cut
				}
				if s.files[dataKey] = next; next == nil {
					delete(s.files, dataKey)
				}
				return fakestore.None
			})
			if got, err := s.read(t.Context(), dataKey, 0, 1000); !errors.Is(err, vfs.ErrChanged) || !bytes.HasPrefix(data, got) {
				t.Errorf("got %d bytes and %v", len(got), err)
			}
		}
	})
}

// The timeout is so long that the test would hang if a request or a pause outlived its context.
func TestCancellation(t *testing.T) {
	eachClient(t, timeout(1000*time.Hour), func(t *testing.T, s subject) {
		for _, fault := range []fakestore.Fault{fakestore.Silence, fakestore.Stall, fakestore.Throttle, fakestore.Cut} {
			s.fake.SetFaults(always(fault))
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			if _, err := s.read(ctx, dataKey, 0, 1000); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("fault %d: got %v", fault, err)
			}
			cancel()
		}
	})
}

func TestMissingBucketIsNamed(t *testing.T) {
	eachClient(t, func(a *bucket.Address) { a.Name = "other" }, func(t *testing.T, s subject) {
		if s.scheme != bucket.HTTPS {
			_, err := s.keys(t.Context(), "")
			wantError(t, err, "there is no such")
		}
	})
}

func TestNoServerKeepsSecrets(t *testing.T) {
	adjust := func(a *bucket.Address) {
		a.Timeout, a.Query, a.SASToken, a.UserInfo = 100*time.Millisecond, "sig="+fakestore.KeyID, "x="+fakestore.KeyID, fakestore.KeyID+":x"
	}
	eachClient(t, adjust, func(t *testing.T, s subject) {
		s.fake.SetFaults(always(fakestore.Hangup))
		_, err := s.Stat(t.Context(), dataKey)
		wantError(t, err, "")
	})
}

func TestWrongRegionIsCorrectedOnce(t *testing.T) {
	s := newSubject(t, bucket.S3, func(a *bucket.Address) { a.Region = "us-west-2" })
	for range 2 {
		if _, err := s.Stat(t.Context(), dataKey); err != nil {
			t.Fatal(err)
		}
	}
	if requests, _, _ := s.fake.Counts(); requests != 3 {
		t.Errorf("%d requests", requests)
	}
}

func TestCredentialsAreSent(t *testing.T) {
	for _, c := range []struct {
		scheme bucket.Scheme
		adjust func(*bucket.Address)
		want   string // how the header Authorization begins, and the query
		query  string
	}{
		{bucket.S3, nil, "AWS4-HMAC-SHA256 Credential=" + fakestore.KeyID, "x-id=GetObject"},
		{bucket.S3, func(a *bucket.Address) { a.Anonymous = true }, "", "x-id=GetObject"},
		{bucket.Azure, nil, "SharedKey account:", ""},
		{bucket.Azure, func(a *bucket.Address) { a.SASToken = "?sig=a%2Bb" }, "", "sig=a%2Bb"},
		{bucket.HTTPS, func(a *bucket.Address) { a.UserInfo, a.Query = "u:p%40", "b=%2F&a=1" }, "Basic dTpwQA==", "b=%2F&a=1"},
	} {
		s := newSubject(t, c.scheme, c.adjust)
		s.fake.SetFaults(func(_ int, r *http.Request) fakestore.Fault {
			if got := r.Header.Get("Authorization"); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") || r.URL.RawQuery != c.query {
				t.Errorf("%s sent %q and %q, want %q and %q", c.scheme, got, r.URL.RawQuery, c.want, c.query)
			}
			return fakestore.None
		})
		if _, err := s.Stat(t.Context(), dataKey); err != nil {
			t.Error(err)
		}
	}
}
