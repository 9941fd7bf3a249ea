package store_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/mergetree/mergetree/internal/storage/bucket"
	"github.com/mergetree/mergetree/internal/testkit/fakestore"
)

// serviceAccount writes a key file whose tokens come from tokenURL.
func serviceAccount(t *testing.T, tokenURL string) string {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "reader@project.invalid", "token_uri": tokenURL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	path := filepath.Join(t.TempDir(), "key.json")
	if err := errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGoogleTokensAreRenewed(t *testing.T) {
	t.Parallel()
	var issued atomic.Int64
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if n := issued.Add(1); n <= 2 {
			_, _ = fmt.Fprintf(w, `{"access_token": "token%d", "expires_in": 1}`, n)
		} else {
			http.Error(w, `{"error": "invalid_grant `+fakestore.Secret+`"}`, http.StatusBadRequest)
		}
	}))
	defer tokens.Close()
	s := newSubject(t, bucket.GCS, func(a *bucket.Address) { a.Anonymous, a.CredentialsFile = false, serviceAccount(t, tokens.URL) })
	s.fake.SetFaults(func(n int, r *http.Request) fakestore.Fault {
		if got, want := r.Header.Get("Authorization"), fmt.Sprint("Bearer token", n+1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		return fakestore.None
	})
	for range 2 {
		if _, err := s.Stat(t.Context(), dataKey); err != nil {
			t.Fatal(err)
		}
	}
	_, err := s.Stat(t.Context(), dataKey)
	wantError(t, err, "got no token")
}
